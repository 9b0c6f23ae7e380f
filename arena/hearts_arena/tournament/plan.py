"""`Plan`: everything that decides a tournament's result, and how its work is cut up."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from hearts_arena.tournament import statistics
from hearts_arena.tournament.games import Chunk, Played
from hearts_arena.tournament.schedule import Lineup, lineups
from hearts_arena.tournament.tally import Tally, pairs_of
from hearts_env import Rules
from hearts_env.game import MAX_DEALS
from hearts_env.players import version_of

CHUNK_MICROSECONDS = 2e6
MOST_TABLES = 2048
# Search wastes its time on small batches, so a chunk of fewer tables than this may take longer.
FEW_TABLES = 64
LONG_CHUNK_MICROSECONDS = 120e6
ENGINE_MICROSECONDS = 1.0

# With fewer deals than this a variance is too unsure to stop on, and intervals would run narrow.
FIRST_STAGE = 200
LEAST_GROWTH, MOST_GROWTH = 1.05, 8


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: str
    fingerprint: str | None
    cost: float
    version: str | None


@dataclass(frozen=True)
class Plan:
    """`count` is the deals or matches to play or, with `precision`, the most to play."""

    entrants: list[Entrant]
    rules: Rules
    format: str
    seatings: str
    episode: str
    count: int
    precision: float | None
    seed: int
    records: bool
    release: str

    @cached_property
    def numbers(self) -> list[int]:
        """Each entrant's number, which follows its name, so that their order changes nothing."""
        names = sorted(entrant.name for entrant in self.entrants)
        return [names.index(entrant.name) for entrant in self.entrants]

    @cached_property
    def lineups(self) -> list[Lineup]:
        return lineups(self.format, self.seatings, self.numbers, self.rules)

    def chunks(self, start: int, stop: int) -> Iterator[Chunk]:
        """Chunks of a few seconds each, by the agents' declared cost."""
        costs = dict(zip(self.numbers, (each.cost for each in self.entrants), strict=True))
        for index, lineup in enumerate(self.lineups):
            tables = tables_in_a_chunk(self.rules, self.episode, [costs[a] for a in lineup.agents])
            size = max(tables // lineup.games_per_deal, 1)
            for first in range(start, stop, size):
                yield Chunk(index, first, min(first + size, stop))

    def empty_tally(self) -> Tally:
        teams = len(self.lineups) if self.format == "crossplay" else 0
        return Tally.empty(0, len(self.entrants), teams)

    def count_in(self, tally: Tally, played: Played) -> None:
        """Add a finished chunk to the tournament's tally."""
        chunk, part = played.chunk, played.tally
        agents = self.lineups[chunk.lineup].agents
        if self.format == "crossplay":
            # The last pair is a partner and the opponent. Any first pair is the two partners, who
            # share a score, so they have no margin and no duel.
            tally.by_team[chunk.start : chunk.stop, chunk.lineup] = part.by_pair[:, -1, :2]
            opposed = [len(agents) - 1 in pair for pair in pairs_of(len(agents))]
            part = replace(part, by_pair=part.by_pair * np.array(opposed)[:, None])
        tally.add(part, chunk.start, agents)

    def next_stop(self, tally: Tally) -> int:
        """How many deals to have played after the next stage: no more, once it is over.

        It looks at the intervals' widths and never at the margins, which keeps their coverage.
        """
        if self.precision is None:
            return self.count
        if tally.deals == 0:
            return min(FIRST_STAGE, self.count)
        growth = (self._widest(tally) / self.precision) ** 2
        if growth <= 1:
            return tally.deals
        return min(math.ceil(tally.deals * min(max(growth, LEAST_GROWTH), MOST_GROWTH)), self.count)

    def precise_enough(self, tally: Tally) -> bool | None:
        return None if self.precision is None else self._widest(tally) <= self.precision

    def to_dict(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return values | {
            "entrants": list(map(asdict, self.entrants)),
            "rules": self.rules.to_dict(),
        }

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Plan":
        entrants = [
            Entrant(**{"version": version_of(each["spec"], oldest=True)} | each)
            for each in values["entrants"]
        ]
        values = values | {"entrants": entrants, "rules": Rules(**values["rules"])}
        return cls(**values)

    def _widest(self, tally: Tally) -> float:
        sums = tally.by_team
        if self.format != "crossplay":
            pairs = map(set, pairs_of(len(self.entrants)))
            met = [any(pair <= set(each.agents) for each in self.lineups) for pair in pairs]
            sums = tally.by_pair[:, met]
        games, margins = sums.T[:2]
        widths = [each.half_width for each in map(statistics.ratio, margins, games)]
        return max(math.inf if width is None else width for width in widths)


def tables_in_a_chunk(rules: Rules, episode: str, costs: list[float]) -> int:
    decisions = len(rules.deck) * (_deals_in_a_match(rules) if episode == "match" else 1)
    cost = ENGINE_MICROSECONDS + sum(costs) / len(costs)
    usual, long = (t / (cost * decisions) for t in (CHUNK_MICROSECONDS, LONG_CHUNK_MICROSECONDS))
    return max(int(min(max(usual, min(long, FEW_TABLES)), MOST_TABLES)), 1)


def _deals_in_a_match(rules: Rules) -> float:
    """A rough guess, for sizing chunks."""
    per_seat = max(sum(rules.points[card] for card in rules.deck) / len(rules.sides), 0.1)
    return min(max((rules.target or math.inf) / per_seat, 1), rules.deals or MAX_DEALS, MAX_DEALS)
