"""Each seat's chance of winning a match between equal players, quickly and smoothly in the totals.

The estimates are fitted once for each set of rules, to matches that `heuristic` plays against
itself. They are exact once the match has ended. Totals and chances are (..., players), and
`deals_played` is (...).
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hearts_agents.options import Floats, Ints
from hearts_agents.search.futures import DEALS_IN_A_RUN, futures
from hearts_env import Rules
from hearts_env.tables import match_winners

LONGEST_MATCH_LEARNT = 4 * DEALS_IN_A_RUN
MATCHES_LEARNT = 512
# The spreads that are tried, in standard deviations of one deal's score.
SPREADS = np.geomspace(0.25, 2, 25)
# For how many deals ahead the chance of reaching the target is worked out.
HORIZON = 2 * DEALS_IN_A_RUN
LOWEST, HIGHEST = 1, -1

Totals = Ints | Floats  # which may be expected ones


class Race(NamedTuple):
    end: int  # whether it is for the LOWEST total or for the HIGHEST
    pace: float  # what a deal adds to the highest total
    spread: float  # the softmax's temperature with one deal to go


def lowest_chances(rules: Rules, totals: Totals, deals_played: Ints) -> Floats:
    """The chance of finishing lowest. Sides that tie share it.

    It is a softmax of the totals, which sharpens as the match nears its end.
    """
    return _chances(rules, _fitted_race(rules, LOWEST), totals, deals_played) * len(rules.sides[0])


def surviving_chances(rules: Rules, totals: Totals, deals_played: Ints) -> Floats:
    """The chance of being among the survivors.

    A side loses if no other reaches the target in an earlier deal than it does. The sides are
    taken to get there independently. If none does within `HORIZON` deals, or before the last deal,
    the highest total loses.
    """
    shape = np.broadcast_shapes(totals.shape, (*np.shape(deals_played), 1))
    sheets = np.broadcast_to(totals, shape).reshape(-1, rules.players).astype(np.float64)
    played = np.broadcast_to(deals_played, shape[:-1]).reshape(-1)
    deals_left, partners = (rules.deals or np.inf) - played.astype(np.float64), len(rules.sides[0])

    losing = _chances(rules, _race_for_the_highest(rules), sheets, played) * partners
    if rules.target:
        rooms = rules.target - sheets[:, : len(rules.sides)]
        at_the_target, goes_on = _losing_at_the_target(rules, rooms, deals_left)
        losing = np.tile(at_the_target, partners) + goes_on[:, None] * losing
    chances = 1 - losing
    ended = (deals_left <= 0) | (sheets.max(1) >= (rules.target or np.inf))
    if ended.any():
        chances[ended] = match_winners(rules, sheets[ended])
    return chances.reshape(shape)


@lru_cache(maxsize=64)
def _race_for_the_highest(rules: Rules) -> Race:
    """Fitted to matches of a fixed length, since those that reach a far target are not typical."""
    return _fitted_race(replace(rules, target=None, deals=HORIZON), HIGHEST)


def _losing_at_the_target(rules: Rules, rooms: Totals, deals_left: Floats) -> tuple[Floats, Floats]:
    """Each side's chance of losing within `HORIZON` deals, and the chance that none does.

    `rooms`, (n, sides), is how far each side is from the target.
    """
    table = _staying_under(rules)
    places = rooms.T.clip(1, table.shape[1] - 2)
    below, fraction = places.astype(np.int64), (places % 1).astype(np.float32)
    losing, was_under = np.zeros(places.shape, np.float32), np.ones(places.shape, np.float32)
    for deal, by_room in enumerate(table):
        under = by_room[below] + fraction * np.diff(by_room)[below]
        under = np.where(deal < deals_left, under, was_under)
        others_were_under = was_under.prod(0) / was_under.clip(1e-12)
        losing += (was_under - under) * others_were_under
        was_under = under
    return losing.T, was_under.prod(0)


@lru_cache(maxsize=64)
def _staying_under(rules: Rules) -> Floats:
    """(HORIZON, rooms): the chance of adding less than each room, throughout 1, 2, ... deals."""
    peaks = np.sort(futures(rules, HORIZON).peaks[0, :, 1:].T)
    rooms = np.arange(peaks.max() + 3)
    return np.array([each.searchsorted(rooms) / len(each) for each in peaks], np.float32)


def _chances(rules: Rules, race: Race, totals: Totals, deals_played: Ints) -> Floats:
    temperature = race.spread * np.sqrt(_deals_left(rules, race.pace, totals, deals_played)) + 1e-6
    signed = race.end * totals
    odds = np.exp((signed.min(-1, keepdims=True) - signed) / temperature[..., None])
    return odds / odds.sum(-1, keepdims=True)


def _deals_left(rules: Rules, pace: float, totals: Totals, deals_played: Ints) -> Floats:
    room = (rules.target or np.inf) - totals.max(-1)
    to_target = np.where(room > 0, np.hypot(1, room / pace), 0)
    return np.minimum(to_target, (rules.deals or np.inf) - deals_played).clip(0, 1000)


@lru_cache(maxsize=64)
def _fitted_race(rules: Rules, end: int) -> Race:
    """The spread that best foretold which seat finished lowest, or highest, in played matches."""
    sums = futures(rules, LONGEST_MATCH_LEARNT).sums[:: rules.players][:MATCHES_LEARNT]
    played, unit = np.arange(sums.shape[1]), max(float(sums[:, 1].std()), 0.1)
    pace = max(float(sums[:, DEALS_IN_A_RUN].max(1).mean()) / DEALS_IN_A_RUN, 0.1)
    running = np.logical_and.accumulate(_deals_left(rules, pace, sums, played) > 0, 1)
    ended = ~running[:, -1]
    if not ended.any():
        return Race(end, pace, unit * float(np.median(SPREADS)))
    match, deals = np.nonzero(running * ended[:, None])
    seats, totals = (end * sums[match, running.sum(1)[match]]).argmin(1), sums[match, deals]

    def surprise(race: Race) -> float:
        chances = _chances(rules, race, totals, deals)[np.arange(len(deals)), seats]
        return float(-np.log(chances + 1e-6).mean())

    return min((Race(end, pace, unit * spread) for spread in SPREADS.tolist()), key=surprise)
