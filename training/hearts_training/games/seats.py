"""Who sits where in the games of a run."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hearts_env import Rules

# Among opponents and partners, these words stand for the learner itself and for its past copies.
SELF, POOL = "self", "pool"
LEARNER = 0

Ints = NDArray[np.int64]


def seat_opponents(
    kinds: Sequence[int], tables: int, players: int, rng: np.random.Generator
) -> Ints:
    """(tables, players): LEARNER, or an opponent's number from 1. Each table draws one of `kinds`.

    The opponent takes a random set of seats, neither none nor all, as in a tournament.
    """
    seats = rng.integers(1, 2**players - 1, tables)[:, None] >> np.arange(players) & 1
    return np.where(seats, rng.choice(kinds, tables)[:, None], LEARNER)


def seat_teams(
    partners: Sequence[int],
    opponents: Sequence[int],
    tables: int,
    rules: Rules,
    rng: np.random.Generator,
) -> Ints:
    """The learner takes a random seat, a partner the rest of its team, and an opponent the rest."""
    places = (
        np.arange(rules.players) - rng.integers(rules.players, size=(tables, 1))
    ) % rules.players
    partner, opponent = (rng.choice(kinds, (tables, 1)) for kinds in (partners, opponents))
    return np.select([places == 0, places % (rules.teams or 1) == 0], [LEARNER, partner], opponent)
