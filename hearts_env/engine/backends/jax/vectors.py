"""Vectors, and the fields of a table, while a function is being recorded."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import groupby
from operator import itemgetter
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.typing import DTypeLike, NDArray

from hearts_env.engine.backends.jax import arithmetic
from hearts_env.engine.backends.jax.control import this_recording
from hearts_env.engine.backends.jax.graph import Node, Value, cast, dtype_of, pick
from hearts_env.engine.translation import WIDEST

# Choosing among this many separate values is faster than indexing an array.
FEW = 16


class Vector(ABC):
    """Entries read as int64 or float64. An index outside the vector means its last entry."""

    contents: list[Value]  # of a whole vector: what branches and loops must follow

    def __init__(self, size: int, dtype: DTypeLike) -> None:
        self.size, self.dtype, self.appended = int(size), np.dtype(dtype), 0

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Value) -> Value:
        return cast(self.read(inside(index, self.size)), WIDEST[self.dtype.kind])

    def __setitem__(self, index: Value, value: Value) -> None:
        self.write(inside(index, self.size), cast(value, self.dtype))

    @abstractmethod
    def read(self, place: Value) -> Value: ...

    @abstractmethod
    def write(self, place: Value, value: Value) -> None: ...

    @property
    @abstractmethod
    def array(self) -> Value:
        """All the entries as one value."""

    @abstractmethod
    def write_array(self, start: int, size: int, array: Value) -> None: ...


def inside(index: Value, size: int) -> Value:
    return pick((index < 0) | (index >= size), size - 1, index)


def vector_of(array: Value, size: int) -> Vector:
    """A vector that starts with the entries of an array."""
    if size > FEW:
        return Long(array, size)
    return Short([item(array, place) for place in range(size)])


def item(array: Value, place: Any) -> Value:
    """An entry or a slice, at a place that is the same at every table."""
    return Node(array.dtype, itemgetter(place), array) if isinstance(array, Node) else array[place]


def stacked(values: Sequence[Value]) -> Value:
    if not any(isinstance(each, Node) for each in values):
        return np.array(values)
    return Node(dtype_of(values[0]), arithmetic.stacked, *values)


def _joined(arrays: Sequence[Value]) -> Value:
    return Node(arrays[0].dtype, arithmetic.joined, *arrays)


class Short(Vector):
    """Each entry is a value of its own."""

    def __init__(self, values: Sequence[Value]) -> None:
        super().__init__(len(values), dtype_of(values[0]))
        self.contents = list(values)
        this_recording.get().writables.append(self)

    def read(self, place: Value) -> Value:
        if not isinstance(place, Node):
            return self.contents[place]
        found = self.contents[-1]
        for own, value in enumerate(self.contents[:-1]):
            found = pick(place == own, value, found)
        return found

    def write(self, place: Value, value: Value) -> None:
        self.contents = [pick(place == own, value, old) for own, old in enumerate(self.contents)]

    @property
    def array(self) -> Value:
        return stacked(self.contents)

    def write_array(self, start: int, size: int, array: Value) -> None:
        for place in range(size):
            self.write(start + place, item(array, place))


class Long(Vector):
    """One array. Writes to known places wait beside it, and are made together when it is needed."""

    def __init__(self, array: Value, size: int, writable: bool = True) -> None:
        super().__init__(size, array.dtype)
        self._array, self._waiting = array, dict[int, Value]()
        if writable:
            this_recording.get().writables.append(self)

    def read(self, place: Value) -> Value:
        if isinstance(place, Node):
            return Node(self.dtype, arithmetic.entry, self.array, place)
        return self._waiting[place] if place in self._waiting else item(self._array, int(place))

    def write(self, place: Value, value: Value) -> None:
        if isinstance(place, Node):
            here = cast(place, np.int16) == np.arange(self.size, dtype=np.int16)
            self._array = pick(here, value, self.array)
        else:
            self._waiting[int(place)] = value

    @property
    def array(self) -> Value:
        if self._waiting:
            self._array, self._waiting = _joined(list(self._stretches())), {}
        return self._array

    def write_array(self, start: int, size: int, array: Value) -> None:
        before, after = (item(self.array, s) for s in (slice(start), slice(start + size, None)))
        self._array = _joined([before, array, after])

    @property
    def contents(self) -> list[Value]:
        return [self.array]

    @contents.setter
    def contents(self, values: list[Value]) -> None:
        (self._array,), self._waiting = values, {}

    def _stretches(self) -> Iterator[Value]:
        for written, group in groupby(range(self.size), self._waiting.__contains__):
            places = list(group)
            if written:
                yield stacked([self._waiting[place] for place in places])
            else:
                yield item(self._array, slice(places[0], places[-1] + 1))


class Part(Vector):
    def __init__(self, whole: Vector, start: int, size: int) -> None:
        self._whole, self._start = whole, min(max(int(start), 0), len(whole) - 1)
        super().__init__(min(max(int(size), 1), len(whole) - self._start), whole.dtype)

    def read(self, place: Value) -> Value:
        return self._whole.read(self._start + place)

    def write(self, place: Value, value: Value) -> None:
        self._whole.write(self._start + place, value)

    @property
    def array(self) -> Value:
        return item(self._whole.array, slice(self._start, self._start + self.size))

    def write_array(self, start: int, size: int, array: Value) -> None:
        self._whole.write_array(self._start + start, size, array)


def constant(array: NDArray[Any]) -> Vector:
    return Long(array.reshape(-1), array.size, writable=False)


class GlobalArray:
    """An index counts from the end if it is negative. One outside means the last entry."""

    def __init__(self, flat: Vector, shape: tuple[Any, ...], start: Value = 0) -> None:
        self._flat, self._start, self.shape = flat, start, tuple(map(np.int64, shape))

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return reduce(GlobalArray.__getitem__, index, self)
        entry = inside(pick(index < 0, index + len(self), index), len(self))
        place = self._start * len(self) + entry
        if len(self.shape) == 1:
            return self._flat.read(place)
        return GlobalArray(self._flat, self.shape[1:], place)


def add_layer(
    target: Vector, inputs: Vector, weights: Vector, biases: Vector, floor: Value
) -> None:
    width = min(len(target), len(biases))
    size = min(len(inputs), len(weights) // width)
    matrix = weights.array[: size * width].reshape(size, width)
    arrays = (target.array, inputs.array, biases.array, cast(floor, np.float32))
    target.write_array(0, width, Node(np.float32, partial(_layer, matrix), *arrays))


def _layer(matrix: NDArray[np.float32], old: Any, inputs: Any, biases: Any, floor: Any) -> Any:
    size, width = matrix.shape
    # Accelerators multiply in fewer bits unless they are told not to.
    sums = jnp.dot(inputs[:size].astype(np.float32), matrix, precision="highest")
    return old[:width] + jnp.maximum(sums + biases[:width], floor)
