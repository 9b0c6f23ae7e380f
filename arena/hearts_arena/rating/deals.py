"""Recorded deals as arrays, each with a table at its start."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env import HeartsError, Tables, View
from hearts_env.records import Deal, Record, handovers_of, tables_before, verify
from hearts_env.support.checks import brief, one_of, printable

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]

NO_ACTION = -1
DEALS_AT_ONCE = 128
MAX_DEALS = 100_000
NAMES_SHOWN = 100
_LENGTH_OF_A_MATCH = {"target", "deals", "winner"}


class RecordedDeal(NamedTuple):
    record: Record
    place: int

    @property
    def deal(self) -> Deal:
        return self.record.deals[self.place]

    def weights(self, agent: str) -> Floats | None:
        """By seat: the agent's margin is these times the scores. None unless it has an opponent."""
        own = np.array([name == agent for name in self.record.agents or ()], bool)
        if not own.any():
            return None
        opposing = ~own
        for side in map(list, self.record.rules.sides):
            opposing[side] &= not own[side].any()
        return opposing / opposing.sum() - own / own.sum() if opposing.any() else None


class Moves(NamedTuple):
    """Move number `move` in some of the deals: what each seat to act saw, and what it did."""

    rows: Ints
    move: int
    view: View
    actions: Ints


@dataclass(frozen=True)
class Deals:
    """Deals with the same rules and kind of episode."""

    start: Tables
    actions: Ints  # (deals, moves), with NO_ACTION after a deal's end
    names: NDArray[np.object_]  # (deals, players)
    numbers: Ints  # (deals,): the place of each among all the deals that are rated

    def __len__(self) -> int:
        return len(self.actions)

    def positions(self) -> Iterator[Tables]:
        """The tables before each move."""
        tables = self.start.copy()
        for actions in self.actions.T:
            yield tables
            tables.step(actions, where=actions != NO_ACTION)

    def moves_of(self, seats: Flags) -> Iterator[Moves]:
        """The moves of the marked seats, which are (deals, players)."""
        for move, tables in enumerate(self.positions()):
            actions = self.actions[:, move]
            moving = (actions != NO_ACTION) & seats[np.arange(len(self)), tables.seat]
            if moving.any():
                yield Moves(
                    np.flatnonzero(moving), move, tables.view(where=moving), actions[moving]
                )


def deals_of(records: Iterable[Record], agent: str) -> tuple[str, list[RecordedDeal]]:
    """The agent's name as it is recorded, and the finished deals in which it had an opponent."""
    games, deals = list[Record](), 0
    for record in records:
        games.append(record)
        if (deals := deals + len(record.deals)) > MAX_DEALS:
            raise HeartsError(f"These games hold over {MAX_DEALS:,} deals. Rate a part of them.")
    if not (names := dict.fromkeys(name for game in games for name in game.agents or ())):
        raise HeartsError("No game here names its agents, so there is nobody to rate.")
    agent = name_among(agent, names)
    games = [game for game in games if RecordedDeal(game, 0).weights(agent) is not None]
    for game in games:
        if set(game.rules.differences(games[0].rules)) - _LENGTH_OF_A_MATCH:
            raise HeartsError(
                f"{game.origin} has other rules than {games[0].origin}, so their margins cannot "
                "be averaged. Rate the games of one set of rules at a time."
            )
    verify(games)
    found = [RecordedDeal(game, place) for game in games for place in _played_by_its_agents(game)]
    if not found:
        raise HeartsError(f"{brief(agent)} has played no whole deal against another name.")
    return agent, found


def name_among(name: str, names: Collection[str]) -> str:
    if name in names:
        return name
    shown = {printable(each): each for each in islice(names, NAMES_SHOWN)}
    return shown[one_of("name", name, shown)]


def _played_by_its_agents(game: Record) -> list[int]:
    """The finished deals, but for those up to one in which a person took a seat over."""
    taken_over = max((each.deal for each in handovers_of(game)), default=-1)
    return [place for place, deal in enumerate(game.deals) if deal.scores and place > taken_over]


def in_batches(recorded: Sequence[RecordedDeal]) -> Iterator[Deals]:
    def kind(number: int) -> object:
        return recorded[number].record.rules, recorded[number].record.episode

    for _, group in groupby(range(len(recorded)), kind):
        alike = np.array(list(group))
        for numbers in np.array_split(alike, -(-len(alike) // DEALS_AT_ONCE)):
            batch = [recorded[number] for number in numbers]
            actions = np.full((len(batch), max(len(b.deal.actions) for b in batch)), NO_ACTION)
            for row, each in zip(actions, batch, strict=True):
                row[: len(each.deal.actions)] = each.deal.actions
            names = np.array([each.record.agents for each in batch], object)
            yield Deals(tables_before(batch), actions, names, numbers)
