"""Numba's type for the `view` of a compiled function: the table itself, behind what a seat sees."""

import operator
from functools import cache
from typing import Any

from numba import types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hearts_env.engine.backends.numba.compiler import translated
from hearts_env.engine.backends.numba.values import Fields, Vector, read_field
from hearts_env.engine.rules.sight import FACTS, FACTS_BY_SEAT
from hearts_env.engine.state import ALL, FIELDS


class SeatView(types.Type):
    """With `fact`, it stands for that fact of the view, which is still to be indexed by a seat."""

    def __init__(self, spec: Fields, table: Fields, fact: str = "") -> None:
        self.spec, self.table, self.fact = spec, table, fact
        self.arguments = (spec, table, types.int64)
        super().__init__(f"view{'.' * bool(fact)}{fact}({spec}, {table})")


@register_model(SeatView)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: SeatView) -> None:
        super().__init__(manager, kind, list(zip(("r", "t", "seat"), kind.arguments, strict=True)))


@intrinsic
def seat_view(typing: Any, r: Any, t: Any, seat: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_helper(builder, signature.return_type)
        view.r, view.t, view.seat = arguments
        return view._getvalue()

    return SeatView(r, t)(r, t, types.int64), generate


@cache
def _typed(typing: Any, fact: Any, arguments: tuple[Any, ...]) -> tuple[Any, Any]:
    copy = translated(fact)
    typing.refresh()
    function = typing.resolve_value_type(copy)
    return function, typing.resolve_function_type(function, arguments, {})


@infer_getattr
class _FactType(AttributeTemplate):
    key = SeatView

    def generic_resolve(self, kind: SeatView, name: str) -> Any:
        if name == "rules":
            return kind.spec
        if name in FACTS:
            return _typed(self.context, FACTS[name], kind.arguments)[1].return_type
        if name in FACTS_BY_SEAT:
            return SeatView(kind.spec, kind.table, name)
        if name in FIELDS and FIELDS[name].seen_by == ALL:
            field = kind.table.type_of(name)
            return Vector(field.dtype, True, False) if FIELDS[name].each else field
        return None


@lower_getattr_generic(SeatView)
def _read_fact(context: Any, builder: Any, kind: SeatView, value: Any, name: str) -> Any:
    view = context.make_helper(builder, kind, value)
    if name == "rules":
        return view.r
    if name in FACTS:
        fact = context.get_function(*_typed(context.typing_context, FACTS[name], kind.arguments))
        return fact(builder, (view.r, view.t, view.seat))
    if name in FACTS_BY_SEAT:
        return value
    field = read_field(context, builder, kind.table, view.t, name)
    if each := FIELDS[name].each:
        # A table has room for more seats and events than these rules have.
        size = read_field(
            context, builder, kind.spec, view.r, "players" if each == "seat" else "events"
        )
        return builder.insert_value(field, size, 1)
    return field


@type_callable(operator.getitem)
def _type_fact_by_seat(context: Any) -> Any:
    return lambda view, seat: types.int64 if isinstance(view, SeatView) and view.fact else None


@lower_builtin(operator.getitem, SeatView, types.Any)
def _read_fact_by_seat(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, view = signature.args[0], context.make_helper(builder, signature.args[0], arguments[0])
    players = read_field(context, builder, kind.spec, view.r, "players")
    seat = context.cast(builder, arguments[1], signature.args[1], types.int64)
    last = builder.sub(players, players.type(1))
    seat = builder.select(builder.icmp_unsigned("<", seat, players), seat, last)
    typed = _typed(context.typing_context, FACTS_BY_SEAT[kind.fact], (*kind.arguments, types.int64))
    return context.get_function(*typed)(builder, (view.r, view.t, view.seat, seat))
