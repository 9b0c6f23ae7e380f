"""NumPy's arithmetic in JAX, with the dialect's meaning for every operand."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from hearts_env.support.seeds import GAMMA, MIX_1, MIX_2

_LEAST = np.int64(-(2**63))


def counterpart(ufunc: np.ufunc) -> Callable[..., Array]:
    """What computes a ufunc, from operands that are already of its types."""
    return _OWN.get(ufunc) or getattr(jnp, ufunc.__name__)


def converted(value: Array, dtype: np.dtype[Any]) -> Array:
    """A fraction that has no whole part of 64 bits gives the least whole number."""
    if value.dtype.kind == "f" and dtype.kind in "iu":
        value = jnp.where(abs(value) < 2.0**63, value.astype(np.int64), _LEAST)
    return value.astype(dtype)


def highest(mask: Array) -> Array:
    return 63 - lax.clz(mask)


def scramble(word: Array, salt: Array) -> Array:
    z = word.astype(np.uint64) + salt.astype(np.uint64) * GAMMA
    z = (z ^ (z >> 30)) * MIX_1
    z = (z ^ (z >> 27)) * MIX_2
    return (z ^ (z >> 31)).astype(np.int64)


def varying_with(condition: Array, tree: Any) -> Any:
    """The same arrays, but typed as differing between tables if the condition does.

    Sharding refuses to join, index or carry a mixture of both kinds. XLA removes these choices.
    """
    return jax.tree.map(lambda each: jnp.where(condition, each, each), tree)


def stacked(*numbers: Array) -> Array:
    return jnp.stack(varying_with(reduce(jnp.logical_or, numbers) != 0, numbers))


def joined(*arrays: Array) -> Array:
    any_of_them = reduce(jnp.logical_or, (each.any() for each in arrays))
    return jnp.concatenate(varying_with(any_of_them, arrays))


def entry(array: Array, place: Array) -> Array:
    """An entry that is known to be inside the array."""
    own = varying_with(place < 0, array)
    return own.at[place.astype(np.int32)].get(mode="promise_in_bounds", wrap_negative_indices=False)


def computed_once(value: Array) -> Array:
    """The value, divided by a 1 that XLA does not recognise and LLVM does.

    XLA never repeats a division, and it drops `optimization_barrier` before it makes its kernels.
    """
    number = value.astype(np.int8) if value.dtype == bool else value
    zero = (number < number).astype(number.dtype) if number.dtype.kind == "f" else number & ~number
    return lax.div(number, zero + 1).astype(value.dtype)


def _divide(left: Array, right: Array) -> Array:
    # XLA would multiply by the inverse of a constant, after which 3 * x / 3 need not be x.
    return left / lax.optimization_barrier(right)


def _floor_divide(left: Array, right: Array) -> Array:
    by_zero = left / right if left.dtype.kind == "f" else np.int64(0)
    return jnp.where(right == 0, by_zero, left // right)


def _remainder(left: Array, right: Array) -> Array:
    found = left % right
    return found if left.dtype.kind == "i" else jnp.copysign(found, right)


_OWN: dict[np.ufunc, Callable[..., Array]] = {
    np.divide: _divide,
    np.floor_divide: _floor_divide,
    np.remainder: _remainder,
}
