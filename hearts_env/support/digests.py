"""Digests of all that some code reaches, to tell whether it is still the same code.

A digest follows bytecode, defaults, closures, the globals that are read, base classes and
attributes. It is equal across processes of one Python version. Paths, the names of the user's
modules, line numbers, comments and docstrings do not count. Libraries count by name alone, and so
does a module that is imported inside a function.
"""

import builtins
import dataclasses
import dis
import hashlib
import sys
import sysconfig
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, EnumType
from functools import cache, cached_property, lru_cache, partial, partialmethod
from inspect import getattr_static, isroutine
from itertools import pairwise
from numbers import Number
from pathlib import Path
from types import (
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

MAX_DEPTH = 120

_OUR_PACKAGES = ("hearts_env", "hearts_agents", "hearts_arena", "hearts_training", "hearts_app")
_LITERALS = (type(None), type(...), bool, int, float, complex, str, bytes, range)
_METHODS = (FunctionType, staticmethod, classmethod, property, cached_property, partialmethod)
_LOCATION_ATTRIBUTES = ("__name__", "__file__", "__doc__", "__firstlineno__")

# Objects that are no more than these attributes.
_PARTS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
    partialmethod: ("func", "args", "keywords"),
    slice: ("start", "stop", "step"),
    MemberDescriptorType: ("__name__",),
}


class Digest(NamedTuple):
    text: str
    unhashed: tuple[str, ...]
    """The types of the objects that could not be read, and so count by their type alone."""


def code_digest(value: object) -> str:
    """A digest of code and its plain settings, which stays the same while the code runs and learns.

    Numbers, strings, tuples, dicts and enums count, and so do the attributes of dataclasses, torch
    modules and the user's own objects. Lists, sets, arrays, tensors and all else count by type.
    """
    return _SettingsWalk(is_library).digest(value)


def exact_digest(
    value: object,
    *,
    stops_at: Callable[[str], bool] | None = None,
    stand_in: Callable[[Any], Any] = lambda value: value,
) -> Digest:
    """A digest of code and all of its data. An object counts as it would be pickled.

    `stops_at` is given a module's name, and says whether its code counts by name alone. It is
    `is_library` by default. `stand_in` may give something to be read in place of a value.
    """
    walk = _ExactWalk(stops_at or is_library, stand_in)
    return Digest(walk.digest(value), tuple(sorted(walk.unhashed)))


def is_ours(module: str) -> bool:
    """Whether a module is part of hearts-env."""
    return module.partition(".")[0] in _OUR_PACKAGES


def is_library(module: str) -> bool:
    """Whether a module is part of Python, of an installed package or of hearts-env."""
    package = module.partition(".")[0]
    if is_ours(package) or package in sys.builtin_module_names:
        return True
    files = [getattr(sys.modules.get(name), "__file__", None) for name in (package, module)]
    return package != "__main__" and any(_is_installed(file) for file in files if file)


def globals_read(function: FunctionType) -> dict[str, Any]:
    """The globals and built-ins that a function, or any function nested in it, reads."""
    names, scopes = _read(function.__code__).globals, (vars(builtins), function.__globals__)
    return {name: scope[name] for scope in scopes for name in names if name in scope}


def attributes_read(function: FunctionType, module: ModuleType) -> dict[str, Any]:
    """The attributes of a module that a function may be reading."""
    scope = vars(module)
    return {name: scope[name] for name in _read(function.__code__).attributes if name in scope}


