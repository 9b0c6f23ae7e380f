"""What a step reports: rewards, scores and endings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import QUEEN, count
from hearts_env.engine.dialect import pick, when
from hearts_env.engine.rules.teams import team_sum
from hearts_env.engine.rules.widow import secret_cards
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import SCORED, TERMINATED, TRUNCATED, Int, Table


class StepResult(NamedTuple):
    """What one step did at each of `n` tables. The arrays are new, so you may keep them.

    `scores`, `totals`, `moons` and `queens` are filled in where `deal_ended`, and `winners` where
    `terminated`. They are zero elsewhere. They describe the deal that ended, even if the table has
    already dealt the next.

    >>> from hearts_env import Tables
    >>> result = Tables("standard", seed=0).play_out()
    >>> result.scores.tolist(), result.terminated.tolist()
    ([[18, 1, 0, 7]], [True])
    """

    rewards: NDArray[np.float32]
    """What each seat was paid in this step, in shape (n, players)."""
    terminated: NDArray[np.bool_]
    """Whether the episode ended by its rules, in shape (n,)."""
    truncated: NDArray[np.bool_]
    """Whether the match was cut off at the limit of 1,000 deals, in shape (n,)."""
    deal_ended: NDArray[np.bool_]
    """Whether a deal was scored, in shape (n,)."""
    scores: NDArray[np.int32]
    """Each seat's score for that deal, in shape (n, players)."""
    totals: NDArray[np.int32]
    """Each seat's total after that deal, in shape (n, players)."""
    moons: NDArray[np.bool_]
    """Whether each seat shot the moon, in shape (n, players)."""
    queens: NDArray[np.int8]
    """The number of queens of spades that each seat took, in shape (n, players)."""
    winners: NDArray[np.bool_]
    """Whether each seat won the episode, in shape (n, players)."""


def empty_result(tables: int, players: int) -> StepResult:
    by_seat = (tables, players)
    return StepResult(
        np.zeros(by_seat, np.float32),
        np.zeros(tables, np.bool_),
        np.zeros(tables, np.bool_),
        np.zeros(tables, np.bool_),
        np.zeros(by_seat, np.int32),
        np.zeros(by_seat, np.int32),
        np.zeros(by_seat, np.bool_),
        np.zeros(by_seat, np.int8),
        np.zeros(by_seat, np.bool_),
    )


def report_deal(r: Spec, t: Table, result: StepResult) -> None:
    row = t.index
    result.deal_ended[row] = True
    result.terminated[row] = t.ending == TERMINATED
    result.truncated[row] = t.ending == TRUNCATED
    for seat in range(r.players):
        won = (t.winners >> seat) & 1
        result.scores[row, seat] = t.scores[seat]
        result.totals[row, seat] = t.totals[seat]
        result.moons[row, seat] = t.shooter == seat
        result.queens[row, seat] = queens_taken(r, t, seat)
        result.winners[row, seat] = won == 1
        t.last_tricks[seat] = t.tricks[seat]
        t.last_taken[seat] = t.taken[seat]
        if r.pays_outcome:
            result.rewards[row, seat] = pick(t.winners == 0, 0, 2 * won - 1)
    if not r.pays_outcome:
        pay_points(r, t, result)


def queens_taken(r: Spec, t: Table, seat: int) -> Int:
    queens = count(t.taken[seat] & QUEEN)
    if r.two_decks:
        queens = queens + count(t.taken_twice[seat] & QUEEN)
    if r.widow:
        face_down = count(secret_cards(r, t) & QUEEN) + count(t.widow_twice & QUEEN)
        queens = queens + face_down * (t.widow_seat == seat)
    return queens


def pay_tricks(r: Spec, t: Table, result: StepResult) -> None:
    """Pay for the cards taken face up. Paying for others now would show them."""
    for u in when(t, t.phase != SCORED):
        pay_points(r, u, result)
        for seat in range(r.players):
            u.paid[seat] = points_taken(r, u, seat)


def pay_points(r: Spec, t: Table, result: StepResult) -> None:
    sides = r.teams if r.teams else r.players
    everyone = unpaid(r, t, 0)
    for seat in range(1, sides):
        everyone = everyone + unpaid(r, t, seat)
    for seat in range(r.players):
        own = unpaid(r, t, seat)
        others = (everyone - own) / (sides - 1) if r.pays_relative else 0.0
        result.rewards[t.index, seat] += np.float32(others - own)


def unpaid(r: Spec, t: Table, seat: int) -> Int:
    return pick(t.phase == SCORED, t.scores[seat], points_taken(r, t, seat)) - t.paid[seat]


def points_taken(r: Spec, t: Table, seat: int) -> Int:
    return team_sum(r, t.points, seat) if r.teams else t.points[seat]
