"""How kernels reach memory and other machine code. Nothing here knows the rules."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hearts_env.engine.backends.numba.values import BYTE, INT, WORD, Vector, data_of

CACHE_LINE = 64


def _bit_store(*pieces: tuple[int, int]) -> Any:
    """A function that writes these (first, width) stretches of a mask's bits to `row[start:]`."""

    @intrinsic
    def store(typing: Any, row: Any, start: Any, mask: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            data = data_of(context, builder, row, arguments[0])
            for first, width in pieces:
                bits = builder.trunc(builder.lshr(arguments[2], WORD(first)), ir.IntType(width))
                flags = builder.bitcast(bits, ir.VectorType(ir.IntType(1), width))
                as_bytes = builder.zext(flags, ir.VectorType(BYTE, width))
                target = builder.gep(data, [builder.add(arguments[1], WORD(first))])
                builder.store(
                    as_bytes, builder.bitcast(target, as_bytes.type.as_pointer()), align=1
                )

        return types.none(row, types.int64, types.int64), generate

    return store


# Each spreads bits to bytes in a few vector instructions.
store_52_bits = _bit_store((0, 32), (20, 32))
store_16_bits = _bit_store((0, 16))


@intrinsic
def address_of(typing: Any, array: Any, index: Any) -> Any:
    """Where an array's entry lies, counting through all its axes. It may be past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = data_of(context, builder, array, arguments[0])
        return builder.ptrtoint(builder.gep(data, [arguments[1]]), WORD)

    return types.int64(array, types.int64), generate


@intrinsic(prefer_literal=True)
def prefetch(typing: Any, address: Any, lines: Any) -> Any:
    """Start loading some cache lines. Any address is harmless."""
    return types.none(types.int64, lines), partial(_prefetch, lines, False)


@intrinsic(prefer_literal=True)
def prefetch_to_write(typing: Any, address: Any, lines: Any) -> Any:
    """Also take the lines from any other core that has read them, so that no store must wait."""
    return types.none(types.int64, lines), partial(_prefetch, lines, True)


def _prefetch(lines: Any, writes: bool, context: Any, builder: Any, _: Any, arguments: Any) -> None:
    start = builder.inttoptr(arguments[0], BYTE.as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [start.type, INT, INT, INT])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [start.type], kind)
    for line in range(lines.literal_value):
        place = builder.gep(start, [WORD(line * CACHE_LINE)])
        builder.call(hint, [place, INT(int(writes)), INT(3), INT(1)])


@intrinsic(prefer_literal=True)
def on_stack(typing: Any, dtype: Any, size: Any) -> Any:
    """An unchecked vector that is not cleared, and that the optimiser can keep in registers."""
    kind = Vector(dtype.dtype, False, True)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = cgutils.alloca_once(builder, context.get_data_type(kind.dtype), size.literal_value)
        return kind.make(context, builder, data, WORD(size.literal_value))

    return kind(dtype, size), generate


@intrinsic(prefer_literal=True)
def vector_at(typing: Any, pointer: Any, size: Any, writable: Any) -> Any:
    kind = Vector(pointer.dtype, True, writable.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return kind.make(context, builder, arguments[0], arguments[1], appends=True)

    return kind(pointer, types.int64, writable), generate


@intrinsic
def copy_table(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, WORD(target.record.size), 1)

    return types.none(target, target), generate


@intrinsic
def call_entry(typing: Any, entry: Any, words: Any) -> Any:
    """Call the machine code at an address with a tuple of numbers and addresses."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [WORD] * len(words))
        entry = builder.inttoptr(arguments[0], kind.as_pointer())
        builder.call(entry, cgutils.unpack_tuple(builder, arguments[1]))

    return types.none(types.int64, types.UniTuple(types.int64, len(words))), generate


@intrinsic
def fetch_and_add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place = builder.gep(data_of(context, builder, counters, arguments[0]), [arguments[1]])
        return builder.atomic_rmw("add", place, arguments[2], "acq_rel")

    return types.int64(counters, types.int64, types.int64), generate
