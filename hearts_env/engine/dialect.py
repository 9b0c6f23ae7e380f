"""The dialect in which one statement of a rule runs on every back end, and its primitives.

A rule is a plain function of a `Spec`, `r`, and a `Table`, `t`, and reads as if there were one
table. Numba compiles it so, and JAX records it so. NumPy runs it unchanged, with `t` standing for
many tables and each field for an array. That works while a rule keeps to these habits:

- Use `if` and `range` only on `r`, which is the same for every table, or on `anywhere`.
- To branch on a table, write `for u in when(t, condition)`, and use only `u` in the body: values
  read from `t` belong to other rows. To choose between two values, write `pick`.
- Join conditions with `&`, `|` and `~`.
- Add conditions only through `as_number`. To NumPy, True + True is True.
- Write `x = x + 1` for a local, never `x += 1`. NumPy would change every alias of the array, and
  `Rows` remembers the places of the last index by that array's identity. Fields may use `+=`.
- Start a value that a `while` loop builds from `zero_like`, as the loop may never run.

These are the NumPy primitives, with `count`, `highest` and `scramble`. Their twins are in each
other back end's `primitives.py`.
"""

from itertools import repeat
from typing import Any

import numpy as np

from hearts_env.engine.state import FIELDS, Bool, Int, Table, Vector
from hearts_env.support.seeds import scramble

_EACH_BYTE = 0x0101010101010101
_BYTE_TOPS = 0x8080808080808080 - 2**64
_NTH_IN_BYTE = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, kind="stable").reshape(-1)


def when(t: Any, condition: Bool) -> tuple[Table, ...]:
    """The tables where `condition` holds, as one item, or no item if there are none."""
    chosen = np.count_nonzero(condition)
    if chosen == 0:
        return ()
    return (t if chosen == len(condition) else t.subset(condition),)


def anywhere(condition: Bool) -> bool:
    """Return whether `condition` holds at any table, for use in an `if` or a `while`.

    The body may then also run at tables where it is false, and must change nothing there.
    """
    return bool(np.count_nonzero(condition))


def pick(condition: Bool, if_true: Any, if_false: Any) -> Any:
    """Return `if_true` where `condition` holds, and `if_false` elsewhere."""
    return np.where(condition, if_true, if_false)


def as_number(value: Any) -> Int:
    """Turn a condition into 1 or 0, or a fraction into its whole part.

    A fraction whose whole part does not fit 64 bits, such as infinity, gives the least integer.
    """
    value = np.asarray(value)
    if value.dtype.kind == "f":
        value = np.where(np.abs(value) < 2.0**63, value, -(2.0**63))
    return value.astype(np.int64, copy=False)[()]


def zero_like(value: Int) -> Int:
    """Return a 0 for each table."""
    return value & 0


def wrapped(value: Int, limit: int) -> Int:
    """`value % limit`, for a value from 0 to under twice the limit."""
    return value & (limit - 1) if limit & (limit - 1) == 0 else value - limit * (value >= limit)


def nth_bit(mask: Int, n: Int) -> Int:
    """The set bit that has `n` set bits below it."""
    # In each byte, `running` counts the set bits up to and including that byte.
    running = (
        np.bitwise_count(np.ascontiguousarray(mask).view(np.uint8)).view(np.int64) * _EACH_BYTE
    )
    shift = np.bitwise_count(((n * _EACH_BYTE | _BYTE_TOPS) - running) & _BYTE_TOPS) << 3 & 63
    before = (running << 8) >> shift & 0xFF
    return shift + _NTH_IN_BYTE.take((mask >> shift & 0xFF) << 3 | (n - before) & 7)


def below(random: Int, limit: Int) -> Int:
    """A random word as a number from 0 to `limit - 1`. The bias is under one in 10**13."""
    return (((random >> 8) & (2**55 - 1)) * limit) >> 55


def fill(field: Vector, value: int) -> None:
    """Set every entry of a field."""
    field.write_all(repeat(value))


def freshen(t: Any) -> None:
    """Set each field that declares a `fresh` value to it."""
    for name, field in FIELDS.items():
        if field.fresh is not None:
            t.arrays[name][..., t.span] = field.fresh


def erase(t: Any, seen_by: str, unless: Bool, entry: int) -> None:
    """Zero the fields that have this audience. Of those that are seen by entry, only that one."""
    for name, field in FIELDS.items():
        if field.seen_by == seen_by:
            t.arrays[name][entry if field.seen_by_entry else ..., t.span] *= unless


def shuffle(deck: Vector, cards: Any, size: int, key: Int) -> None:
    """Set `deck` to the first `size` of `cards`, shuffled by Fisher and Yates's method."""
    tables = len(key)
    places = np.arange(size)[:, None]
    swaps = below(scramble(key, places), places + 1) * tables + np.arange(tables)
    shuffled = np.empty((size, tables), np.int8)
    flat = shuffled.reshape(-1)
    for place, swap in enumerate(swaps):
        shuffled[place] = flat[swap]
        flat[swap] = cards[place]
    deck.write_all(shuffled)


def cards_between(deck: Vector, start: int, stop: int) -> tuple[Int, Int]:
    """The mask of the cards in a part of the deck, and the mask of those that are there twice."""
    bits = 1 << deck.read_range(start, stop)
    cards = np.bitwise_or.reduce(bits)
    return cards, cards ^ np.bitwise_xor.reduce(bits)