class _Walk:
    """Reads code. What is left, `_data`, is read in two ways."""

    def __init__(self, stops_at: Callable[[str], bool]) -> None:
        self.unhashed: set[str] = set()
        self._stops_at, self._depth = stops_at, 0
        # Each value is kept beside its digest, so that no other can take its id.
        self._seen: dict[int, tuple[object, str]] = {}

    def digest(self, value: Any) -> str:
        if id(value) in self._seen:
            return self._seen[id(value)][1]
        self._seen[id(value)] = value, f"a cycle back to depth {self._depth}"
        self._depth += 1
        try:
            parts = self._parts(value) if self._depth <= MAX_DEPTH else self._unread(value)
        except Exception:  # Reading an object runs its own code, which may raise anything.
            parts = self._unread(value)
        self._depth -= 1
        self._seen[id(value)] = value, _hashed(repr(parts).encode())
        return self._seen[id(value)][1]

    def _each(self, values: Iterable[Any]) -> list[str]:
        return list(map(self.digest, values))

    def _named(self, values: dict[str, Any]) -> list[tuple[str, str]]:
        return [(name, self.digest(values[name])) for name in sorted(values)]

    def _parts(self, value: Any) -> Any:
        kind = type(value)
        if kind in _LITERALS:
            return kind.__name__, hex(value) if kind is int else value
        if kind is FunctionType:
            return self._function(value)
        if kind is CodeType:
            return _read(value).digest, self._each(_read(value).constants)
        if kind in _PARTS:
            return kind.__name__, self._each(getattr(value, name) for name in _PARTS[kind])
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, ModuleType):
            return "module", value.__name__ if self._stops_at(value.__name__) else ""
        if isinstance(value, Enum):
            return self.digest(kind), value.name, self.digest(value.value)
        if isinstance(value, tuple):
            return self.digest(kind), self._each(value)
        if isinstance(value, frozenset):
            return self.digest(kind), sorted(self._each(value))
        if (wrapped := _wrapped_by(value)) is not None:
            return self.digest(kind), self.digest(wrapped)
        if _is_native_function(value):
            owner = getattr(value, "__self__", None)
            return "native", value.__name__, self.digest(owner)
        return self.digest(kind), self._data(value)

    def _function(self, function: FunctionType) -> Any:
        code, module = function.__code__, str(function.__globals__.get("__name__"))
        closure = _closure(function)
        if self._stops_at(module):
            # A library's decorator or factory may be holding the user's code and settings.
            wrapped = _wrapped_by(function)
            held = self._named(closure) if wrapped is None else self.digest(wrapped)
            return module, code.co_qualname, held
        reached = globals_read(function) | closure
        modules = [each for each in reached.items() if isinstance(each[1], ModuleType)]
        for path, each in modules:
            for name, value in self._within(function, each).items():
                reached[f"{path}.{name}"] = value
                if isinstance(value, ModuleType) and all(value is not m for _, m in modules):
                    modules.append((f"{path}.{name}", value))
        defaults = (function.__defaults__, function.__kwdefaults__)
        return self.digest(code), self._each(defaults), self._named(reached)

    def _within(self, function: FunctionType, module: ModuleType) -> dict[str, Any]:
        return {} if self._stops_at(module.__name__) else attributes_read(function, module)

    def _class(self, kind: type) -> Any:
        if self._stops_at(kind.__module__):
            return kind.__module__, kind.__qualname__
        # Python, enum and abc keep their own books in attributes with underscores at both ends.
        members = {
            name: value
            for name, value in vars(kind).items()
            if isinstance(value, _METHODS)
            or not (name[0] == name[-1] == "_" or name == "_abc_impl")
        }
        members.pop("__annotate_func__", None)
        if isinstance(kind, EnumType):
            enum: Any = kind
            members |= {name: member.value for name, member in enum.__members__.items()}
        return kind.__name__, self._each(kind.__bases__), self._named(members)

    def _unread(self, value: Any) -> Any:
        self.unhashed.add(type(value).__qualname__)
        return "unread", type(value).__qualname__

    def _data(self, value: Any) -> Any:
        raise NotImplementedError


class _SettingsWalk(_Walk):
    def _data(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, Number | str | np.generic | np.dtype):
            return str(value)
        if isinstance(value, dict | MappingProxyType):
            return sorted(self._each(value.items()))
        if _derives_from(kind, "torch.dtype"):
            return str(value)
        if _derives_from(kind, "torch.nn.modules.module.Module"):
            return self._named(_torch_settings(value))
        if dataclasses.is_dataclass(value):
            fields = dataclasses.fields(value)
            return self._named({each.name: getattr(value, each.name, None) for each in fields})
        if kind is SimpleNamespace or not self._stops_at(kind.__module__):
            return self._named(_attributes(value))
        return None


