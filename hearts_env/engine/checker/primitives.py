"""The twins of the dialect's primitives, and of all else that it may call, for stand-ins."""

import operator
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from hearts_env import cards
from hearts_env.engine import dialect, vectors
from hearts_env.engine.checker.bytecode import Flow
from hearts_env.engine.checker.paths import Refusal, this_path
from hearts_env.engine.checker.values import (
    CONDITION,
    FRACTION,
    WHOLE,
    Entries,
    GlobalArray,
    Number,
    Question,
    StandIn,
    Type,
    no_condition,
    number,
    whole_number,
)
from hearts_env.support.seeds import scramble

# A literal range up to this long is followed pass by pass, since it may index a tuple.
SHORT_RANGE = 16

_TO_FRACTIONS = """
    sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh
    arcsinh arccosh arctanh arctan2 hypot logaddexp copysign fabs rint floor ceil trunc round
"""
_OPERATORS: dict[Any, Any] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.negative: operator.neg,
    np.absolute: abs,
    np.square: abs,
    np.sign: abs,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.invert: operator.invert,
}
_TO_CONDITIONS = "isnan isinf isfinite logical_and logical_or logical_xor logical_not"
_DTYPES = "bool_ int8 int16 int32 int64 uint8 uint16 uint32 float32 float64"


@dataclass
class Call:
    """One call of a function: the vectors that it made, by the instruction that made them."""

    flow: Flow
    made: dict[int, Entries] = field(default_factory=dict)


class BySeat(StandIn):
    """A fact of the view that is worked out for one seat at a time."""

    def _why_not(self) -> str:
        return "This can only be indexed by a seat."

    def __getitem__(self, seat: Any) -> Number:  # type: ignore[override]
        whole_number(seat, "A seat")
        return Number(WHOLE, True)


class _Dtype(StandIn):
    def __init__(self, dtype: Any) -> None:
        self.dtype = np.dtype(dtype)

    def _why_not(self) -> str:
        return f"np.{self.dtype} is only the type of a vector here. Convert with as_number()."

    def __call__(self, value: Any) -> Number:  # type: ignore[override]
        if self.dtype.kind == "f":
            return _giving(FRACTION, value)
        if self.dtype != np.int64 or number(value).type == FRACTION:
            self._refuse()
        return _giving(WHOLE, value)


def _giving(kind: Type, *arguments: Any) -> Number:
    return Number(kind, any([number(each).varies for each in arguments]))  # noqa: C419


def _one_of(*choices: Any) -> Number:
    return _giving(max(number(each).type for each in choices), *choices)


def _pick(condition: Any, if_true: Any, if_false: Any) -> Number:
    return _giving(_one_of(if_true, if_false).type, condition, if_true, if_false)


def _on_fractions(*arguments: Any) -> Number:
    return _giving(FRACTION, *(no_condition(number(each)) for each in arguments))


def _on_words(*arguments: Any) -> Number:
    return _giving(WHOLE, *(whole_number(each, "A mask or a card") for each in arguments))


def _through(operation: Callable[..., Any], first: Any, *others: Any) -> Any:
    return operation(Number(number(first).type, number(first).varies), *others)


def _anywhere(condition: Any) -> Question:
    number(condition)
    return Question()


def _least_or_most(first: Any, second: Any, *others: Any) -> Number:
    if (found := _one_of(first, second, *others)).varies:
        raise Refusal("This differs from table to table. Use np.minimum() or np.maximum().")
    return no_condition(found)


def _same_everywhere(value: Any, what: str) -> Number:
    if whole_number(value, what).varies:
        raise Refusal(f"{what} must be the same at every table, as the rules and constants are.")
    return number(value)


def _range(*limits: Any) -> list[Number]:
    known = [_same_everywhere(each, "The limit of a range").known for each in limits]
    if all(each is not None for each in known) and len(range(*known)) <= SHORT_RANGE:
        return [number(each) for each in range(*known)]
    # The second pass meets what the first has left behind.
    return [Number(WHOLE, False)] * 2


