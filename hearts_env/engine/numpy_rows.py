"""`Rows`: many tables that a rule can treat as one, over one NumPy array for each field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.table import COLUMNS, Bool, Int

Array = NDArray[Any]


class Rows:
    """Reading a field gives a fresh int64 array, so that arithmetic is as wide as Numba's.

    `span` selects the same tables as `rows`, as a slice where it can, which is much faster.
    """

    __slots__ = ("arrays", "rows", "span")

    def __init__(self, arrays: dict[str, Array], rows: Array, span: slice | Array) -> None:
        self.arrays, self.rows, self.span = arrays, rows, span

    def subset(self, condition: Bool) -> "Rows":
        rows = self.rows.compress(condition)
        return Rows(self.arrays, rows, rows)


class Entries:
    """A field of shape (entries, tables), indexed by one entry or by an entry for each table."""

    __slots__ = ("array", "rows", "span")

    def __init__(self, array: Array, rows: Array, span: slice | Array) -> None:
        self.array, self.rows, self.span = array, rows, span

    def __getitem__(self, entry: Int) -> Int:
        if type(entry) is int:
            return _read(self.array[entry], self.span)
        return self.array.take(self._flat(entry), mode="clip").astype(np.int64, copy=False)

    def __setitem__(self, entry: Int, value: Int) -> None:
        if type(entry) is int:
            self.array[entry][self.span] = value
        else:
            self.array.reshape(-1)[self._flat(entry)] = np.asarray(value, self.array.dtype)

    def read_range(self, start: int, stop: int) -> Array:
        return self.array[start:stop, self.span].astype(np.int64)

    def write_all(self, value: Any, stop: int | None = None) -> None:
        self.array[:stop, self.span] = value

    def _flat(self, entry: Array) -> Array:
        flat: Array = entry * self.array.shape[1]
        flat += self.rows
        return flat


def _read(array: Array, span: slice | Array) -> Array:
    if isinstance(span, slice):
        return array[span].astype(np.int64)
    return array.take(span, mode="clip").astype(np.int64, copy=False)


def _single_field(name: str) -> property:
    def write(t: Rows, value: Int) -> None:
        t.arrays[name][t.span] = value

    return property(lambda t: _read(t.arrays[name], t.span), write)


def _field_of_entries(name: str) -> property:
    return property(lambda t: Entries(t.arrays[name], t.rows, t.span))


for _name, _column in COLUMNS.items():
    setattr(Rows, _name, _field_of_entries(_name) if _column.length else _single_field(_name))