class _ExactWalk(_Walk):
    def __init__(self, stops_at: Callable[[str], bool], stand_in: Callable[[Any], Any]) -> None:
        super().__init__(stops_at)
        self._stand_in = stand_in

    def _parts(self, value: Any) -> Any:
        return super()._parts(self._stand_in(value))

    def _data(self, value: Any) -> Any:
        kind = type(value)
        if kind is list:
            return self._each(value)
        if kind in (dict, MappingProxyType):
            return self._each(value.items())
        if isinstance(value, set):
            return sorted(self._each(value))
        if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            return str(value.dtype), value.shape, _hashed(value.tobytes())
        if _derives_from(kind, "torch.Tensor"):
            # A tensor's pickle holds its address.
            return str(value.dtype), self.digest(value.detach().cpu().double().numpy())
        pickled = value.__reduce_ex__(4)
        if isinstance(pickled, str):
            return pickled
        return self._each(list(each) if isinstance(each, Iterator) else each for each in pickled)


class _Code(NamedTuple):
    digest: str
    constants: tuple[Any, ...]
    globals: tuple[str, ...]
    attributes: tuple[str, ...]


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> _Code:
    """What a code object does, without what depends on its layout or its docstring."""
    bytecode: Any = dis.Bytecode(code)
    steps = [each for each in bytecode if each.opname not in ("NOP", "EXTENDED_ARG")]
    steps = [
        step
        for step, following in pairwise([*steps, steps[-1]])
        if not (_stores_a_location(step) or _stores_a_location(following))
    ]
    offsets = [step.offset for step in steps]

    def argument(step: dis.Instruction) -> Any:
        if step.opcode in dis.hasjrel:
            return bisect_left(offsets, step.argval)
        return None if step.opcode in dis.hasconst else (step.argval, step.argrepr)

    handlers = [
        [bisect_left(offsets, offset) for offset in (each.start, each.end, each.target)]
        for each in bytecode.exception_entries
    ]
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    outline = [(step.opname, argument(step)) for step in steps], handlers, parameters
    constants = tuple(code.co_consts[step.arg] for step in steps if step.opcode in dis.hasconst)
    nested = [_read(each) for each in constants if isinstance(each, CodeType)]
    loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    attributes = {step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")}
    return _Code(
        _hashed(repr(outline).encode()),
        constants,
        _ordered(loaded.union(*(each.globals for each in nested))),
        _ordered(attributes.union(*(each.attributes for each in nested))),
    )


def _stores_a_location(step: dis.Instruction) -> bool:
    return step.opname == "STORE_NAME" and step.argval in _LOCATION_ATTRIBUTES


def _ordered(names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(names.difference(_LOCATION_ATTRIBUTES)))


def _closure(function: FunctionType) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            held[name] = cell.cell_contents
        except ValueError:  # The variable has no value yet.
            continue
    return held


def _wrapped_by(value: Any) -> Any:
    """The function inside a library's decorator, such as `functools.cache` or `numba.njit`."""
    if callable(value) and is_library(type(value).__module__):
        return getattr_static(value, "__wrapped__", None)
    return None


def _is_native_function(value: Any) -> bool:
    return isinstance(value, np.ufunc) or (isroutine(value) and hasattr(value, "__name__"))


def _attributes(value: Any) -> dict[str, Any]:
    """Those in an object's `__dict__` and in its slots, less the cached properties."""
    state: Any = object.__getstate__(value)
    own, slots = state if isinstance(state, tuple) else (state, {})
    return {
        name: each
        for name, each in ((own or {}) | slots).items()
        if not isinstance(getattr_static(type(value), name, None), cached_property)
    }


def _torch_settings(module: Any) -> dict[str, Any]:
    """Torch's own attributes hold hooks and modes, which come and go. Its submodules count."""
    torchs_own = set(vars(sys.modules["torch.nn"].Module())) | {"_compiled_call_impl"}
    own = {name: each for name, each in _attributes(module).items() if name not in torchs_own}
    return own | dict(module.named_children())


def _derives_from(kind: type, name: str) -> bool:
    return any(f"{base.__module__}.{base.__qualname__}" == name for base in kind.__mro__)


@cache
def _is_installed(file: str) -> bool:
    path = Path(file)
    in_python = path.is_relative_to(sysconfig.get_path("stdlib"))
    return in_python or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
