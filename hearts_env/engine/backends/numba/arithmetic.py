"""Operators that have a meaning for every operand, where LLVM's or Numba's own have none.

Programs are compiled with these, and so agree with NumPy. The engine's rules keep their operands in
range, and go without.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from hearts_env.engine.backends.numba.values import WORD


def shifted_left(builder: Any, word: Any, places: Any) -> Any:
    fits = builder.icmp_unsigned("<", places, WORD(64))
    return builder.select(fits, builder.shl(word, places), WORD(0))


def _shifted_right(builder: Any, word: Any, places: Any) -> Any:
    fits = builder.icmp_unsigned("<", places, WORD(64))
    return builder.ashr(word, builder.select(fits, places, WORD(63)))


# Numba tells LLVM that sums and products never overflow. These wrap around.
_ON_WORDS: dict[Any, Any] = {
    operator.lshift: shifted_left,
    operator.rshift: _shifted_right,
    operator.add: lambda builder, left, right: builder.add(left, right),
    operator.sub: lambda builder, left, right: builder.sub(left, right),
    operator.mul: lambda builder, left, right: builder.mul(left, right),
}


class _Lower(lowering.Lower):
    def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
        if resty != types.int64 or not (op in _ON_WORDS or op is operator.floordiv):
            return super().lower_binop(resty, expr, op)
        builder, left, right = self.builder, self._word(expr.lhs), self._word(expr.rhs)
        if op in _ON_WORDS:
            return _ON_WORDS[op](builder, left, right)
        negates = builder.icmp_signed("==", right, WORD(-1))
        return builder.select(negates, builder.neg(left), super().lower_binop(resty, expr, op))

    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        """A global array's index counts from the end if negative. Outside, it means the last."""
        kind, given = self.typeof(value.name), self.typeof(index.name)
        if not isinstance(kind, types.Array):
            return super().lower_getitem(resty, expr, value, index, signature)
        context, builder, array = self.context, self.builder, self.loadvar(value.name)
        if isinstance(given, types.BaseTuple):
            parts = zip(cgutils.unpack_tuple(builder, self.loadvar(index.name)), given, strict=True)
            indices = [context.cast(builder, *each, types.int64) for each in parts]
        else:
            indices = [self._word(index)]
        sizes = cgutils.unpack_tuple(builder, context.make_helper(builder, kind, array).shape)
        inside = [self._inside(*each) for each in zip(indices, sizes, strict=False)]
        words = types.UniTuple(types.int64, len(inside))
        read = context.get_function(operator.getitem, signature.return_type(kind, words))
        found = read(builder, (array, context.make_tuple(builder, words, inside)))
        return context.cast(builder, found, signature.return_type, resty)

    def _inside(self, index: Any, size: Any) -> Any:
        builder = self.builder
        negative = builder.icmp_signed("<", index, WORD(0))
        index = builder.select(negative, builder.add(index, size), index)
        fits = builder.icmp_unsigned("<", index, size)
        return builder.select(fits, index, builder.sub(size, WORD(1)))

    def _word(self, variable: Any) -> Any:
        value, kind = self.loadvar(variable.name), self.typeof(variable.name)
        return self.context.cast(self.builder, value, kind, types.int64)


@register_pass(mutates_CFG=True, analysis_only=False)
class ProgramLowering(typed_passes.NativeLowering):
    _name = "hearts_program_lowering"
    lowering_class = _Lower
