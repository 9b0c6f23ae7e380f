"""The trained players whose weights come with the package. None of them needs torch."""

from functools import cache
from pathlib import Path
from typing import Any

from hearts_agents.inference.checkpoints import read_weights
from hearts_agents.inference.policies import GeneralPolicy, Policy, ScorerPolicy, at_temperature_of
from hearts_agents.search.belief import TrainedBelief
from hearts_agents.search.guided import PolicySearchAgent
from hearts_agents.shipped.moon_choice import rate_moon_choice
from hearts_env import Agent, AgentError, Rules, make_agent, variant
from hearts_env.compiled import computed_once
from hearts_env.support.checks import one_of

WEIGHTS = Path(__file__).parents[1] / "weights"
PPO_WEIGHTS = WEIGHTS / "ppo.safetensors"
PPO_V3_WEIGHTS = WEIGHTS / "ppo-v3.safetensors"
BELIEF_WEIGHTS = WEIGHTS / "belief.safetensors"
GENERAL_WEIGHTS = WEIGHTS / "general.safetensors"

# Each names a variant and a file, with the numbers of seats at which it beats the general network.
SPECIALISTS = {
    "standard": [4],
    "omnibus": [4],
    "spot": [4],
    "ten-of-diamonds": [4],
    "heartsette": [3, 4, 5, 6],
    "domino": [2, 3, 4],
    "two-player": [2],
    "cancellation": [7, 8, 9, 10],
    "sweepstakes": [4],
    "sweepstakes-zero": [4],
    "auction": [4],
    "british-black-maria": [3],
}
# At four seats, a neighbour's specialist beats the general network in these.
NEIGHBOURS = {"greek": "standard", "jack-of-diamonds": "ten-of-diamonds"}
_OPTIONS_THAT_SPECIALISTS_IGNORE = {"queen_breaks_hearts", "target", "deals", "winner"}
# These networks learnt by looking ahead, and ended up sampling their logits at this temperature.
_LAST_TEMPERATURE = 0.5

_rate_by_network = GeneralPolicy.rate


class MoonChoosingPolicy(GeneralPolicy):
    """A `rules-scorer` that leaves the choice of how to score a moon to a rule."""

    @staticmethod
    def rate(view: Any, ratings: Any, c: Any) -> None:
        _rate_by_network(view, ratings, c)
        rate_moon_choice(view, ratings)


class ShippedPolicy(MoonChoosingPolicy):
    """`ppo-v2`: a general network, and specialists for the rules in which they do better."""

    def __init__(self) -> None:
        super().__init__(read_weights(GENERAL_WEIGHTS), "ppo")
        self.fingerprint = f"{self.fingerprint} {_fingerprints_of_specialists()}"

    @computed_once
    def constants(self, rules: Rules) -> dict[str, Any]:
        name = specialist_for(rules)
        own = _specialist(name).constants(rules) if name else super().constants(rules)
        return own | {"score": own["score"] / _LAST_TEMPERATURE}


def specialist_for(rules: Rules) -> str | None:
    for name in (*SPECIALISTS, *NEIGHBOURS):
        specialist = NEIGHBOURS.get(name, name)
        if rules.players in SPECIALISTS[specialist]:
            own = variant(name, players=rules.players)
            met_in_training = {"passing"} if own.passing == "cycle" else set()
            if set(rules.differences(own)) <= _OPTIONS_THAT_SPECIALISTS_IGNORE | met_in_training:
                return specialist
    return None


@cache
def _specialist(name: str) -> GeneralPolicy:
    return GeneralPolicy(read_weights(WEIGHTS / f"{name}.safetensors"), "ppo")


@cache
def _fingerprints_of_specialists() -> str:
    files = (WEIGHTS / f"{name}.safetensors" for name in SPECIALISTS)
    return " ".join(read_weights(file).fingerprint for file in files)


def ppo_v3(temperature: float = 0.0) -> Agent:
    """One network for any rules, which learnt by PPO. Setting: temperature."""
    return at_temperature_of(_third_policy(), temperature)


def ppo_search_v3(
    worlds: int = 256,
    actions: int = 6,
    policy: object = None,
    network: str = "",
    winner: str = "lowest",
) -> Agent:
    """Searches likely hands, played out by `ppo` or a run. Settings: worlds, actions, policy."""
    return _searcher(_chosen(policy, network) or _third_policy(), worlds, actions, winner)


def ppo_v2(temperature: float = 0.0) -> Agent:
    """A network for any rules, and specialists. They learnt by looking ahead, and not by PPO."""
    return at_temperature_of(ShippedPolicy(), temperature)


def ppo_search_v2(
    worlds: int = 256,
    actions: int = 6,
    policy: object = None,
    network: str = "",
    winner: str = "lowest",
) -> Agent:
    """Searches likely hands, played out by `ppo-v2` or a run. Settings: worlds, actions, policy."""
    return _searcher(_chosen(policy, network) or ShippedPolicy(), worlds, actions, winner)


def ppo_v1(temperature: float = 0.0) -> Agent:
    """A network for plain four-seat games, with no sense of the totals. Setting: temperature."""
    return at_temperature_of(_first_policy("ppo-v1"), temperature)


def ppo_search_v1(worlds: int = 256, actions: int = 6) -> Agent:
    """Searches likely hands, played out by `ppo-v1`. Settings: worlds, actions."""
    policy = _first_policy("ppo-search-v1")
    return PolicySearchAgent(policy, TrainedBelief(BELIEF_WEIGHTS), worlds, actions)


def _first_policy(name: str) -> Policy:
    return ScorerPolicy(read_weights(PPO_WEIGHTS), name)


def _third_policy() -> Policy:
    return MoonChoosingPolicy(read_weights(PPO_V3_WEIGHTS), "ppo-v3")


def _chosen(policy: object, network: str) -> Agent | None:
    """The user's own policy for a search, if there is one."""
    if policy is None and network:
        raise AgentError("network names the file of a policy's own network. Give the policy too.")
    if policy is None:
        return None
    return make_agent(f"{policy}:network={network}" if network else str(policy))


def _searcher(policy: Agent, worlds: int, actions: int, winner: str) -> Agent:
    """In a match it plays for the lowest total, as the networks learnt to, or else to survive."""
    searcher = PolicySearchAgent(policy, TrainedBelief(BELIEF_WEIGHTS), worlds, actions)
    # Passes are the dearest to play out, and gain the least from it.
    searcher.plays_to_win, searcher.likely_pass = True, 0.5
    searcher.winner = one_of("winner", winner, ("lowest", "survivors"), AgentError)
    return searcher
