"""The JAX twins of the dialect's primitives."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.typing import DTypeLike, NDArray

from hearts_env import cards
from hearts_env.engine import dialect, vectors
from hearts_env.engine.backends.jax import arithmetic, control
from hearts_env.engine.backends.jax.graph import Node, Value, cast, dtype_of, pick
from hearts_env.engine.backends.jax.vectors import (
    GlobalArray,
    Part,
    Vector,
    add_layer,
    constant,
    item,
    vector_of,
)
from hearts_env.engine.backends.numpy import twins as on_numpy
from hearts_env.engine.state import FIELDS
from hearts_env.engine.translation import Translator
from hearts_env.support.seeds import scramble


def _on_words(now: Callable[..., Any], later: Callable[..., Array]) -> Callable[..., Value]:
    def twin(*words: Value) -> Value:
        if any(isinstance(each, Node) for each in words):
            return Node(np.int64, later, *(cast(each, np.int64) for each in words))
        return np.int64(now(*map(np.int64, words)).item())

    return twin


_highest = _on_words(on_numpy.TWINS[cards.highest], arithmetic.highest)


def _lowest(mask: Value) -> Value:
    return _highest(mask & -mask)


def _each(mask: Value) -> Iterator[Value]:
    loop = control.Loop(mask != 0, [cast(mask, np.int64)])
    (left,) = loop.locals
    yield _lowest(left)
    left = left & (left - 1)
    loop.close(left != 0, [left])


def _vector(like: Value, size: int, dtype: DTypeLike) -> Vector:
    size = min(max(int(size), 1), vectors.MAX_ENTRIES)
    return vector_of(np.zeros(size, dtype), size)


def _fill(field: Vector, value: int) -> None:
    field.write_array(0, len(field), np.full(len(field), value, field.dtype))


def _freshen(t: Any) -> None:
    for name, field in FIELDS.items():
        if field.fresh is not None:
            _fill(t.fields[name], field.fresh)


def _shuffle(deck: Vector, ordered: Vector, size: int, key: Value) -> None:
    deck.contents = [Node(deck.dtype, partial(_shuffled, ordered.array[:size], len(deck)), key)]


def _shuffled(ordered: NDArray[Any], room: int, key: Array) -> Array:
    """Each place follows the swaps back to the card that ends there, which needs no scattering.

    It holds an earlier place until that card is found, and then the card's complement.
    """
    places = np.arange(len(ordered))
    swaps = dialect.below(arithmetic.scramble(key, jnp.asarray(places)), places + 1).astype(np.int8)
    found = jnp.arange(room, dtype=np.int8)
    for place, card in reversed(list(enumerate(ordered.tolist()))):
        swap = swaps[place]
        found = jnp.where(found == swap, np.int8(~card), jnp.where(found == place, swap, found))
    return arithmetic.computed_once(~found)


def _cards_between(deck: Vector, start: int, stop: int) -> tuple[Value, Value]:
    bits = np.int64(1) << item(deck.array, slice(start, stop))
    once, odd = (
        Node(np.int64, partial(combine, axes=(0,)), bits)
        for combine in (lax.reduce_or, lax.reduce_xor)
    )
    return once, once ^ odd


def _round(value: Value) -> Value:
    return np.rint(value) if dtype_of(value).kind == "f" else value


class _Type:
    """One of NumPy's types, which is both a vector's type and a conversion."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)

    def __call__(self, value: Value) -> Value:
        return cast(value, self.dtype)


_TWINS: dict[Any, Any] = {
    **{each: on_numpy.TWINS[each] for each in (range, len, cards.bit, vectors.append)},
    **{each: _Type(each) for each in (np.int64, np.float32, np.float64)},
    np.round: _round,
    scramble: _on_words(scramble, arithmetic.scramble),
    cards.count: _on_words(on_numpy.TWINS[cards.count], lax.population_count),
    cards.highest: _highest,
    cards.lowest: _lowest,
    dialect.anywhere: control.Anywhere,
    dialect.as_number: _Type(np.int64),
    dialect.cards_between: _cards_between,
    dialect.fill: _fill,
    dialect.freshen: _freshen,
    dialect.pick: pick,
    dialect.shuffle: _shuffle,
    dialect.when: control.when,
    vectors.add_layer: add_layer,
    vectors.each: _each,
    vectors.part: Part,
    vectors.vector: _vector,
}


class ForJax(Translator):
    """Constants are NumPy's numbers, and so mean what they do on NumPy."""

    def __init__(self) -> None:
        super().__init__(_TWINS)

    def _number(self, number: float) -> Any:
        return np.array(number)[()]

    def _array(self, array: NDArray[Any]) -> GlobalArray:
        return GlobalArray(constant(array), array.shape)
