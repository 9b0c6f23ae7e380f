"""A policy that searches only where that pays, against the players that it seems to be facing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.inference.policies import Policy
from hearts_agents.options import Floats, Ints, Options
from hearts_agents.search.belief import TrainedBelief
from hearts_agents.search.guided import TRUST_IN_PLAYS
from hearts_agents.search.opponents import OpponentModel
from hearts_agents.search.playing_out import Worlds
from hearts_agents.search.reading import Reader
from hearts_agents.search.rollouts import SearchAgent
from hearts_agents.search.stakes import match_is_lost, match_may_end
from hearts_agents.search.sure_moon import sure_moon_actions
from hearts_env import AgentError, Rules, View
from hearts_env.cards import N_CARDS
from hearts_env.support.checks import whole_number

# It searches once this many cards are left to be played. Earlier searches cost more and gain less,
# but leads gain more than other plays, and the plays of a seat that may shoot the moon most of all.
CARDS_LEFT_AT_ANY_PLAY = 28
CARDS_LEFT_AT_A_LEAD = 40
CARDS_LEFT_FOR_A_SHOOTER = 44
LEAST_PROBABILITY = 1e-7
# More than any deal or match is worth.
FORBIDDEN = 1e4


class ExpertAgent(SearchAgent):
    """Plays a policy, and searches late in the deal against its guess at who the others are.

    Args:
        policy: It plays the expert's own seat, and ranks the actions to try.
        belief: It places the cards of the seats that play like a trained network.
        models: What any other seat may be.
        worlds: How many worlds it plays out for each action.
        actions: How many of the policy's likeliest actions it tries.
        remembers: Whether it reads the earlier deals of its match.

    >>> import numpy as np
    >>> from hearts_env import Tables, make_agent
    >>> posterior = make_agent("expert").posterior(Tables().view(), np.random.default_rng(0))
    >>> posterior["ppo-v2"].round(2).tolist()
    [[0.27, 0.27, 0.27, 0.27]]
    """

    plays_to_win = makes_sure_moons = True

    def __init__(
        self,
        policy: Policy,
        belief: TrainedBelief,
        models: Sequence[OpponentModel],
        worlds: int,
        actions: int,
        remembers: bool = True,
    ) -> None:
        self.usual_actions = whole_number("actions", actions, 1, 100, AgentError)
        super().__init__(policy, worlds, self.usual_actions)
        self.actions, self.cost = N_CARDS, self.cost / 3
        self.policy, self.remembers = policy, remembers
        self.reader = Reader(models, belief, remembers)
        of_models = (each.agent.fingerprint or each.name for each in models)
        self.fingerprint = " ".join([f"{policy.fingerprint} {belief.fingerprint}", *of_models])

    def __getstate__(self) -> dict[str, Any]:
        own = {"worlds": self.worlds, "actions": self.usual_actions, "remembers": self.remembers}
        models = [vars(each) for each in self.models]
        return own | {"policy": self.policy, "belief": self.reader.belief, "models": models}

    def __setstate__(self, state: dict[str, Any]) -> None:
        given: Any = state | {"models": [OpponentModel(**each) for each in state["models"]]}
        ExpertAgent.__init__(self, **given)

    @property
    def models(self) -> tuple[OpponentModel, ...]:
        """What it takes any other seat to be one of."""
        return self.reader.models

    def with_models(self, models: Sequence[OpponentModel]) -> "ExpertAgent":
        """The same player, which takes the other seats to be among these."""
        own = (self.worlds, self.usual_actions, self.remembers)
        return ExpertAgent(self.policy, self.reader.belief, models, *own)

    def posterior(self, view: View, rng: np.random.Generator) -> dict[str, Floats]:
        """For each model's name, (n, players): the chance that each seat is most like that model.

        The view's own seat keeps the prior. Models that cannot play the rules are left out.
        """
        return self.reader.posterior(view, rng)

    def prepare(self, rules: Rules) -> None:
        self.policy.prepare(rules)
        self.reader.hypotheses(rules)

    def close(self) -> None:
        for model in self.models:
            model.agent.close()

    def prior(self, view: View) -> Floats:
        probabilities, sure = self.policy.probabilities(view), sure_moon_actions(view)
        candidates = view.distinct_actions()
        prior = TRUST_IN_PLAYS * np.log(probabilities.clip(LEAST_PROBABILITY))
        # A certain moon must not lose a tie to one that only happened to succeed in every world.
        prior = np.where(candidates, np.where(sure, 1.0, prior), -np.inf)
        tried = np.where(_search_pays(view) | sure.any(1), self.usual_actions, 1)
        # The one card that keeps a match alive may be one that the policy has ruled out.
        tried[view.in_phase("play", "moon") & match_may_end(view)] = self.actions
        ranks = (-prior).argsort(1, kind="stable").argsort(1)
        return np.where(ranks < tried[:, None], prior, -np.inf)

    def sample(self, view: View, count: int, rng: np.random.Generator) -> Worlds:
        return self.reader.worlds(view, count, self.policy, rng)

    def worth(self, view: View, options: Options, rewards: Floats, scores: Ints) -> Floats:
        """An option that loses the match in every world is ruled out, unless they all do."""
        worth = super().worth(view, options, rewards, scores)
        if view.whole_match:
            totals, played = view.totals[options.row, None], view.deals_played[options.row, None]
            lost = match_is_lost(view.rules, totals + scores, played + 1)
            hopeless = lost[np.arange(len(lost)), :, view.seat[options.row]].all(1, keepdims=True)
            worth = worth - FORBIDDEN * hopeless
        return worth


def _search_pays(view: View) -> NDArray[np.bool_]:
    left = view.hand_sizes.sum(1) + view.stock_size
    takers = view.took_moon_card
    may_shoot = takers[np.arange(len(view)), view.seat] & (takers.sum(1) == 1)
    most = np.where(view.led_suit < 0, CARDS_LEFT_AT_A_LEAD, CARDS_LEFT_AT_ANY_PLAY)
    return view.in_phase("play") & (left <= np.where(may_shoot, CARDS_LEFT_FOR_A_SHOOTER, most))
