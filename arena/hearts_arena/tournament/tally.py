"""What is kept of the games: sums for each deal, as whole numbers.

Whole numbers add up exactly and in any order, so workers and resuming cannot change a result.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from hearts_arena.tournament.schedule import Ints
from hearts_env import Rules

# Divisible by every number of seats from 1 to 10, so that a mean over seats is a whole number.
WHOLE = 2520

# For each deal and agent, summed over the games that seat it: WHOLE times the mean of its seats.
AGENT_SUMS = ("games", "deals", "points", "lowest", "places", "moons", "conceded", "queens", "wins")
# For each deal and pair, summed over the games that seat both.
PAIR_SUMS = ("games", "margin", "duels")

# The wins of a deal whose winners an older release did not store. Any sum with it is negative.
UNKNOWN_WINS = -(2**40)

# What one unit of a sum stands for, beyond the WHOLE of the mean over seats.
UNITS = {"wins": WHOLE, "lowest": WHOLE, "places": 2, "duels": 2 * WHOLE}


@dataclass(frozen=True)
class Outcomes:
    """What came of some games. Arrays are (games, players), but the last two are (games,)."""

    totals: Ints
    moons: Ints
    queens: Ints
    winners: NDArray[np.bool_]
    deals: Ints
    cut_off: NDArray[np.bool_]  # a match that had not ended by its rules, and so has no winner


@dataclass(frozen=True)
class Tally:
    by_agent: Ints  # (deals, agents, AGENT_SUMS)
    by_pair: Ints  # (deals, pairs, PAIR_SUMS), with pairs in the order of `pairs_of`
    seconds: NDArray[np.float64]  # (agents,)
    decisions: Ints  # (agents,)
    points_with: NDArray[np.float64]  # (agents, agents): the first's, in games that seat both
    cut_off: Ints  # (): how many games
    illegal: Ints  # (agents,): the choices that were replaced by legal ones
    by_team: Ints  # (deals, lineups of cross-play, 2): the games, and the team's margin in them

    @classmethod
    def empty(cls, deals: int, agents: int, teams: int = 0) -> "Tally":
        return cls(
            np.zeros((deals, agents, len(AGENT_SUMS)), np.int64),
            np.zeros((deals, len(pairs_of(agents)), len(PAIR_SUMS)), np.int64),
            np.zeros(agents),
            np.zeros(agents, np.int64),
            np.zeros((agents, agents)),
            np.zeros((), np.int64),
            np.zeros(agents, np.int64),
            np.zeros((deals, teams, 2), np.int64),
        )

    @staticmethod
    def bytes_per_deal(agents: int) -> int:
        one = Tally.empty(1, agents)
        return one.by_agent.nbytes + one.by_pair.nbytes

    @property
    def deals(self) -> int:
        return len(self.by_agent)

    def extended(self, deals: int) -> "Tally":
        longer = Tally.empty(deals, len(self.seconds), self.by_team.shape[1])
        longer.by_team[: self.deals] = self.by_team
        longer.add(self, 0, tuple(range(len(self.seconds))))
        return longer

    def add(self, part: "Tally", first_deal: int, agents: tuple[int, ...]) -> None:
        """Add a tally whose own agents 0, 1, ... are these `agents`."""
        span, places = slice(first_deal, first_deal + part.deals), pairs_of(len(self.seconds))
        self.by_agent[span, list(agents)] += part.by_agent
        self.seconds[list(agents)] += part.seconds
        self.decisions[list(agents)] += part.decisions
        self.points_with[np.ix_(agents, agents)] += part.points_with
        self.cut_off[...] += part.cut_off
        self.illegal[list(agents)] += part.illegal
        for index, (a, b) in enumerate(combinations(agents, 2)):
            sums = part.by_pair[:, index]
            self.by_pair[span, places.index((min(a, b), max(a, b)))] += (
                sums if a < b else reversed_pair(sums)
            )


def pairs_of(agents: int) -> list[tuple[int, int]]:
    return list(combinations(range(agents), 2))


def reversed_pair(sums: Ints) -> Ints:
    """A pair's sums from the side of its second agent."""
    games, margin, duels = sums.T
    return np.stack([games, -margin, games * UNITS["duels"] - duels], axis=1)


def lowest_wins(rules: Rules, episode: str) -> bool:
    """Whether to win is to have the lowest total. Otherwise all who survive the match win."""
    return episode == "deal" or rules.winner == "lowest"


def count_games(
    tally: Tally, seatings: Ints, outcomes: Outcomes, rules: Rules, episode: str
) -> None:
    """Fill a tally from `seatings`, (deals, games, players), and those games' outcomes in order.

    With teams, each seat is credited with what its team did.
    """
    deals, games, players = seatings.shape
    totals, sides = outcomes.totals.T, len(rules.sides)
    moons, queens = (
        np.tile(each.T.reshape(players // sides, sides, -1).sum(0), (players // sides, 1))
        for each in (outcomes.moons, outcomes.queens)
    )
    # Finishing below another seat counts 2 and level with it 1, the seat itself included.
    ahead = 1 + np.sign(totals[None] - totals[:, None])
    lowest = totals == totals.min(0)
    shares = (lowest & ~outcomes.cut_off) * (WHOLE // lowest[:sides].sum(0))
    by_seat = {
        "games": np.ones_like(totals),
        "deals": np.broadcast_to(outcomes.deals, totals.shape),
        "points": totals,
        "wins": shares if lowest_wins(rules, episode) else outcomes.winners.T * WHOLE,
        "lowest": shares,
        "places": 2 * sides + 1 - ahead[:, :sides].sum(1),
        "moons": moons,
        "conceded": outcomes.moons.sum(1) - moons,
        "queens": queens,
    }
    sits = np.arange(tally.by_agent.shape[1])[:, None, None] == seatings.reshape(-1, players).T
    weights = sits * (WHOLE // np.maximum(sits.sum(1, keepdims=True), 1))

    def per_deal(by_game: Ints) -> Ints:
        return by_game.reshape(deals, games).sum(1)

    for agent, weight in enumerate(weights):
        for column, name in enumerate(AGENT_SUMS):
            tally.by_agent[:, agent, column] = per_deal((weight * by_seat[name]).sum(0))

    present, points = sits.any(1), (weights * totals).sum(1)
    tally.points_with[...], tally.cut_off[...] = points @ present.T, outcomes.cut_off.sum()
    for index, (a, b) in enumerate(pairs_of(len(sits))):
        both = present[a] & present[b]
        duels = (weights[a] * (ahead * weights[b]).sum(1)).sum(0)
        for column, by_game in enumerate((both * WHOLE, both * (points[b] - points[a]), duels)):
            tally.by_pair[:, index, column] = per_deal(by_game)
