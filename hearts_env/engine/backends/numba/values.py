"""Numba's types for the dialect's values: records of fields, and vectors.

Both read every number as int64 or float64, as NumPy's `Rows` and `Vector` do.
"""

import hashlib
import operator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

BYTE, INT, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def wide(kind: Any) -> Any:
    return {types.Float: types.float64, types.Boolean: types.boolean}.get(type(kind), types.int64)


def converted(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """As `dialect.as_number` says. LLVM leaves the result undefined for a large fraction."""
    if isinstance(kind, types.Float) and isinstance(wanted, types.Integer):
        size = builder.call(builder.module.declare_intrinsic("llvm.fabs", [value.type]), [value])
        fits = builder.fcmp_ordered("<", size, value.type(2.0**63))
        value = builder.select(fits, builder.fptosi(value, WORD), WORD(-(2**63)))
        kind = types.int64
    return context.cast(builder, value, kind, wanted)


class Vector(types.Type):
    """`checked` keeps every index inside. Only the engine's own rules go without."""

    def __init__(self, dtype: Any, checked: bool, writable: bool) -> None:
        self.dtype, self.checked, self.writable = dtype, checked, writable
        super().__init__(f"{'' if writable else 'read-only '}Vector({dtype}, {checked})")

    def make(self, context: Any, builder: Any, data: Any, size: Any, appends: bool = False) -> Any:
        made = context.make_helper(builder, self)
        made.data, made.size = builder.bitcast(data, made.data.type), size
        if appends:
            made.appended = cgutils.alloca_once_value(builder, WORD(0))
        return made._getvalue()

    def place(self, context: Any, builder: Any, value: Any, index: Any) -> Any:
        vector = context.make_helper(builder, self, value)
        if self.checked:
            inside = builder.icmp_unsigned("<", index, vector.size)
            index = builder.select(inside, index, builder.sub(vector.size, WORD(1)))
        return builder.gep(vector.data, [index], inbounds=True)


@register_model(Vector)
class _VectorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        data, count = types.CPointer(kind.dtype), types.CPointer(types.int64)
        super().__init__(
            manager, kind, [("data", data), ("size", types.int64), ("appended", count)]
        )


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda vector: types.int64 if isinstance(vector, Vector) else None


@type_callable(operator.getitem)
def _type_read(context: Any) -> Any:
    return lambda vector, index: wide(vector.dtype) if isinstance(vector, Vector) else None


@type_callable(operator.setitem)
def _type_write(context: Any) -> Any:
    return lambda vector, index, value: (
        types.none if isinstance(vector, Vector) and vector.writable else None
    )


@lower_builtin(len, Vector)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.make_helper(builder, signature.args[0], arguments[0]).size


@lower_builtin(operator.getitem, Vector, types.Any)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, index = (
        signature.args[0],
        context.cast(builder, arguments[1], signature.args[1], types.int64),
    )
    value = context.unpack_value(
        builder, kind.dtype, kind.place(context, builder, arguments[0], index)
    )
    return context.cast(builder, value, kind.dtype, signature.return_type)


@lower_builtin(operator.setitem, Vector, types.Any, types.Any)
def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, index = (
        signature.args[0],
        context.cast(builder, arguments[1], signature.args[1], types.int64),
    )
    value = converted(context, builder, arguments[2], signature.args[2], kind.dtype)
    context.pack_value(
        builder, kind.dtype, value, kind.place(context, builder, arguments[0], index)
    )
    return context.get_dummy_value()


class Fields(types.Type):
    """A pointer to a record. If it is `frozen`, a field is not read again after every store.

    A field named like `players=4` is compiled in as a constant, and one named like `weights*f4`
    holds the address and the size of an array.
    """

    def __init__(self, record: Any, frozen: bool) -> None:
        self.record, self.frozen = record, frozen
        self.fields = {name.replace("*", "=").partition("=")[0]: name for name in record.fields}
        digest = hashlib.sha256(record.name.encode()).hexdigest()[:12]
        super().__init__(f"{'Constants' if frozen else 'Table'}({digest})")

    def type_of(self, name: str) -> Any:
        field = self.fields[name]
        stored = self.record.typeof(field)
        if "*" in field:
            return Vector(numba.from_dtype(np.dtype(field.partition("*")[2])), True, False)
        if isinstance(stored, types.Array):
            return Vector(stored.dtype, self.frozen, not self.frozen)
        return wide(stored)

    def address(self, context: Any, builder: Any, value: Any, name: str) -> Any:
        stored = self.record.typeof(self.fields[name])
        start = builder.gep(value, [WORD(self.record.offset(self.fields[name]))], inbounds=True)
        entry = stored.dtype if isinstance(stored, types.Array) else stored
        return builder.bitcast(start, context.get_data_type(entry).as_pointer())

    def load(self, builder: Any, address: Any) -> Any:
        loaded = builder.load(address)
        if self.frozen:
            loaded.set_metadata("invariant.load", builder.module.add_metadata([]))
        return loaded


register_model(Fields)(models.OpaqueModel)


@infer_getattr
class _FieldType(AttributeTemplate):
    key = Fields

    def generic_resolve(self, kind: Fields, name: str) -> Any:
        return kind.type_of(name) if name in kind.fields else None


@lower_getattr_generic(Fields)
def read_field(context: Any, builder: Any, kind: Fields, value: Any, name: str) -> Any:
    field, result = kind.fields[name], kind.type_of(name)
    stored, address = kind.record.typeof(field), kind.address(context, builder, value, name)
    if "=" in field:
        return context.get_constant(result, int(field.partition("=")[2]))
    if "*" in field:
        data, size = (kind.load(builder, builder.gep(address, [WORD(i)])) for i in range(2))
        return result.make(context, builder, builder.inttoptr(data, BYTE.as_pointer()), size)
    if isinstance(stored, types.Array):
        return result.make(context, builder, address, WORD(stored.shape[0]))
    loaded = context.get_data_as_value(builder, stored, kind.load(builder, address))
    return context.cast(builder, loaded, stored, result)


@lower_setattr_generic(Fields)
def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, stored = signature.args[0], signature.args[0].record.typeof(name)
    value = context.cast(builder, arguments[1], signature.args[1], stored)
    builder.store(value, kind.address(context, builder, arguments[0], name))


def _as_fields(frozen: bool) -> Any:
    @intrinsic
    def convert(typing: Any, records: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = data_of(context, builder, records, arguments[0])
            return builder.bitcast(builder.gep(data, [arguments[1]]), BYTE.as_pointer())

        return Fields(records.dtype, frozen)(records, types.int64), generate

    return convert


# Each takes an array of records, or a pointer to some, and an index.
table_at, constants_at = _as_fields(frozen=False), _as_fields(frozen=True)


def data_of(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The pointer to the first entry of an array or a vector, or a pointer itself."""
    is_pointer = isinstance(kind, types.CPointer)
    return value if is_pointer else context.make_helper(builder, kind, value).data
