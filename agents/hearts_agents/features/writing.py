"""Appending features to a vector, in the compiled dialect. They are int8, with `ONE` for 1."""

from typing import Any

import numpy as np

from hearts_env.cards import bit, count, highest
from hearts_env.compiled import append

ONE = 16


def flags(out: Any, *conditions: Any) -> None:
    for condition in conditions:
        append(out, condition * ONE)


def counts(out: Any, *numbers: Any) -> None:
    """Numbers under 32, of which 4 counts as 1."""
    for number in numbers:
        append(out, number * (ONE // 4))


def amount(out: Any, unit: float, number: Any) -> None:
    """A number of any size, of which `unit` counts as 1."""
    scaled = np.rint(np.float32(number) * np.float32(ONE / unit))
    append(out, np.minimum(np.maximum(scaled, -127.0), 127.0))


def one_hot(out: Any, index: Any, size: int) -> None:
    for place in range(size):
        append(out, (index == place) * ONE)


def below_lowest(cards: Any, others: Any) -> Any:
    return count(others & ((cards & -cards) - 1)) * (cards != 0)


def describe_holding(out: Any, mine: Any, others: Any, depth: int) -> None:
    """A holding's length, and how many other cards lie beyond its lowest and highest few."""
    counts(out, count(mine))
    left = mine
    for _ in range(depth):
        counts(out, below_lowest(left, others))
        left = left & (left - 1)
    left = mine
    for _ in range(depth):
        top = bit(highest(left))
        counts(out, count(others & -(top << 1)))
        left = left ^ top


def interleave(out: Any, blocks: Any, size: int) -> None:
    """Append the first entry of every block of `size` entries, then the second, and so on."""
    for entry in range(size):
        for block in range(len(blocks) // size):
            append(out, blocks[block * size + entry])
