"""Stand-ins for the dialect's values. Each allows what means the same on every back end."""

import operator
import sys
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, NoReturn

import numpy as np

from hearts_env.engine.checker.paths import Refusal, this_path


class Type(IntEnum):
    """Mixing two gives the later one."""

    CONDITION = 0
    PRODUCT = 1  # of two conditions: a condition to NumPy, and a number to Numba
    WHOLE = 2
    FRACTION = 3


CONDITION, PRODUCT, WHOLE, FRACTION = Type
TYPES = {"b": CONDITION, "i": WHOLE, "u": WHOLE, "f": FRACTION}


class StandIn:
    """Refuses everything, for the reason that `_why_not` gives."""

    __array_ufunc__ = None

    def _why_not(self) -> str:
        raise NotImplementedError

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise Refusal(self._why_not())

    __getattr__ = __getitem__ = __setitem__ = __iter__ = __len__ = __call__ = _refuse
    __bool__ = __index__ = __float__ = __eq__ = __ne__ = _refuse


class Foreign(StandIn):
    """A global that is not part of the dialect."""

    def __init__(self, value: Any) -> None:
        self._name = getattr(value, "__name__", None) or f"A {type(value).__name__}"

    def _why_not(self) -> str:
        if self._name in ("where", "clip"):
            return "Choose with pick(), np.minimum() and np.maximum()."
        return (
            f"{self._name} is not in the dialect, which has numbers, tuples, arrays, enums, "
            "plain functions and NumPy's arithmetic."
        )


class Question(StandIn):
    """What `anywhere` gives."""

    def _why_not(self) -> str:
        return "anywhere() can only be tested, by if or while."

    def __bool__(self) -> bool:  # type: ignore[override]
        return this_path.get().choose(sys._getframe(1))


class Number(StandIn):
    """`varies` from table to table, or not. A number is `known` if it follows from literals."""

    def __init__(self, type: Type, varies: bool, known: Any = None) -> None:
        self.type, self.varies, self.known = type, varies, known

    def _why_not(self) -> str:
        return "This is one number: it has no entries and no methods. A set of cards is a mask."

    def __bool__(self) -> bool:  # type: ignore[override]
        if self.varies:
            raise Refusal(
                "This differs from table to table, so if, while, and, or, not, in, min and max "
                "cannot test it. Use pick(), anywhere(), &, | and ~, or np.minimum()."
            )
        if self.known is not None:
            return bool(self.known)
        return this_path.get().choose(sys._getframe(1))

    def __index__(self) -> int:  # type: ignore[override]
        if self.known is None or self.type != WHOLE:
            raise Refusal("Index a tuple with a literal or by range(4). Or else use a vector.")
        return int(self.known)

    def __format__(self, _: str) -> str:
        return ""

    def __invert__(self) -> "Number":
        if self.type in (PRODUCT, FRACTION):
            raise Refusal("~ takes a mask or a condition. Join conditions with &, not with *.")
        return Number(self.type, self.varies, None if self.known is None else ~self.known)

    def __neg__(self) -> "Number":
        known = None if self.known is None or self.type < WHOLE else -self.known
        return Number(no_condition(self).type, self.varies, known)

    def __abs__(self) -> "Number":
        return Number(no_condition(self).type, self.varies)

    def __pos__(self) -> "Number":
        return no_condition(self)


class Entries(StandIn):
    """A vector. `loop` is the `each` that it was made in, and `whole` what it is a part of."""

    def __init__(self, dtype: Any, varies: bool, writable: bool, whole: Any = None) -> None:
        self.dtype, self.varies, self.writable = np.dtype(dtype), varies, writable
        self.whole, self.loop = whole or [self], this_path.get().loop
        self.why_gone: str | None = None

    def _why_not(self) -> str:
        return "This is a vector. Read one entry at a time, as v[i]."

    def usable(self) -> "Entries":
        if reason := self.whole[0].why_gone:
            raise Refusal(reason)
        return self

    def __getitem__(self, index: Any) -> Number:  # type: ignore[override]
        varies = whole_number(index, "An index").varies or self.usable().varies
        return Number(TYPES[self.dtype.kind], varies)

    def __setitem__(self, index: Any, value: Any) -> None:  # type: ignore[override]
        if not self.usable().writable:
            raise Refusal("The view and the constants can only be read.")
        whole_number(index, "An index")
        number(value)


