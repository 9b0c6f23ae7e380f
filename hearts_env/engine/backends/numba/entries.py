"""Machine code that kernels call by its address, so that each piece is compiled once.

Every entry takes six words: the spec, one table or row of numbers, a seat or the row's length, a
row to write, its length, and constants.
"""

from typing import Any

import numpy as np

from hearts_env.cards import N_CARDS
from hearts_env.engine.backends.numba.memory import (
    CACHE_LINE,
    address_of,
    on_stack,
    prefetch_to_write,
    store_16_bits,
    store_52_bits,
    vector_at,
)
from hearts_env.engine.backends.numba.records import MAX_MASKS, MAX_NUMBERS
from hearts_env.engine.backends.numba.values import constants_at, table_at
from hearts_env.engine.backends.numba.views import seat_view
from hearts_env.engine.dialect import pick
from hearts_env.engine.rules.observation import observe

SEAT_TO_ACT = -1
ROWS_AHEAD = 3

# Replaced by a program's function when an entry is compiled for it.
function: Any = None


def on_view(spec: Any, table: Any, seat: int, out: Any, size: int, constants: Any) -> None:
    view = seat_view(constants_at(spec, 0), table_at(table, 0), seat)
    function(view, vector_at(out, size, True), constants_at(constants, 0))


def on_numbers(_: Any, row: Any, length: int, out: Any, size: int, constants: Any) -> None:
    function(vector_at(row, length, False), vector_at(out, size, True), constants_at(constants, 0))


def observation(spec: Any, table: Any, seat: int, row: Any, size: int, layout: Any) -> None:
    masks, numbers = on_stack(np.int64, MAX_MASKS), on_stack(np.int8, MAX_NUMBERS)
    r, at, t = constants_at(spec, 0), constants_at(layout, 0), table_at(table, 0)
    for number in range(at.number_count):
        numbers[number] = 0
    observe(r, at, t, pick(seat == SEAT_TO_ACT, t.seat, seat), masks, numbers)
    for plane in range(at.plane_count):
        prefetch_to_write(address_of(row, ROWS_AHEAD * size + plane * CACHE_LINE), 1)
        store_52_bits(row, plane * N_CARDS, masks[plane])
    # Each store may run on into what comes next, which is at least 16 bytes and written later.
    position = at.plane_count * N_CARDS
    for mask in range(at.plane_count, at.mask_count):
        store_16_bits(row, position, masks[mask])
        for first_bit in range(16, 4 * r.players, 16):
            if first_bit < at.widths[mask]:
                store_16_bits(row, position + first_bit, masks[mask] >> first_bit)
        position += at.widths[mask]
    for number in range(at.number_count):
        row[at.bit_count + number] = numbers[number]
