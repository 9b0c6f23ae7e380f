"""Calling a function with stand-ins, and saying where it leaves the dialect."""

import traceback
from collections.abc import Callable, Mapping
from enum import EnumType
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env import cards
from hearts_env.engine.checker.bytecode import flow_of
from hearts_env.engine.checker.paths import Paths, Refusal, this_path
from hearts_env.engine.checker.primitives import TWINS, BySeat, Call
from hearts_env.engine.checker.values import (
    CONDITION,
    TYPES,
    WHOLE,
    Entries,
    Fields,
    Foreign,
    GlobalArray,
    Number,
    number,
)
from hearts_env.engine.rules.sight import CONDITIONS, FACTS, FACTS_BY_SEAT
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import ALL, FIELDS
from hearts_env.engine.translation import Translator, dialect_function
from hearts_env.game.rules import Rules
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError

_ENGINE = Path(__file__).parents[1]


def check(
    function: Any, on_view: bool, out: np.dtype[Any], constants: Mapping[str, NDArray[Any]]
) -> None:
    """Raise `HeartsError`, naming the line, unless `function(source, out, constants)` keeps to
    the dialect.
    """
    if (plain := dialect_function(function)) is None:
        raise HeartsError(f"A compiled function must be a plain function, not {brief(function)}.")
    copy, failures = _ForStandIns().translated(plain), list[Exception | None]()
    for path in Paths():
        token = this_path.set(path)
        try:
            source = _view() if on_view else Entries(np.int64, True, False)
            with np.errstate(all="ignore"):
                copy(source, Entries(out, True, True), Fields("the constants", _fields(constants)))
            failures.append(None)
        except UnboundLocalError as error:
            # Two branches on one option went different ways, which no real call does.
            failures.append(error)
        except Exception as error:
            raise explained(plain, error) from None
        finally:
            this_path.reset(token)
    if failures[0] and all(failures):
        raise explained(plain, failures[0])


class _ForStandIns(Translator):
    def __init__(self) -> None:
        super().__init__(TWINS)
        self._running: set[FunctionType] = set()

    def _finished(self, function: FunctionType, copy: FunctionType) -> Callable[..., Any]:
        code = function.__code__

        def call(*arguments: Any, **keywords: Any) -> Any:
            calls = this_path.get().calls
            if copy in self._running:
                raise Refusal("A function cannot call itself.")
            self._running.add(copy)
            calls.append(Call(flow_of(code, code.co_filename)))
            try:
                result = copy(*arguments, **keywords)
            finally:
                self._running.remove(copy)
            for vector in calls.pop().made.values():
                vector.why_gone = (
                    f"This vector was made in {code.co_name}(), and is gone once that returns. "
                    "Make it here, and pass it down."
                )
            return result

        return call

    def _number(self, literal: float) -> Any:
        return literal if isinstance(literal, int) and abs(literal) >= 2**63 else number(literal)

    def _array(self, array: NDArray[Any]) -> GlobalArray:
        return GlobalArray(array)

    def _other(self, value: Any) -> Any:
        is_named_tuple = isinstance(value, type) and hasattr(value, "_fields")
        return value if is_named_tuple or isinstance(value, EnumType) else Foreign(value)


def _view() -> Fields:
    public = {name: field for name, field in FIELDS.items() if field.seen_by == ALL}
    facts: dict[str, Any] = {
        name: Entries(field.dtype, True, False) if field.each else Number(WHOLE, True)
        for name, field in public.items()
    }
    facts |= {name: Number(CONDITION if name in CONDITIONS else WHOLE, True) for name in FACTS}
    facts |= {name: BySeat() for name in FACTS_BY_SEAT}
    return Fields("a seat's view", facts | {"rules": Fields("the rules", _fields(_rules()))})


@cache
def _rules() -> dict[str, NDArray[Any]]:
    spec = Spec(Rules(), "deal", "score", "deal", False)
    return {name: np.asarray(value) for name, value in vars(spec).items()}


def _fields(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    return {
        name: Entries(each.dtype, False, False)
        if each.ndim
        else Number(TYPES[each.dtype.kind], False)
        for name, each in arrays.items()
    }


def explained(function: Any, error: Exception) -> HeartsError:
    """The error, with the last line of the user's own that it passed through."""
    lines = [(function.__code__, function.__code__.co_firstlineno)]
    lines += [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, Refusal) and error.line:
        lines.append((error.line[0], error.line[1] or error.line[0].co_firstlineno))
    own = [(code, line) for code, line in lines if not _is_the_dialects(code.co_filename)]
    code, line = (own or lines)[-1]
    reason = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}."
    return HeartsError(
        f"{function.__qualname__} leaves the dialect in {code.co_filename}, line {line}. "
        f"{reason} See docs/compiled.md."
    )


def _is_the_dialects(file: str) -> bool:
    return Path(file).is_relative_to(_ENGINE) or file == cards.__file__
