"""`Dataset`: recorded games as arrays, for offline learning."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from hearts_env.game.rules import PAYMENTS, REWARDS
from hearts_env.game.variants import describe
from hearts_env.records.jsonl import read_records
from hearts_env.records.record import Record
from hearts_env.records.replay import alike_games
from hearts_env.records.stepping import tables_for
from hearts_env.records.transitions import Transitions, joined, transitions
from hearts_env.support.checks import MAX_SEED, brief, flag, one_of, whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.support.files import AnyPath
from hearts_env.tables.encodings import Encoding, find_encoding

_MOST_NAMES_LISTED = 20


class Dataset:
    """Recorded games as arrays for offline learning.

    The games are replayed as they are read, which also verifies them, and only one window of them
    is in memory. Iterating gives the `Transitions` of each window, in order of game and then of
    play. `reward`, `pay` and `encoding` are as for `Tables`.

    Args:
        sources: Files of records, or iterables of `Record` objects.
        agents: The names of the agents whose decisions to keep. The default is everyone.
        forced: Whether to keep the decisions that have only one legal action.
        window: The number of lone deals to hold at once. A match counts as eight.

    >>> from hearts_arena import record_games
    >>> from hearts_env.records import Dataset
    >>> data = Dataset(list(record_games("heuristic", deals=10)), forced=False)
    >>> next(data.batches(32)).observations.shape
    (32, 645)
    """

    def __init__(
        self,
        *sources: AnyPath | Iterable[Record],
        agents: str | Iterable[str] | None = None,
        forced: bool = True,
        reward: str = "relative",
        pay: str = "deal",
        encoding: str | Encoding = "default",
        window: int = 512,
    ) -> None:
        self.sources, self.forced = sources, flag("forced", forced)
        names = [agents] if isinstance(agents, str) else agents
        self.agents = None if names is None else list(names)
        self.reward, self.pay = one_of("reward", reward, REWARDS), one_of("pay", pay, PAYMENTS)
        self.encoding = find_encoding(encoding)
        self.window = whole_number("window", window, 1, MAX_SEED)

    def __iter__(self) -> Iterator[Transitions]:
        return (part for _, part in self._windows())

    def load(self) -> Transitions:
        """Return all the transitions at once."""
        return joined(list(self))

    def batches(self, size: int, rng: np.random.Generator | None = None) -> Iterator[Transitions]:
        """Yield one pass over the data, in batches of `size` rows. The last may be smaller.

        With `rng`, the rows of each window are shuffled.
        """
        size, left = whole_number("The size of a batch", size, 1, MAX_SEED), list[Transitions]()
        for part in self:
            part = joined([*left, part])
            rows = len(part.actions)
            order = np.arange(rows) if rng is None else rng.permutation(rows)
            *full, rest = np.split(order, range(size, rows + 1, size))
            yield from map(part.take, full)
            left = [part.take(rest)] if len(rest) else []
        yield from left

    def _windows(self) -> Iterator[tuple[dict[int, Record], Transitions]]:
        """Each window's games by their number, and its transitions."""
        first, games, rows, seen = None, 0, 0, set[str]()
        for records in alike_games(chain.from_iterable(map(_games_in, self.sources)), self.window):
            tables = tables_for(records, reward=self.reward, pay=self.pay, encoding=self.encoding)
            shape = self.encoding.size(tables.rules), tables.rules.action_names
            if (first := first or (records[0], shape))[1] != shape:
                raise HeartsError(
                    f"{records[0].origin}: {describe(tables.rules)} has other observations or "
                    f"actions than {describe(first[0].rules)}. Give each its own dataset."
                )
            by_seat = [record.agents or [""] * tables.rules.players for record in records]
            seen.update(*by_seat)
            kept = seen if self.agents is None else self.agents
            wanted = np.array([[name in kept for name in names] for names in by_seat])
            part = transitions(records, tables, wanted, self.forced)
            if len(part.actions):
                yield dict(enumerate(records, games)), part._replace(games=part.games + games)
            games, rows = games + len(records), rows + len(part.actions)
        self._check_names(sorted(seen))
        if not rows:
            raise HeartsError("These games hold no decisions. A dataset needs at least one.")

    def _check_names(self, seen: list[str]) -> None:
        for name in self.agents or () if seen else ():
            if name not in seen:
                known = ", ".join(brief(each) for each in seen[:_MOST_NAMES_LISTED] if each)
                raise HeartsError(
                    f"No agent in these games is called {brief(name)}. "
                    + (f"Choose from: {known}." if known else "They name none.")
                )


def _games_in(source: AnyPath | Iterable[Record]) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        yield from read_records(source)
        return
    for each in source if isinstance(source, Iterable) else [None]:
        if not isinstance(each, Record):
            raise HeartsError(
                f"Each source of a dataset is a file or a list of records, not {brief(source)}."
            )
        yield each
