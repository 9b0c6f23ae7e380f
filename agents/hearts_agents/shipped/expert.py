"""`expert`, and the players that it takes the other seats to be."""

from hearts_agents.inference.checkpoints import misfit, read_weights
from hearts_agents.inference.policies import ScorerPolicy
from hearts_agents.scripted.styles import Style, StyledAgent
from hearts_agents.search.belief import TrainedBelief
from hearts_agents.search.expert import ExpertAgent
from hearts_agents.search.opponents import OpponentModel
from hearts_agents.shipped.players import BELIEF_WEIGHTS, PPO_WEIGHTS, ShippedPolicy
from hearts_agents.shipped.population import TRAIN
from hearts_env import Agent, AgentError, Rules
from hearts_env.support.checks import flag

# These styles play as the agents of their names do, and share one compiled function.
BASELINES = {
    "heuristic": Style(),
    "duck": Style(club=0, timid=1),
    "shooter": Style(moon=5.5),
    "random": Style(club=0),
}
NETWORKS_PRIOR = 8.0
STYLES_TEMPERATURE = 0.7


class QuietFirstPolicy(ScorerPolicy):
    """`ppo-v1`, with no notice that it learnt under other rules, since the user never chose it."""

    def __init__(self) -> None:
        super().__init__(read_weights(PPO_WEIGHTS), "ppo-v1")

    def prepare(self, rules: Rules) -> None:
        if reason := misfit(self._trained_on, rules):
            raise AgentError(f"ppo-v1 cannot play these rules: {reason}.")


def expert(worlds: int = 32, actions: int = 4, remembers: bool = True) -> Agent:
    """Reads its opponents, and searches against them. Settings: worlds, actions, remembers."""
    policy = ShippedPolicy()
    styles = BASELINES | {name: each for name, each in TRAIN.items() if isinstance(each, Style)}
    models = [
        OpponentModel("ppo-v2", policy, NETWORKS_PRIOR, likeness=1),
        OpponentModel("ppo-v1", QuietFirstPolicy(), NETWORKS_PRIOR, likeness=1),
        *(OpponentModel(n, StyledAgent(s), 1, STYLES_TEMPERATURE) for n, s in styles.items()),
    ]
    reads_earlier_deals = flag("remembers", remembers, AgentError)
    belief = TrainedBelief(BELIEF_WEIGHTS)
    return ExpertAgent(policy, belief, models, worlds, actions, reads_earlier_deals)
