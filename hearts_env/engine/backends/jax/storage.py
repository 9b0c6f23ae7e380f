"""A table while the rules are being recorded, and the pytree that holds it between steps."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from jax import Array

from hearts_env.engine.backends.jax.graph import Value, cast, node_of
from hearts_env.engine.backends.jax.vectors import Short, Vector, vector_of
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import FIELDS
from hearts_env.support.errors import HeartsError

WORD_BITS = 32
# The deck has room for a multiple of this, since a processor shuffles so many cards at once.
_CARDS_AT_ONCE = 32


class Table:
    """The `t` of the rules. Every field starts as 0."""

    fields: dict[str, Vector]

    def __init__(self, spec: Spec) -> None:
        vars(self)["fields"] = {}
        room = spec.deck_size + -spec.deck_size % _CARDS_AT_ONCE
        for name, field in FIELDS.items():
            (size,) = field.shape(spec.players, room, spec.events) or (1,)
            self.fields[name] = vector_of(np.zeros(size, field.dtype), size)

    def __getattr__(self, name: str) -> Any:
        return self.fields[name] if FIELDS[name].each else self.fields[name][0]

    def __setattr__(self, name: str, value: Value) -> None:
        self.fields[name][0] = value


class Stored(NamedTuple):
    """The short fields, end to end, and the long ones.

    JAX has no 64-bit numbers by default, so the words are uint32. Each is an array of its own,
    which under `vmap` lets one instruction work on several tables.
    """

    words: tuple[Array, ...]
    arrays: dict[str, Array]


class Packing:
    """Where each field lies in a `Stored`. Those that are `constant` take no room."""

    def __init__(self, spec: Spec, constant: Mapping[str, list[Value]]) -> None:
        self._spec, self._constant = spec, constant

    def packed(self, t: Table) -> Stored:
        short, long = self._kept(t)
        values = [value for field in short for value in field.contents]
        widths = [8 * value.dtype.itemsize for value in values]
        arrays = {name: field.array for name, field in long.items()}
        return Stored(tuple(words_of(values, widths)), arrays)

    def unpacked(self, stored: Stored) -> Table:
        t, start = Table(self._spec), 0
        short, long = self._kept(t)
        size = sum(field.dtype.itemsize * len(field) for field in short)
        if len(stored.words) != -(-8 * size // WORD_BITS):
            raise HeartsError("This state is from an environment with other rules or settings.")
        words = [cast(node_of(word), np.int64) for word in stored.words]
        for field in short:
            width, values = 8 * field.dtype.itemsize, []
            for _ in range(len(field)):
                word, shift = divmod(start, WORD_BITS)
                high = words[word + 1] << WORD_BITS if width > WORD_BITS else 0
                values.append(cast(words[word] >> shift | high, field.dtype))
                start += width
            field.contents = values
        for name, each in long.items():
            each.contents = [node_of(stored.arrays[name])]
        for name, contents in self._constant.items():
            t.fields[name].contents = contents
        return t

    def _kept(self, t: Table) -> tuple[list[Short], dict[str, Vector]]:
        """The widest come first, so that no narrow entry lies across two words."""
        kept = {name: field for name, field in t.fields.items() if name not in self._constant}
        short = [field for field in kept.values() if isinstance(field, Short)]
        long = {name: field for name, field in kept.items() if not isinstance(field, Short)}
        return sorted(short, key=lambda field: -field.dtype.itemsize), long


def words_of(values: Sequence[Value], widths: Sequence[int]) -> list[Value]:
    """The low bits of some numbers, joined end to end into uint32."""
    words: list[Value] = [0] * -(-sum(widths) // WORD_BITS)
    for value, start, width in zip(values, accumulate((0, *widths)), widths, strict=False):
        bits = cast(value, np.int64) & ((1 << width) - 1 if width < 64 else -1)
        for word in range(start // WORD_BITS, -(-(start + width) // WORD_BITS)):
            shift = start - word * WORD_BITS
            words[word] = words[word] | (bits << shift if shift >= 0 else bits >> -shift)
    return [cast(word, np.uint32) for word in words]
