"""Copies of a function of the dialect, and of all that it reaches, with the globals replaced.

Each back end runs a copy, in which the primitives are its own twins. So the globals are read at
one moment and in one way, whichever back end it is.
"""

import dis
from collections.abc import Callable, Mapping
from enum import Enum
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.dialect import as_number
from hearts_env.support.digests import attributes_read, globals_read

WIDEST = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}

_SYNONYMS: dict[Any, Any] = {int: as_number, float: np.float64}
# The arguments of BINARY_OP: 13 operators, and then the same 13 in place.
_BINARY_OP, _OPERATORS = dis.opmap["BINARY_OP"], 13


class Translator:
    """`twins` replace functions. A subclass may also replace numbers, arrays and other values."""

    def __init__(self, twins: Mapping[Any, Any]) -> None:
        self._twins = twins
        self._copies: dict[Any, Any] = {}

    def translated(self, value: Any, reader: FunctionType | None = None) -> Any:
        """Of a module, only the attributes that `reader` names are kept."""
        if _is_routine(value):
            value = _SYNONYMS.get(value, value)
            if value in self._twins:
                return self._twin(self._twins[value])
        if (function := dialect_function(value)) is not None:
            return self._copies.get(function) or self._function(function)
        if isinstance(value, ModuleType) and reader:
            return self._copies.get((value, reader)) or self._module(value, reader)
        if (array := _as_array(value)) is not None:
            return self._array(array) if array.ndim else self._number(array.item())
        if isinstance(value, tuple):
            items = [self.translated(each) for each in value]
            return value._make(items) if hasattr(value, "_make") else tuple(items)
        if isinstance(value, np.floating | Enum | str | None):
            return value
        if isinstance(value, int | float):
            return self._number(value)
        return self._other(value)

    def _function(self, function: FunctionType) -> Any:
        copy = self.empty_copy(function)
        self._copies[function] = finished = self._finished(function, copy)
        self.fill(copy, function)
        return finished

    def fill(self, copy: FunctionType, function: FunctionType) -> None:
        for name, value in globals_read(function).items():
            copy.__globals__[name] = self.translated(value, function)
        for cell, own in zip(copy.__closure__ or (), function.__closure__ or (), strict=True):
            cell.cell_contents = self.translated(own.cell_contents, function)
        copy.__defaults__ = tuple(map(self.translated, function.__defaults__ or ())) or None
        keywords = (function.__kwdefaults__ or {}).items()
        copy.__kwdefaults__ = {name: self.translated(value) for name, value in keywords} or None

    def empty_copy(self, function: FunctionType) -> FunctionType:
        # Numba's cache imports the module of each function, and a user's may not be importable.
        cells = tuple(CellType() for _ in function.__closure__ or ())
        code = _without_updates_in_place(function.__code__)
        code = code.replace(co_consts=self._literal(code.co_consts))
        return FunctionType(code, {"__name__": __name__}, closure=cells or None)

    def _literal(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self._literal, value))
        return self._number(value) if isinstance(value, int | float) else value

    def _module(self, module: ModuleType, reader: FunctionType) -> ModuleType:
        copy = self._copies[module, reader] = ModuleType(module.__name__)
        for name, value in attributes_read(reader, module).items():
            setattr(copy, name, self.translated(value, reader))
        return copy

    def _twin(self, twin: Any) -> Any:
        return twin

    def _finished(self, function: FunctionType, copy: FunctionType) -> Callable[..., Any]:
        """What to call in place of `function`. The copy's globals are filled in afterwards."""
        return copy

    def _number(self, number: float) -> Any:
        return number

    def _array(self, array: NDArray[Any]) -> Any:
        return array

    def _other(self, value: Any) -> Any:
        return value


def dialect_function(value: Any) -> FunctionType | None:
    """The plain function that a value stands for. One under `numba.njit` is no different."""
    if type(value).__name__ == "CPUDispatcher":
        value = value.py_func
    is_plain = isinstance(value, FunctionType) and not str(value.__module__).startswith("numpy")
    return value if is_plain else None


def _without_updates_in_place(code: CodeType) -> CodeType:
    """`x += 1` becomes `x = x + 1`. NumPy would change every alias, and keep the shape and type."""
    steps = bytearray(code.co_code)
    for place in range(0, len(steps), 2):
        if steps[place] == _BINARY_OP and _OPERATORS <= steps[place + 1] < 2 * _OPERATORS:
            steps[place + 1] -= _OPERATORS
    return code.replace(co_code=bytes(steps))


def _is_routine(value: Any) -> bool:
    kinds = (FunctionType, BuiltinFunctionType, type, np.ufunc, type(np.round))
    return isinstance(value, kinds)


def _as_array(value: Any) -> NDArray[Any] | None:
    """A wide copy of an array, of one of NumPy's numbers, or of a list or tuple of like numbers."""
    if type(value) in (list, tuple):
        kinds = {np.dtype(type(each)).kind for each in value}
        value = np.array(value) if len(kinds) == 1 and kinds <= WIDEST.keys() else None
    elif isinstance(value, np.bool_ | np.integer):
        value = np.array(value)
    if isinstance(value, np.ndarray) and value.size and value.dtype.kind in WIDEST:
        return np.array(value, WIDEST[value.dtype.kind], order="C")
    return None
