"""Who sits where. Agents are numbered in the order of their names, not of the arguments."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from hearts_env import Rules
from hearts_env.support.seeds import derive_seed, scramble

FORMATS = ("round-robin", "gauntlet", "solo", "mixed", "crossplay")
SEATINGS = ("all", "paired")
MOST_SEATINGS = 32

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Lineup:
    """Agents that share tables, and their style of seating: `all`, `paired`, or a format's name.

    With `teams`, the first two styles give an agent whole teams, and the others pair strangers.
    In `crossplay` the last agent holds every team but one, and the others share that.
    """

    agents: tuple[int, ...]
    style: str
    players: int
    teams: int | None = None

    @property
    def games_per_deal(self) -> int:
        return self.seatings(np.zeros(1, np.int64), seed=0).shape[1]

    def seatings(self, deals: Ints, seed: int) -> Ints:
        """(deals, games, players): each seat's agent, as a place in `agents`."""
        if self.style == "mixed":
            return _rotations(len(self.agents), self.players, deals, seed)
        if self.style == "solo":
            return np.tile(1 - np.eye(self.players, dtype=np.int64), (len(deals), 1, 1))
        sides = self.teams or self.players
        if self.style == "crossplay":
            return np.tile(_partners(len(self.agents) - 1, self.players, sides), (len(deals), 1, 1))
        splits = np.tile(_splits(sides, even=self.style == "paired"), self.players // sides)
        wanted = 1 if self.style == "paired" else min(len(splits), MOST_SEATINGS // 2)
        # Splits are in order of size, so evenly spaced ones are a balanced sample. The start moves
        # on with each deal, until every split has been played equally often.
        chosen = splits[(deals[:, None] + np.arange(wanted) * len(splits) // wanted) % len(splits)]
        return np.concatenate([chosen, 1 - chosen], axis=1)


def lineups(format: str, seatings: str, agents: list[int], rules: Rules) -> list[Lineup]:
    """`agents` are in the order of the arguments, since the first may be the one on trial, and the
    last the opponent of cross-play.
    """
    first, *field = agents
    table = rules.players, rules.teams
    if format == "mixed":
        return [Lineup(tuple(sorted(agents)), "mixed", *table)]
    if format == "crossplay":
        *partners, against = agents
        teams = combinations_with_replacement(sorted(partners), 2)
        return [Lineup((*sorted({*team}), against), format, *table) for team in teams]
    if format == "solo":
        return [Lineup((first, other), "solo", *table) for other in sorted(field)]
    pairs = combinations(sorted(agents), 2)
    return [Lineup(p, seatings, *table) for p in pairs if format == "round-robin" or first in p]


@cache
def _splits(players: int, even: bool) -> Ints:
    """One side of each way to divide the seats in two, as rows of 0 and 1."""
    sizes = [players // 2] if even else range(1, players // 2 + 1)
    sides = [
        side
        for size in sizes
        for side in combinations(range(players), size)
        if 2 * size < players or side[0] == 0
    ]
    return np.array([[seat in side for seat in range(players)] for side in sides], np.int64)


def _partners(partners: int, players: int, sides: int) -> Ints:
    """One or two partners as each team in turn, and in either order."""
    place, team = np.divmod(np.arange(players), sides)
    return np.array(
        [
            np.where(team == side, (place + first) % partners, partners)
            for side in range(sides)
            for first in range(partners)
        ]
    )


def _rotations(agents: int, players: int, deals: Ints, seed: int) -> Ints:
    """Each deal shuffles agents and seats, and then turns the agents through every seat."""
    keys = scramble(np.array([derive_seed(seed, "mixed")]), deals)[:, None]
    order = scramble(keys, np.arange(agents)).argsort(1)
    seats = scramble(keys, agents + np.arange(players)).argsort(1)
    places = (np.arange(agents)[:, None] + seats[:, None, :]) % agents
    return order[np.arange(len(deals))[:, None, None], places]