def _length(sized: Any) -> Number:
    if isinstance(sized, Entries):
        return Number(WHOLE, False)
    return sized.shape[0] if isinstance(sized, GlobalArray) else number(len(sized))


def _enumerate(items: Any) -> Iterator[tuple[Number, Any]]:
    return ((number(place), item) for place, item in enumerate(items))


def _each(mask: Any) -> Iterator[Number]:
    whole_number(mask, "A mask")
    path = this_path.get()
    if path.loop is not None:
        raise Refusal("One each() cannot be inside another. Use total(), or a while loop.")
    path.calls[-1].flow.check_loop_over_cards(sys._getframe(1).f_lasti)
    path.loop = object()
    yield Number(WHOLE, True)
    path.loop = None


def _entries(value: Any) -> Entries:
    if not isinstance(value, Entries):
        raise Refusal("A vector is needed here: out, a constant, or one from vector() or part().")
    return value.usable()


def _own(target: Any, action: str) -> Entries:
    if not _entries(target).writable:
        raise Refusal("The view and the constants can only be read.")
    if target.loop is not this_path.get().loop:
        raise Refusal(f"Inside each(), {action} only a vector that was made inside it.")
    return _entries(target)


def _vector(like: Any, size: Any, dtype: Any) -> Entries:
    _same_everywhere(size, "The size of a vector")
    if not isinstance(dtype, _Dtype):
        raise Refusal(f"The type of a vector is one of NumPy's: {_DTYPES}.")
    made, place = this_path.get().calls[-1].made, sys._getframe(1).f_lasti
    if place in made:
        made[place].why_gone = (
            "A vector that is made in a loop lasts until the loop makes it again. To keep it for "
            "the next pass, copy it to one that is made before the loop."
        )
    made[place] = Entries(dtype.dtype, True, True)
    return made[place]


def _part(whole: Any, start: Any, size: Any) -> Entries:
    _same_everywhere(start, "The start of a part")
    _same_everywhere(size, "The size of a part")
    stretch = Entries(_entries(whole).dtype, whole.varies, whole.writable, whole.whole)
    stretch.loop = whole.loop
    this_path.get().calls[-1].made[sys._getframe(1).f_lasti] = stretch
    return stretch


def _append(target: Any, value: Any) -> None:
    # A part keeps its own count of what was appended, which lasts no longer than its maker.
    if reason := _own(target, "append to").why_gone:
        raise Refusal(reason)
    number(value)


def _add_layer(target: Any, inputs: Any, weights: Any, biases: Any, floor: Any) -> None:
    typed = (_own(target, "add a layer to"), _entries(weights), _entries(biases))
    if any(each.dtype != np.float32 for each in typed) or weights.varies:
        raise Refusal("The target, weights and biases must be float32, and the weights a constant.")
    _entries(inputs)
    number(floor)


def _nothing(*_: Any, **__: Any) -> None:
    """Printing and debugging are left to the real call."""


TWINS: dict[Any, Any] = {
    **{getattr(np, name): _on_fractions for name in _TO_FRACTIONS.split()},
    **{getattr(np, name): partial(_giving, CONDITION) for name in _TO_CONDITIONS.split()},
    **{getattr(np, name): _Dtype(getattr(np, name)) for name in _DTYPES.split()},
    **{ufunc: partial(_through, operation) for ufunc, operation in _OPERATORS.items()},
    **dict.fromkeys((np.minimum, np.maximum, np.fmin, np.fmax), _one_of),
    **dict.fromkeys((cards.bit, cards.count, cards.highest, cards.lowest, scramble), _on_words),
    **dict.fromkeys((min, max), _least_or_most),
    **dict.fromkeys((print, breakpoint), _nothing),
    abs: abs,
    zip: zip,
    enumerate: _enumerate,
    len: _length,
    range: _range,
    dialect.anywhere: _anywhere,
    dialect.as_number: partial(_giving, WHOLE),
    dialect.pick: _pick,
    vectors.add_layer: _add_layer,
    vectors.append: _append,
    vectors.each: _each,
    vectors.part: _part,
    vectors.vector: _vector,
}
