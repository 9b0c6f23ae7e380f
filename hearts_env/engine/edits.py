"""Noticing, in a microsecond or so, that something which a function reaches has been changed."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter, is_, itemgetter
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from hearts_env.engine.translation import dialect_function
from hearts_env.support.digests import attributes_read, globals_read, is_ours

_DEFINITION = attrgetter("__code__", "__defaults__", "__kwdefaults__")


class Watch:
    """Remembers the globals, closures and definitions that a function reaches now."""

    def __init__(self, function: Any) -> None:
        self.reaches_users_code = False
        self._names: dict[int, tuple[dict[str, Any], set[str]]] = {}
        self._readers: list[Callable[[], Any]] = []
        self._arrays: list[tuple[Any, bytes]] = []
        self._seen: set[Any] = set()
        self._follow(function, function)
        for scope, names in self._names.values():
            # With a single name, an itemgetter would not give a tuple.
            self._readers += [partial(itemgetter(*names, min(names)), scope)] if names else []
        self._values = self._read()

    def sees_an_edit(self) -> bool:
        try:
            values = self._read()
        except KeyError:
            return True
        if len(values) != len(self._values) or not all(map(is_, values, self._values)):
            return True
        return any(array.tobytes() != content for array, content in self._arrays)

    def _read(self) -> list[Any]:
        values: list[Any] = []
        for read in self._readers:
            values += read()
        return values

    def _follow(self, value: Any, reader: FunctionType) -> None:
        if (function := dialect_function(value)) is not None:
            if function not in self._seen:
                self._seen.add(function)
                self._follow_function(function)
        elif isinstance(value, ModuleType):
            if value is not np and (value, reader) not in self._seen:
                self._seen.add((value, reader))
                self._follow_names(vars(value), attributes_read(reader, value), reader)
        elif isinstance(value, np.ndarray):
            self._arrays.append((value, value.tobytes()))
        elif isinstance(value, list):
            self._readers.append(value.copy)
        elif isinstance(value, tuple):
            for each in value:
                self._follow(each, reader)

    def _follow_function(self, function: FunctionType) -> None:
        self._follow_names(function.__globals__, globals_read(function), function)
        cells, keywords = function.__closure__ or (), function.__kwdefaults__ or {}
        if not is_ours(str(function.__globals__.get("__name__"))):
            # A notebook's autoreload puts new code into the old function.
            self.reaches_users_code = True
            self._readers.append(partial(_DEFINITION, function))
            self._readers.append(lambda: [cell.cell_contents for cell in cells])
        held = [cell.cell_contents for cell in cells]
        self._follow((*held, function.__defaults__, *keywords.values()), function)

    def _follow_names(
        self, scope: dict[str, Any], read: dict[str, Any], reader: FunctionType
    ) -> None:
        self._names.setdefault(id(scope), (scope, set()))[1].update(read.keys() & scope.keys())
        self._follow(tuple(read.values()), reader)
