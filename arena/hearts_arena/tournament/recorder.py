"""Writing down the games at a batch of tables as they are played."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hearts_env import Seating, StepResult
from hearts_env.records import Deal, Record, winners_of


class Recorder:
    """Follows one episode at each of some tables that do not reset themselves."""

    def __init__(self, seating: Seating) -> None:
        self._seating, self._tables = seating, (tables := seating.tables)
        self._decks, self._numbers, self._noted = tables.decks(), tables.deal, [0] * len(tables)
        self._deals: list[list[Deal]] = [[] for _ in range(len(tables))]
        self._winners: list[list[int] | None] = [None] * len(tables)

    def note(self, result: StepResult) -> None:
        """Call with each result in which a deal has ended."""
        for row in np.flatnonzero(result.deal_ended).tolist():
            deck, played = self._decks[row].tolist(), self._seating.actions(row, self._noted[row])
            self._noted[row] += len(played)
            self._deals[row].append(Deal.scored(self._numbers[row], deck, played, result, row))
            self._winners[row] = winners_of(result, row)
        self._decks, self._numbers = self._tables.decks(), self._tables.deal

    def records(self, labels: list[tuple[list[str], dict[str, Any]]]) -> Iterator[Record]:
        """Each table's record, given its agents by seat and its notes."""
        rules, episode = self._tables.rules, self._tables.episode
        for deals, winners, (agents, notes) in zip(self._deals, self._winners, labels, strict=True):
            yield Record(rules, episode, deals, winners, agents, notes)
