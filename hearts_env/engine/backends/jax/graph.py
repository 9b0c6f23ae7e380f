"""Values that are still to be computed. What follows from constants is computed at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import count
from typing import Any

import jax.numpy as jnp
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from hearts_env.engine.backends.jax import arithmetic
from hearts_env.engine.checker import Refusal
from hearts_env.engine.dialect import as_number

# A node, or a constant of NumPy's.
Value = Any

# The type of a loop's node, whose value is all that the loop carries.
LOOP = np.dtype(object)
MAX_STEPS_REPEATED = 12

_serials = count()


class Node(NDArrayOperatorsMixin):
    """`work(*arguments)` in JAX. Its `serial` is higher than those of the nodes that it needs."""

    __slots__ = ("arguments", "dtype", "serial", "work")

    def __init__(self, dtype: DTypeLike, work: Callable[..., Any], *arguments: Value) -> None:
        self.dtype, self.work, self.arguments = np.dtype(dtype), work, arguments
        self.serial = next(_serials)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **_: Any) -> Value:
        *types, result = ufunc.resolve_dtypes((*map(dtype_of, operands), None))
        return Node(result, arithmetic.counterpart(ufunc), *map(cast, operands, types))

    def __index__(self) -> int:
        raise Refusal(
            "This changes in a `while anywhere` loop, so on JAX it differs from table to table. "
            "Loop over a range instead."
        )

    __bool__ = __index__


def dtype_of(value: Value) -> np.dtype[Any]:
    return value.dtype if isinstance(value, Node) else np.asarray(value).dtype


def cast(value: Value, dtype: DTypeLike) -> Value:
    dtype = np.dtype(dtype)
    if isinstance(value, Node):
        return value if value.dtype == dtype else Node(dtype, _converter(dtype), value)
    return np.asarray(as_number(value) if dtype.kind in "iu" else value).astype(dtype)[()]


@cache
def _converter(dtype: np.dtype[Any]) -> Callable[..., Any]:
    return partial(arithmetic.converted, dtype=dtype)


def is_same(one: Value, other: Value) -> bool:
    """Whether two values are known to be equal."""
    if isinstance(one, Node) or isinstance(other, Node):
        return one is other
    return dtype_of(one) == dtype_of(other) and one.tobytes() == other.tobytes()


def pick(condition: Value, if_true: Value, if_false: Value) -> Value:
    dtype = np.result_type(dtype_of(if_true), dtype_of(if_false))
    if_true, if_false = cast(if_true, dtype), cast(if_false, dtype)
    if not isinstance(condition, Node):
        return if_true if condition else if_false
    if is_same(if_true, if_false):
        return if_true
    return Node(dtype, jnp.where, cast(condition, bool), if_true, if_false)


def needed_for(values: Iterable[Value], is_known: Callable[[Node], bool]) -> list[Node]:
    """The nodes to compute in order to have these values, in an order that works."""
    found: dict[int, Node] = {}
    waiting = list(values)
    while waiting:
        node = waiting.pop()
        if isinstance(node, Node) and node.serial not in found and not is_known(node):
            found[node.serial] = node
            waiting += node.arguments
    return [found[serial] for serial in sorted(found)]


def computed(values: Sequence[Value], given: Iterable[tuple[Node, Any]] = ()) -> list[Any]:
    """The values as arrays of JAX's, given those of some nodes."""
    known = {node.serial: array for node, array in given}

    def array_of(value: Value) -> Any:
        return known[value.serial] if isinstance(value, Node) else jnp.asarray(value)

    nodes = needed_for(values, lambda node: node.serial in known)
    shared = _worth_sharing(nodes, values)
    for node in nodes:
        array = node.work(*map(array_of, node.arguments))
        known[node.serial] = arithmetic.computed_once(array) if node.serial in shared else array
    return list(map(array_of, values))


def _worth_sharing(nodes: list[Node], results: Sequence[Value]) -> set[int]:
    """XLA makes a kernel for each result, and on a CPU each kernel computes all that it needs anew.

    These nodes are needed more than once and take many steps, so they get kernels of their own.
    """
    uses = Counter(_serials_of([*results, *(each for node in nodes for each in node.arguments)]))
    shared, steps = set[int](), dict[int, set[int]]()
    for node in nodes:
        if node.dtype != LOOP:
            earlier = (steps.get(each, ()) for each in _serials_of(node.arguments))
            needed = {node.serial}.union(*earlier)
            if uses[node.serial] > 1 and len(needed) > MAX_STEPS_REPEATED:
                shared.add(node.serial)
            else:
                steps[node.serial] = needed
    return shared


def _serials_of(values: Iterable[Value]) -> list[int]:
    return [each.serial for each in values if isinstance(each, Node)]


def node_of(array: Any) -> Node:
    """An array of JAX's as a node."""
    return Node(array.dtype, lambda: array)
