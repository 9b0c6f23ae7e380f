"""Compiling functions of the dialect.

Numba is given copies, in which each primitive is replaced by its twin. Each copy is named by a
digest of all the code and data that it can reach, and machine code is cached under that name.
"""

import hashlib
import logging
import sys
import threading
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from hearts_env.engine import translation, vectors
from hearts_env.engine.backends.numba.cache import cache_for
from hearts_env.engine.backends.numba.pipeline import inlined_only
from hearts_env.engine.backends.numba.primitives import TWINS
from hearts_env.engine.rules.sight import FACTS, FACTS_BY_SEAT
from hearts_env.engine.state import FIELDS
from hearts_env.support.clock import off_the_clock
from hearts_env.support.digests import Digest, exact_digest, is_library

# The dialect allocates nothing, so it needs no reference counts.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

_SECONDS_BEFORE_EXPLAINING = 3
_NOT_THE_DIALECT = {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}

log = logging.getLogger(__name__)

_registered: dict[str, FunctionType] = {}
_loaded: dict[str, Any] = {}


def compile_kernel(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any]:
    """A function that Python can call with arguments like these, and that releases the GIL."""
    signature = tuple(map(numba.typeof, arguments))
    options = OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
    compiled = _compiled(
        kernel, signature, None, lambda copy: numba.njit(**options)(copy), signature
    )
    compiled.disable_compile()
    return compiled


def compile_entry(entry: Any, signature: Any, program: Any = None) -> Any:
    """A function that kernels can call by its `address`. `program` is its global `function`."""
    types = (signature.args, signature.return_type)
    return _compiled(entry, signature, program, lambda copy: CFunc(copy, types, {}, dict(OPTIONS)))


def translated(function: Any) -> Any:
    """What compiled code calls in place of one of the engine's functions."""
    return _ForNumba(in_program=False).translated(function)


def digest(value: Any) -> Digest:
    return exact_digest(value, stops_at=_is_outside_the_dialect, stand_in=_stand_in)


class _ForNumba(translation.Translator):
    def __init__(self, in_program: bool) -> None:
        super().__init__(TWINS)
        self._in_program = in_program

    def _twin(self, twin: Any) -> Any:
        return translated(twin)

    def _function(self, function: FunctionType) -> Any:
        key = _key((function, self._in_program))
        if key not in _registered:
            copy = self._copies[function] = _named_copy(self, function, key)
            self.fill(copy, function)
            register_jitable(**OPTIONS, **inlined_only(self._in_program))(copy)
            _registered[key] = copy
        return self._copies.setdefault(function, _registered[key])


def _compiled(
    function: Any, signature: Any, program: Any, make: Callable[[Any], Any], *arguments: Any
) -> Any:
    key = _key((_backend(), function, program, str(signature)))
    if key in _loaded:
        return _loaded[key]
    explain = threading.Timer(_SECONDS_BEFORE_EXPLAINING, _explain_the_wait)
    explain.start()
    try:
        with off_the_clock():
            engine = _ForNumba(in_program=False)
            compiled = make(copy := _named_copy(engine, function, key))
            on_disk = None if key.startswith("unhashed") else cache_for(copy)
            compiled._cache = on_disk or compiled._cache
            if not (on_disk and on_disk.found):
                engine.fill(copy, function)
                if program is not None:
                    copy.__globals__["function"] = _ForNumba(in_program=True).translated(program)
            compiled.compile(*arguments)
    finally:
        explain.cancel()
    return _loaded.setdefault(key, compiled)


def _named_copy(translator: _ForNumba, function: FunctionType, key: str) -> FunctionType:
    copy = translator.empty_copy(function)
    copy.__qualname__ += f"_{key}"
    return copy


def _key(value: Any) -> str:
    """What cannot be hashed gets a key that is never used again."""
    found = digest(value)
    return f"unhashed_{uuid.uuid4().hex}" if found.unhashed else found.text


def _is_outside_the_dialect(module: str) -> bool:
    return module.partition(".")[0] in _NOT_THE_DIALECT and is_library(module)


def _stand_in(value: Any) -> Any:
    """An intrinsic counts by its name, since `_backend` covers its source."""
    if isinstance(value, FunctionType) and value in TWINS:
        twin = TWINS[value]
        return twin if isinstance(twin, FunctionType) else f"the twin of {value.__name__}"
    if type(value).__name__ == "_Intrinsic":
        return repr(value)
    return value


@cache
def _backend() -> str:
    """A digest of what reaches the machine code by way of types, intrinsics and the compiler."""
    files = [*sorted(Path(__file__).parent.glob("*.py")), Path(translation.__file__)]
    sources = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    state = (FIELDS, FACTS, FACTS_BY_SEAT, vectors.MAX_ENTRIES)
    versions = (sys.version, np.__version__, numba.__version__, llvmlite.__version__)
    # Machines of a cluster may share a home folder, and not their instructions.
    processor = cpu_target.target_context.codegen().magic_tuple()
    switches = (int(numba.config.OPT), numba.config.BOUNDSCHECK)
    return _key((sources, state, versions, processor, switches))


@cache
def _explain_the_wait() -> None:
    log.warning("Compiling for these rules and players. It is done once, and then cached.")
