"""The rest of the dialect, for compiled functions: vectors, loops over cards, and layers.

These are the NumPy primitives. A vector holds an array with its entries first and the tables last.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hearts_env.cards import lowest
from hearts_env.engine.dialect import anywhere, as_number, pick, zero_like
from hearts_env.engine.state import Int
from hearts_env.engine.translation import WIDEST
from hearts_env.support.errors import HeartsError

MAX_ENTRIES = 8192
# If a loop reads a vector more often than this and also writes it, its passes are taken in order.
MAX_READS_KEPT = 256

_ONE_INDEX = (int, np.int64)


class PassesOverlap(Exception):
    """One pass of an `each` wrote an entry that another used, so they must be taken in order."""


class Vector:
    """Entries read as int64 or float64. An index outside the vector means its last entry.

    A part knows the vector that it was cut from, and its `start` there.
    """

    def __init__(self, array: NDArray[Any], whole: "Vector | None" = None, start: int = 0) -> None:
        self.array, self.appended, self.whole, self.start = array, 0, whole, start
        self._wide, self._last = WIDEST[array.dtype.kind], len(array) - 1
        self._tables = _numbered(array.shape[1:])
        self._shared_by_passes = array.ndim == 2 and array.flags.writeable

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: Int) -> Any:
        if self._shared_by_passes and (loop := _loop.get()):
            loop.note_read(self, index)
        if type(index) in _ONE_INDEX:
            return self.array[index if 0 <= index < self._last else -1].astype(self._wide)
        return self.array.take(self.places(index)).astype(self._wide, copy=False)

    def __setitem__(self, index: Int, value: Any) -> None:
        value = np.asarray(value)
        if value.dtype.kind == "f" and self._wide is np.int64:
            value = np.asarray(as_number(value))
        if self._shared_by_passes and (loop := _loop.get()):
            loop.write(self, index, value)
        elif type(index) in _ONE_INDEX:
            self.array[index if 0 <= index < self._last else -1] = value
        else:
            self.array.reshape(-1)[self.places(index)] = value

    def places(self, index: Int) -> Int:
        """Where each table's entry lies in the flattened array."""
        entry = np.minimum(np.asarray(index, np.int64).view(np.uint64), self._last).view(np.int64)
        return entry if self.array.ndim == 1 else entry * self._tables.size + self._tables


