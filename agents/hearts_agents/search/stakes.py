"""What a deal is worth in a match: mostly its change in the chance of finishing lowest.

That chance is a softmax of the totals. It sharpens as the match nears its end, and how fast is
learnt for each set of rules, from matches that `heuristic` plays against itself.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hearts_agents.features.inputs import points_unit
from hearts_agents.options import Floats, Ints
from hearts_agents.search.futures import DEALS_IN_A_RUN, futures
from hearts_env import Rules

# Early in a match, `points_unit` is worth about this much of the chance.
CHANCE_UNIT = 0.1
# Points still count a little, so that a seat whose match is decided goes on playing sensibly.
SHARE_OF_POINTS = 0.15

LONGEST_MATCH_LEARNT = 4 * DEALS_IN_A_RUN
MATCHES_LEARNT = 512
# The spreads that are tried, in standard deviations of one deal's score.
SPREADS = np.geomspace(0.25, 2, 25)


Totals = Ints | Floats  # which may be expected ones


class Race(NamedTuple):
    pace: float  # what a deal adds to the highest total
    spread: float  # the softmax's temperature with one deal to go


def match_rewards(
    rules: Rules, rewards: Floats, before: Ints, after: Totals, deals_played: Ints
) -> Floats:
    """A deal's `rewards` when it takes the totals from `before` to `after`, still in points.

    All are (..., players), but `deals_played`, which is (...) and leaves this deal out.
    """
    gain = lowest_chances(rules, after, deals_played + 1) - lowest_chances(
        rules, before, deals_played
    )
    for_winning = gain * points_unit(rules) / CHANCE_UNIT
    return SHARE_OF_POINTS * rewards + (1 - SHARE_OF_POINTS) * for_winning


def lowest_chances(rules: Rules, totals: Totals, deals_played: Ints) -> Floats:
    """(..., players), between equal players. Sides that tie share the win."""
    return _chances(rules, _learnt(rules), totals, deals_played) * len(rules.sides[0])


def _chances(rules: Rules, race: Race, totals: Totals, deals_played: Ints) -> Floats:
    temperature = race.spread * np.sqrt(_deals_left(rules, race.pace, totals, deals_played)) + 1e-6
    odds = np.exp((totals.min(-1, keepdims=True) - totals) / temperature[..., None])
    return odds / odds.sum(-1, keepdims=True)


def _deals_left(rules: Rules, pace: float, totals: Totals, deals_played: Ints) -> Floats:
    room = (rules.target or np.inf) - totals.max(-1)
    to_target = np.where(room > 0, np.hypot(1, room / pace), 0)
    return np.minimum(to_target, (rules.deals or np.inf) - deals_played).clip(0, 1000)


@lru_cache(maxsize=64)
def _learnt(rules: Rules) -> Race:
    """The spread under which the winners of played matches were likeliest."""
    sums = futures(rules, LONGEST_MATCH_LEARNT).sums[:: rules.players][:MATCHES_LEARNT]
    played, unit = np.arange(sums.shape[1]), max(float(sums[:, 1].std()), 0.1)
    pace = max(float(sums[:, DEALS_IN_A_RUN].max(1).mean()) / DEALS_IN_A_RUN, 0.1)
    running = np.logical_and.accumulate(_deals_left(rules, pace, sums, played) > 0, 1)
    ended = ~running[:, -1]
    if not ended.any():
        return Race(pace, unit * float(np.median(SPREADS)))
    match, deals = np.nonzero(running * ended[:, None])
    winners, totals = sums[match, running.sum(1)[match]].argmin(1), sums[match, deals]

    def surprise(race: Race) -> float:
        chances = _chances(rules, race, totals, deals)[np.arange(len(deals)), winners]
        return float(-np.log(chances + 1e-6).mean())

    return min((Race(pace, unit * spread) for spread in SPREADS.tolist()), key=surprise)
