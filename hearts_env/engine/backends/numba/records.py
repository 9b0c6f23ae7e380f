"""The records that compiled code works on.

Code is compiled for two kinds of table. The plain one serves every four-seat game without a special
mechanism: it is small, and its loops and branches are settled when it is compiled. The general one
serves any rules.
"""

from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hearts_env.cards import N_CARDS
from hearts_env.engine.backends.numba.memory import CACHE_LINE
from hearts_env.engine.constants import Constants
from hearts_env.engine.layout import Layout
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import FIELDS, MAX_DECK, MAX_EVENTS
from hearts_env.game.rules import MAX_PLAYERS

MAX_MASKS = 64
MAX_NUMBERS = 128

# A mechanism that is not named here works all the same. It is only tested for at run time.
_MECHANISMS_OFF_WHEN_PLAIN = (
    "two_decks", "cancel_rank", "stock", "stock_draw_to_follow", "stock_draw_after_trick", "widow",
    "widow_exchange", "auction", "pot", "moon_choose", "teams",
)  # fmt: skip
_PLAIN = {"players": 4, "actions": N_CARDS, **dict.fromkeys(_MECHANISMS_OFF_WHEN_PLAIN, False)}


class Record:
    """Named values as an array of one record. The names in `compiled_in` become constants."""

    def __init__(self, values: Mapping[str, Any], compiled_in: Collection[str] = ()) -> None:
        arrays = {name: np.asarray(value) for name, value in values.items()}
        names = [f"{n}={int(values[n])}" if n in compiled_in else n for n in values]
        fields = [(n, a.dtype, a.shape) for n, a in zip(names, arrays.values(), strict=True)]
        self.array = np.array([(*arrays.values(), 0)], _record_type((*fields, ("_", "i8"))))
        self.address: int = self.array.ctypes.data


class PackedConstants(Record):
    """Arrays are held by address, so that their sizes may change without compiling again."""

    def __init__(self, constants: Constants) -> None:
        self._arrays, fields = [], dict[str, Any]()
        for name, value in constants.arrays.items():
            if value.ndim:
                held = value.reshape(-1)
                if constants.frozen:
                    held = aligned(value.size, value.dtype)
                    held[:] = value.reshape(-1)
                self._arrays.append(held)
                fields[f"{name}*{value.dtype.name}"] = (held.ctypes.data, len(held))
            else:
                fields[name] = value
        super().__init__(fields)


@lru_cache(maxsize=256)
def records_of(spec: Spec, layout: Layout) -> tuple[Record, Record]:
    """The spec and the layout."""
    at = vars(layout.offsets) | {
        "plane_count": layout.planes,
        "mask_count": len(layout.widths),
        "bit_count": layout.bits,
        "number_count": layout.numbers,
    }
    widths, plain = np.resize(layout.widths, MAX_MASKS), _is_plain(spec)
    return Record(vars(spec), _PLAIN if plain else ()), Record(
        at | {"widths": widths}, at if plain else ()
    )


def table_type(spec: Spec) -> np.dtype[Any]:
    if _is_plain(spec):
        return _table_type(spec.players, N_CARDS, N_CARDS)
    return _table_type(MAX_PLAYERS, MAX_DECK, MAX_EVENTS)


def aligned(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + length].view(dtype)


def _is_plain(spec: Spec) -> bool:
    return spec.events <= N_CARDS and all(vars(spec)[name] == _PLAIN[name] for name in _PLAIN)


@cache
def _record_type(fields: tuple[Any, ...]) -> np.dtype[Any]:
    """Numba finds compiled code fastest when it is given the very same dtype objects."""
    return np.dtype(list(fields), align=True)


@cache
def _table_type(seats: int, cards: int, events: int) -> np.dtype[Any]:
    fields = [(name, each.dtype, each.shape(seats, cards, events)) for name, each in FIELDS.items()]
    # An odd number of cache lines spreads a field of successive tables over all of the cache.
    lines = -(-np.dtype(fields, align=True).itemsize // CACHE_LINE) | 1
    spare = lines * CACHE_LINE - np.dtype(fields, align=True).itemsize
    return np.dtype([*fields, *[("padding", "i1", (spare,))] * (spare > 0)], align=True)