class GlobalArray(StandIn):
    def __init__(self, values: Any, varies: bool = False) -> None:
        self._values, self._varies = values, varies
        self.shape = tuple(map(number, values.shape))

    def _why_not(self) -> str:
        return "A global array can only be indexed, measured with len() and looped over."

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        return map(self.__getitem__, range(len(self._values)))

    def __getitem__(self, index: Any) -> Any:
        given = index if type(index) is tuple else (index,)
        indices = [whole_number(each, "An index") for each in given]
        found = self._values[(0,) * len(indices)]
        varies = self._varies or any(each.varies for each in indices)
        if found.ndim:
            return GlobalArray(found, varies)
        plain = self._values.ndim == 1 and type(index) is int and not varies
        known = self._values[index] if plain and 0 <= index < len(self._values) else None
        return Number(TYPES[found.dtype.kind], varies, known)


class Fields(StandIn):
    """The view, its rules, or the constants."""

    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        vars(self).update(fields, _name=name)

    def _why_not(self) -> str:
        return f"Read {self._name} by name, with a dot."

    def __getattr__(self, name: str) -> NoReturn:
        raise Refusal(f"There is no {name!r} in {self._name}.")


def number(value: Any) -> Number:
    if type(value) is Number:
        return value
    if isinstance(value, StandIn):
        value._refuse()
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise Refusal("Whole numbers have 64 bits and a sign.")
    if not isinstance(value, int | float | np.bool_ | np.number):
        raise Refusal(f"A number is needed here, not a {type(value).__name__}.")
    known = np.asarray(value)[()]
    return Number(TYPES[known.dtype.kind], False, known)


def whole_number(value: Any, what: str) -> Number:
    if (found := number(value)).type != WHOLE:
        raise Refusal(f"{what} must be a whole number. Convert it with as_number().")
    return found


def no_condition(value: Number) -> Number:
    if value.type < WHOLE:
        raise Refusal("Count with a condition only through as_number().")
    return value


def _arithmetic(left: Number, right: Number) -> Type:
    return no_condition(left if left.type > right.type else right).type


def _product(left: Number, right: Number) -> Type:
    return max(left.type, right.type, PRODUCT)


def _bitwise(left: Number, right: Number) -> Type:
    if FRACTION in (left.type, right.type):
        raise Refusal("A fraction has no bits. Convert it with as_number().")
    return max(left.type, right.type)


def _shift(left: Number, right: Number) -> Type:
    return max(_bitwise(left, right), _arithmetic(left, right))


def _power(base: Number, exponent: Number) -> Type:
    kind = max(no_condition(base).type, no_condition(exponent).type)
    if kind == WHOLE and (exponent.known is None or exponent.known < 0):
        raise Refusal("This power may be a fraction. Write the base as one, like 2.0, or use <<.")
    return kind


_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_RESULTS: dict[str, Callable[[Number, Number], Type]] = {
    **dict.fromkeys(("add", "sub", "floordiv", "mod"), _arithmetic),
    **dict.fromkeys(("and", "or", "xor"), _bitwise),
    **dict.fromkeys(("lshift", "rshift"), _shift),
    **dict.fromkeys(_COMPARISONS, lambda *_: CONDITION),
    "mul": _product,
    "truediv": lambda *_: FRACTION,
    "pow": _power,
}


def _define(name: str, result: Callable[[Number, Number], Type]) -> None:
    compute = getattr(operator, f"__{name}__")

    def forward(left: Number, right: Any) -> Number:
        right = number(right)
        kind = result(left, right)
        known = None if left.known is None or right.known is None else True
        return Number(kind, left.varies or right.varies, known and compute(left.known, right.known))

    setattr(Number, f"__{name}__", forward)
    if name not in _COMPARISONS:
        setattr(Number, f"__r{name}__", lambda right, left: forward(number(left), right))


for _name, _result in _RESULTS.items():
    _define(_name, _result)
