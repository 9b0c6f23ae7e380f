"""What a program uses on NumPy where Python's or NumPy's own meaning is not the dialect's."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env import cards
from hearts_env.engine import dialect, vectors
from hearts_env.engine.state import Int
from hearts_env.engine.translation import Translator
from hearts_env.support.seeds import scramble


class GlobalArray:
    """An index counts from the end if it is negative. One outside means the last entry."""

    def __init__(self, flat: NDArray[Any], shape: tuple[Int, ...], start: Int = 0) -> None:
        self._flat, self._start, self._length = flat, start, int(shape[0])
        self.shape = tuple(map(np.int64, shape))

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return iter(self._flat) if self._is_plain else map(self.__getitem__, range(self._length))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            return reduce(GlobalArray.__getitem__, index, self)
        index = np.asarray(np.where(index < 0, index + self._length, index), np.int64)
        entry = np.minimum(index.view(np.uint64), self._length - 1).view(np.int64)
        place = self._start * self._length + entry
        if len(self.shape) == 1:
            return self._flat.take(place)
        return GlobalArray(self._flat, self.shape[1:], place)

    @property
    def _is_plain(self) -> bool:
        return len(self.shape) == 1 and self._length == len(self._flat)


def _count(mask: Int) -> Int:
    return np.bitwise_count(np.asarray(mask).view(np.uint64)).astype(np.int64)


def _highest(mask: Int) -> Int:
    # Without the bit below the highest, the conversion to a float cannot round up.
    word = np.asarray(mask).view(np.uint64)
    return np.frexp(word & ~(word >> 1))[1].astype(np.int64) - 1


def _bit(card: Int) -> Int:
    return np.left_shift(1, card)


def _pick(condition: Any, if_true: Any, if_false: Any) -> Any:
    picked = np.where(condition, if_true, if_false)
    return picked if picked.ndim else picked[()]


_AS_THEY_ARE = (
    cards.lowest, dialect.anywhere, dialect.as_number, scramble,
    vectors.add_layer, vectors.append, vectors.each, vectors.part, vectors.vector,
)  # fmt: skip
TWINS: dict[Any, Any] = {each: each for each in _AS_THEY_ARE} | {
    range: lambda *limits: map(np.int64, range(*limits)),
    len: lambda sized: np.int64(len(sized)),
    cards.bit: _bit,
    cards.count: _count,
    cards.highest: _highest,
    dialect.pick: _pick,
}


class ForNumpy(Translator):
    """No number is Python's own, which would raise on division by 0, grow past 64
    bits, and give comparisons that `~` does not negate.
    """

    def __init__(self) -> None:
        super().__init__(TWINS)

    def _number(self, number: float) -> Any:
        return np.array(number)[()]

    def _array(self, array: NDArray[Any]) -> GlobalArray:
        return GlobalArray(array.reshape(-1), array.shape)
