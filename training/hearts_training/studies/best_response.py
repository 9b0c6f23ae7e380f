"""A lower bound on NashConv, from a best response that is trained and not enumerated."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hearts_env import AgentError
from hearts_env.support.checks import brief, whole_number
from hearts_env.support.files import AnyPath
from hearts_env.support.seeds import derive_seed
from hearts_training.launch import train
from hearts_training.settings import Settings

DEALS = 5000


@dataclass(frozen=True)
class LowerBound:
    """In the units of the `relative` reward, for one deal."""

    nash_conv: float
    """`gain`, or 0 if that is negative, since a seat could just play as the agent does."""
    gain: float
    """What the response earned in each seat, summed over the seats."""
    ci95: list[float] | None
    """Of `gain`, over the deals. Another seed trains another response."""
    deals: int


def exploitability_bound(
    agent: AnyPath,
    settings: Settings,
    out: AnyPath,
    *,
    deals: int = DEALS,
    watch: Callable[[dict[str, Any]], None] | None = None,
) -> LowerBound:
    """Train against an agent into `out`, and then play alone against its copies on fresh deals.

    `settings` give the rules, the budget and the learner. Their opponents, episode, reward and
    evaluations are replaced.
    """
    from hearts_arena import Tournament

    if not isinstance(agent, str | os.PathLike):
        raise AgentError(f"Training needs a spec, such as file.py:Class, not {brief(agent)}.")
    spec, rules, deals = os.fspath(agent), settings.game, whole_number("deals", deals, 2, 10**7)
    settings = replace(settings, opponents=(spec,), episode="deal", reward="relative")
    run = train(replace(settings, evaluations=0), out, watch=watch)

    agents = {"response": str(run.policy_file.absolute()), "agent": spec}
    seed = derive_seed(settings.seed, "lower bound")
    pair = Tournament(agents, rules, format="solo", deals=deals, seed=seed).run().pairs[0]
    # A margin is over all the other seats, and a reward only over those that are not partners.
    scale = rules.players * (rules.players - 1) / (rules.players - len(rules.sides[0]))
    gain = scale * pair["margin"]
    interval = pair["ci95"] and [scale * end for end in pair["ci95"]]
    return LowerBound(max(gain, 0.0), gain, interval, deals)
