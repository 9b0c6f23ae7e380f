"""The finished deals of the matches in play, for tables that remember them."""

from typing import Any, NamedTuple

import numpy as np

from hearts_env.engine.backends.batch import Batch, Ints
from hearts_env.engine.state import FIELDS, OVER
from hearts_env.game.rules import Rules
from hearts_env.tables.stored import restored_batch, stored_batch


class Memory(NamedTuple):
    """Each deal as its table stood once it was scored. It is never changed, so copies share it.

    `owners` gives each deal's table and ascends. A table's deals are in the order played.
    """

    owners: Ints
    deals: Batch

    @classmethod
    def empty(cls, like: Batch) -> "Memory":
        nothing = np.zeros(0, np.int64)
        return cls(nothing, like.take(nothing))

    @classmethod
    def restored(cls, stored: tuple[Ints, dict[str, Any]], rules: Rules) -> "Memory":
        return cls(stored[0], restored_batch(stored[1], rules))

    def stored(self) -> tuple[Ints, dict[str, Any]]:
        return self.owners, stored_batch(self.deals)

    def with_deals(self, tables: Batch, rows: Ints) -> "Memory":
        """With the deals that these tables have just scored."""
        if not len(rows):
            return self
        owners, known = np.append(self.owners, rows), len(self.owners)
        order = owners.argsort(kind="stable")
        deals = self.deals.take(order.clip(max=known - 1)) if known else tables.take(rows)
        new = np.flatnonzero(order >= known)
        for name in FIELDS:
            deals[name][new] = tables[name][rows]
        deals["phase"][new] = OVER
        return Memory(owners[order], deals)

    def without(self, rows: Ints) -> "Memory":
        kept = np.flatnonzero(~np.isin(self.owners, rows))
        unchanged = len(kept) == len(self.owners)
        return self if unchanged else Memory(self.owners[kept], self.deals.take(kept))

    def of_tables(self, rows: Ints) -> "Memory":
        """For a batch that is made of these tables."""
        owners, places = self._find(rows)
        return Memory(owners, self.deals.take(places))

    def seen_from(self, rows: Ints, seats: Ints) -> "Memory":
        """As `of_tables`, but without all that each row's seat may not know."""
        owners, places = self._find(rows)
        return Memory(owners, self.deals.hidden_copy(places, seats[owners]))

    def _find(self, rows: Ints) -> tuple[Ints, Ints]:
        """For each deal of these tables: its table's place in `rows`, and its own in `deals`."""
        starts = self.owners.searchsorted(rows)
        counts = self.owners.searchsorted(rows, "right") - starts
        owners = np.arange(len(rows)).repeat(counts)
        return owners, np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]
