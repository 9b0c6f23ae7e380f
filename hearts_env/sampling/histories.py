"""Deals as they may have gone: the cards as dealt, and every move since."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.rewards import empty_result
from hearts_env.engine.state import NO_ACTION
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

MOVES_AT_ONCE = 8192

Watcher = Callable[[Ints, View, Ints], object]


class Moves(NamedTuple):
    """Move `i` was made in history `history[i]`, by the seat whose view is row `i` of `view`."""

    history: Ints
    view: View
    actions: Ints


class Histories:
    """Ways in which a deal may have gone, from `sample_histories`. Index it to choose some."""

    def __init__(self, after_the_pass: Tables, script: Ints, by_others: Flags) -> None:
        self.rules, self._start = after_the_pass.rules, after_the_pass
        self._script, self._by_others = script, by_others

    def __len__(self) -> int:
        return len(self._script)

    def __getitem__(self, rows: ArrayLike | slice) -> "Histories":
        chosen = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
        return Histories(self._start.copy(chosen), self._script[chosen], self._by_others[chosen])

    def tables(self, watch: Watcher | None = None) -> Tables:
        """Tables that stand where the view does. `watch` is as for `sample_worlds`."""
        tables, done = self._start.copy(), 0
        if watch:
            for step in np.flatnonzero(self._by_others.any(0)).tolist():
                replay(tables, self._script[:, done:step])
                shown, done = self._by_others[:, step], step
                watch(np.flatnonzero(shown), tables._view(None, shown), self._script[shown, step])
        replay(tables, self._script[:, done:])
        return tables

    def moves(self) -> Iterator[Moves]:
        """Every public move of the other seats, in a few large batches."""
        histories, steps = self._by_others.nonzero()
        for first in range(0, len(steps), MOVES_AT_ONCE):
            history, step = (each[first : first + MOVES_AT_ONCE] for each in (histories, steps))
            tables, script = self._start.copy(history), self._script[history, : step.max()]
            replay(tables, np.where(np.arange(step.max()) < step[:, None], script, NO_ACTION))
            yield Moves(history, tables.view(), self._script[history, step])


def replay(tables: Tables, script: Ints) -> None:
    """Take each table's row of legal actions. Only the last may end the deal."""
    if (script != NO_ACTION).any():
        result = empty_result(len(tables), tables.rules.players)
        tables._batch.advance(script.copy(), None, result, check=False)
