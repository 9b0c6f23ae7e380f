"""The Numba twins of the dialect's primitives, for one table at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, register_model

from hearts_env import cards
from hearts_env.engine import dialect, vectors
from hearts_env.engine.backends.numba import layers
from hearts_env.engine.backends.numba.arithmetic import shifted_left
from hearts_env.engine.backends.numba.memory import CACHE_LINE
from hearts_env.engine.backends.numba.values import WORD, Vector, converted, read_field, wide, write
from hearts_env.engine.dialect import below, pick
from hearts_env.engine.state import FIELDS
from hearts_env.support.seeds import GAMMA, MIX_1, MIX_2, scramble

Twin = Callable[..., Any]

TWINS: dict[Any, Twin] = {vectors.add_layer: layers.add_layer}


def twin_of(primitive: Any) -> Callable[[Twin], Twin]:
    return lambda twin: TWINS.setdefault(primitive, twin)


def _on_words(primitive: Twin, generate: Callable[[Any, Any], Any]) -> None:
    """A twin of an instruction or two, from one int64 to another."""
    TWINS[primitive] = intrinsic(
        lambda typing, word: (
            types.int64(types.int64),
            lambda _, b, __, words: generate(b, words[0]),
        )
    )


_FALSE = cgutils.false_bit
_on_words(cards.count, lambda b, mask: b.ctpop(mask))
_on_words(cards.highest, lambda b, mask: b.sub(WORD(63), b.ctlz(mask, _FALSE)))
_on_words(cards.bit, lambda b, card: shifted_left(b, WORD(1), card))
_on_words(
    cards.lowest,
    lambda b, mask: b.select(b.icmp_signed("==", mask, WORD(0)), WORD(-1), b.cttz(mask, _FALSE)),
)


@twin_of(dialect.as_number)
@intrinsic
def _as_number(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return converted(context, builder, arguments[0], value, types.int64)

    return types.int64(value), generate


@twin_of(dialect.anywhere)
@intrinsic
def _anywhere(typing: Any, condition: Any) -> Any:
    return types.boolean(types.boolean), lambda context, builder, signature, values: values[0]


@twin_of(dialect.pick)
@intrinsic
def _pick(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    kinds = {wide(types.unliteral(each)) for each in (if_true, if_false)}
    kind = next(each for each in (types.float64, types.int64, types.boolean) if each in kinds)
    return kind(types.boolean, kind, kind), lambda context, b, signature, values: b.select(*values)


@twin_of(dialect.wrapped)
def _wrapped(value: int, limit: int) -> Any:
    return pick(value >= limit, value - limit, value)


@twin_of(dialect.nth_bit)
def _nth_bit(mask: int, n: int) -> Any:
    # Three steps without a branch cover most choices, and save a mispredicted loop.
    for cleared in range(3):
        mask &= mask - (n > cleared)
    for _ in range(n - 3):
        mask &= mask - 1
    return cards.lowest(mask)


@twin_of(scramble)
def _scramble(word: int, salt: int) -> Any:
    z = np.uint64(word) + np.uint64(salt) * np.uint64(GAMMA)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(MIX_1)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(MIX_2)
    return np.int64(z ^ (z >> np.uint64(31)))


@twin_of(dialect.fill)
def _fill(field: Any, value: int) -> None:
    for entry in range(len(field)):
        field[entry] = value


@twin_of(dialect.shuffle)
def _shuffle(deck: Any, cards: Any, size: int, key: int) -> None:
    for place in range(size):
        swap = below(scramble(key, place), place + 1)
        deck[place] = deck[swap]
        deck[swap] = cards[place]


@twin_of(dialect.cards_between)
def _cards_between(deck: Any, start: int, stop: int) -> tuple[int, int]:
    once = twice = 0
    for place in range(start, stop):
        card = 1 << deck[place]
        twice |= once & card
        once |= card
    return once, twice


def _entries(context: Any, builder: Any, kind: Any, t: Any, name: str) -> list[Any]:
    first, size = (
        kind.address(context, builder, t, name),
        getattr(kind.record.typeof(name), "nitems", 1),
    )
    return [builder.gep(first, [WORD(entry)]) for entry in range(size)]


@twin_of(dialect.freshen)
@intrinsic
def _freshen(typing: Any, t: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for name, field in FIELDS.items():
            if field.fresh is not None:
                for place in _entries(context, builder, t, arguments[0], name):
                    builder.store(place.type.pointee(field.fresh), place)

    return types.none(t), generate


@twin_of(dialect.erase)
@intrinsic(prefer_literal=True)
def _erase(typing: Any, t: Any, seen_by: Any, unless: Any, entry: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for name, field in FIELDS.items():
            if field.seen_by == seen_by.literal_value:
                places = _entries(context, builder, t, arguments[0], name)
                for place in (
                    [builder.gep(places[0], arguments[3:])] if field.seen_by_entry else places
                ):
                    kept = builder.select(arguments[2], builder.load(place), place.type.pointee(0))
                    builder.store(kept, place)

    return types.none(t, seen_by, types.boolean, types.int64), generate


@twin_of(getattr)
@intrinsic(prefer_literal=True)
def _getattr(typing: Any, t: Any, name: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return read_field(context, builder, t, arguments[0], name.literal_value)

    return t.type_of(name.literal_value)(t, name), generate


def _between(builder: Any, value: Any, low: Any, high: Any) -> Any:
    value = builder.select(builder.icmp_signed("<", value, low), low, value)
    return builder.select(builder.icmp_signed(">", value, high), high, value)


def _room_on_stack(builder: Any, entry: Any, size: Any) -> Any:
    """LLVM frees the stack only when a function returns. So a loop's passes use the same room.

    Room that is too small is at least doubled, which keeps all that is left behind smaller than it.
    """
    with builder.goto_entry_block():
        data, room = builder.alloca(entry.as_pointer()), builder.alloca(WORD)
        builder.store(data.type.pointee(None), data)
        builder.store(WORD(0), room)
    with builder.if_then(builder.icmp_signed(">", size, builder.load(room))):
        builder.store(builder.add(size, builder.load(room)), room)
        larger = builder.alloca(entry, builder.load(room))
        larger.align = CACHE_LINE
        builder.store(larger, data)
    return builder.load(data)


@twin_of(vectors.vector)
@intrinsic
def _vector(typing: Any, like: Any, size: Any, dtype: Any) -> Any:
    kind = Vector(dtype.dtype, True, True)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = _between(builder, arguments[1], WORD(1), WORD(vectors.MAX_ENTRIES))
        entry = context.get_data_type(kind.dtype)
        data = _room_on_stack(builder, entry, size)
        cgutils.memset(builder, data, builder.mul(size, WORD(context.get_abi_sizeof(entry))), 0)
        return kind.make(context, builder, data, size, appends=True)

    return kind(like, types.int64, dtype), generate


@twin_of(vectors.part)
@intrinsic
def _part(typing: Any, whole: Any, start: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.make_helper(builder, whole, arguments[0])
        start = _between(builder, arguments[1], WORD(0), builder.sub(vector.size, WORD(1)))
        size = _between(builder, arguments[2], WORD(1), builder.sub(vector.size, start))
        return whole.make(context, builder, builder.gep(vector.data, [start]), size, appends=True)

    return whole(whole, types.int64, types.int64), generate


@twin_of(vectors.append)
@intrinsic
def _append(typing: Any, target: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        count = context.make_helper(builder, target, arguments[0]).appended
        index = builder.load(count)
        builder.store(builder.add(index, WORD(1)), count)
        typed = types.none(target, types.int64, value)
        return write(context, builder, typed, (arguments[0], index, arguments[1]))

    return (types.none(target, value), generate) if target.writable else None


class _Loop(types.SimpleIteratorType):
    """A pass for each set bit. That of `when` has one at most, and becomes a plain `if`."""

    def __init__(self, item: Any) -> None:
        super().__init__(f"loop({item})", item)


@register_model(_Loop)
class _LoopModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        members = [("item", kind.yield_type), ("left", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


def _start_loop(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    loop = context.make_helper(builder, signature.return_type)
    loop.item, loop.left = (
        arguments[0],
        cgutils.alloca_once_value(builder, builder.zext(arguments[-1], WORD)),
    )
    return loop._getvalue()


TWINS[dialect.when] = intrinsic(lambda _, t, holds: (_Loop(t)(t, types.boolean), _start_loop))
TWINS[vectors.each] = intrinsic(lambda _, mask: (_Loop(types.int64)(types.int64), _start_loop))


@lower_builtin("iternext", _Loop)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    loop = context.make_helper(builder, signature.args[0], arguments[0])
    left, over_cards = builder.load(loop.left), signature.args[0].yield_type == types.int64
    result.set_valid(builder.icmp_unsigned("!=", left, WORD(0)))
    result.yield_(builder.cttz(left, _FALSE) if over_cards else loop.item)
    builder.store(
        builder.and_(left, builder.sub(left, WORD(1))) if over_cards else WORD(0), loop.left
    )
