"""The third argument of a function of the dialect: numbers and arrays that are not compiled in."""

from collections.abc import Mapping
from operator import is_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.translation import WIDEST
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError

NUMBERS = tuple(map(np.dtype, ("i1", "i2", "i4", "i8", "f4", "f8")))


class Constants:
    """Arrays are read where they lie if their type and layout allow, so edits to them show.

    With `frozen` they are copied instead. `packed` is for the back end to fill in.
    """

    def __init__(self, given: Mapping[str, Any], frozen: bool = False) -> None:
        self.given, self.frozen = dict(given), frozen
        self.arrays = {name: _as_array(name, value) for name, value in given.items()}
        if frozen:
            self.arrays = {name: array.copy() for name, array in self.arrays.items()}
        self.kinds = repr([(n, a.dtype.char, a.ndim > 0) for n, a in self.arrays.items()])
        self.packed: Any = None
        self._copied = [
            name
            for name, value in given.items()
            if self.arrays[name] is not value and not isinstance(value, int | float | np.generic)
        ]

    def stand_for(self, given: Mapping[str, Any]) -> bool:
        """Whether making them anew from `given` would change nothing."""
        own = self.given
        if given is not own:
            if given.keys() != own.keys():
                return False
            same = all(map(is_, map(given.get, own), own.values()))
            if not (same or all(_is_same(given[name], own[name]) for name in own)):
                return False
        return not self._copied or all(
            _as_array(name, given[name]).tobytes() == self.arrays[name].tobytes()
            for name in self._copied
        )


def _is_same(new: Any, old: Any) -> bool:
    return new is old or (type(new) is type(old) and isinstance(new, int | float) and new == old)


def _as_array(name: str, value: object) -> NDArray[Any]:
    array = np.asarray(value)
    if not name.isidentifier() or array.dtype.kind not in WIDEST or not array.size:
        raise HeartsError(f"The constant {name} must be a number or numbers, not {brief(value)}.")
    if not array.ndim:
        return array.astype(WIDEST[array.dtype.kind])
    dtype = array.dtype if array.dtype in NUMBERS else np.result_type(array, np.int32)
    return np.ascontiguousarray(array, dtype)