class _Loop:
    """Passes of an `each` that are taken at once. `real` is (passes, tables), and False where a
    table has run out of cards.
    """

    def __init__(self, cards: Int, real: NDArray[np.bool_]) -> None:
        self.cards, self._real = cards, np.flatnonzero(real)
        self._reads: dict[Vector, list[tuple[Vector, Int]]] = {}
        self._writes: dict[Vector, list[tuple[Vector, Int, Int]]] = {}

    def note_read(self, vector: Vector, index: Int) -> None:
        reads = self._reads.setdefault(vector.whole or vector, [])
        if len(reads) < MAX_READS_KEPT:
            reads.append((vector, index))

    def note_whole_read(self, vector: Vector) -> None:
        self._reads[vector.whole or vector] = [(vector, 0)] * MAX_READS_KEPT

    def write(self, vector: Vector, index: Int, value: NDArray[Any]) -> None:
        places = self._where_real(vector.places(index))
        vector.array.reshape(-1)[places] = self._where_real(value) if value.ndim else value
        self._writes.setdefault(vector.whole or vector, []).append((vector, index, places))

    def overlaps(self) -> bool:
        return len(self.cards) > 1 and any(map(self._overlaps_in, self._writes))

    def _overlaps_in(self, whole: Vector) -> bool:
        reads, writes = self._reads.get(whole, []), self._writes[whole]
        if len(reads) == MAX_READS_KEPT:
            return True
        used = {(vector, id(index)): places for vector, index, places in writes}
        for vector, index in reads:
            if (vector, id(index)) not in used:
                used[vector, id(index)] = self._where_real(vector.places(index))
        if used.keys() == {(whole, id(self.cards))} and self.cards.max() < len(whole):
            return False
        tables = self.cards.shape[1]
        places = np.array([p + v.start * tables if v.start else p for (v, _), p in used.items()])
        users, passes = np.empty(whole.array.size, np.int8), (self._real // tables).astype(np.int8)
        users[places] = passes
        return bool(np.count_nonzero(users.take(places) != passes))

    def _where_real(self, values: NDArray[Any]) -> NDArray[Any]:
        if values.shape != self.cards.shape:
            values = np.broadcast_to(values, self.cards.shape)
        return values.take(self._real)


_call: ContextVar[tuple[int, bool]] = ContextVar("call")
_loop: ContextVar[_Loop | None] = ContextVar("loop", default=None)


def run(function: Callable[[], None], tables: int, in_order: bool) -> None:
    """Call a function of the dialect. Without `in_order`, it may raise `PassesOverlap`."""
    call, loop = _call.set((tables, in_order)), _loop.set(None)
    try:
        # Rows that a result is not meant for may well divide by zero.
        with np.errstate(all="ignore"):
            function()
    finally:
        _call.reset(call)
        _loop.reset(loop)


def vector(like: Any, size: int, dtype: DTypeLike) -> Any:
    """Return a vector of `size` zeros, at most 8,192. `like` is any value read from the view.

    A vector that is made inside `each` belongs to that pass alone.
    """
    shape = loop.cards.shape if (loop := _loop.get()) else _this_call()[:1]
    return Vector(np.zeros((min(max(size, 1), MAX_ENTRIES), *shape), dtype))


def part(whole: Any, start: int, size: int) -> Any:
    """Return a slice of a vector, without a copy. `start` and `size` must not vary by table."""
    start = min(max(start, 0), len(whole) - 1)
    stretch = whole.array[start : start + min(max(size, 1), len(whole))]
    return Vector(stretch, whole.whole or whole, whole.start + start)


def append(target: Any, value: Any) -> None:
    """Write the next entry of a vector, starting from its first."""
    target[target.appended] = value
    target.appended += 1


def each(mask: Int) -> Iterator[Int]:
    """Loop over the cards of a mask, from the lowest. The body gives its results through vectors.

    NumPy takes all the cards at once, which is faster, unless the passes turn out to overlap.
    """
    tables, in_order = _this_call()
    left = [mask if np.ndim(mask) else np.full(tables, mask)]
    while anywhere(left[-1]):
        left.append(left[-1] & (left[-1] - 1))
    masks = np.array(left[:-1])
    for some in masks[:, None] if in_order or not len(masks) else [masks]:
        loop = _Loop(np.maximum(lowest(some), 0), some != 0)
        _loop.set(loop)
        yield loop.cards
        _loop.set(None)
        if loop.overlaps():
            raise PassesOverlap


def total(values: Any, mask: Int) -> Any:
    """Return the sum of a vector's entries for the cards of a mask."""
    found = pick(mask != 0, values[lowest(mask)], 0) + zero_like(mask)
    mask = mask & (mask - 1)
    while anywhere(mask != 0):
        found = found + pick(mask != 0, values[lowest(mask)], 0)
        mask = mask & (mask - 1)
    return found


def add_layer(target: Any, inputs: Any, weights: Any, biases: Any, floor: float) -> None:
    """Add `max(inputs @ weights + biases, floor)` to a float32 vector. The others may be it too.

    `weights` is a float32 constant of shape (inputs, entries of `target`).
    """
    width = min(len(target), len(biases))
    size = min(len(inputs), len(weights) // width)
    matrix = weights.array[: size * width].reshape(size, width)
    sums = np.tensordot(matrix.T.astype(np.float64), inputs.array[:size], 1)
    if loop := _loop.get():
        for read in (inputs, biases):
            if read._shared_by_passes:
                loop.note_whole_read(read)
    axes = target.array.ndim
    layer = _with_axes(sums, axes) + _with_axes(biases.array[:width], axes)
    target.array[:width] += np.maximum(layer, floor)


def _with_axes(entries: NDArray[Any], axes: int) -> NDArray[Any]:
    """An array of a vector, to go with one that also has entries for each table or each pass."""
    return np.expand_dims(entries, tuple(range(1, 1 + axes - entries.ndim)))


def _this_call() -> tuple[int, bool]:
    try:
        return _call.get()
    except LookupError:
        raise HeartsError("Run a function of the dialect through Function or Player.") from None


@lru_cache(maxsize=64)
def _numbered(shape: tuple[int, ...]) -> NDArray[np.int64]:
    return np.arange(prod(shape)).reshape(shape)
