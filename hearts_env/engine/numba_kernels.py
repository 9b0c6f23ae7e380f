"""The compiled loops: each applies one rule to a run of tables, with the GIL released.

`given` is one record that holds the `Spec` and the observation's offsets. An empty `where` means
every table, and empty `seats` mean the seats to act.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from hearts_env.cards import N_CARDS
from hearts_env.engine import sight, turns
from hearts_env.engine.batch import ACCEPTED
from hearts_env.engine.numba_lanes import OPTIONS, store_cards
from hearts_env.engine.rewards import StepResult
from hearts_env.engine.table import OVER

Kernel = Callable[..., Any]


def compiled(function: Kernel, **options: Any) -> Kernel:
    """Compile at the first call, and cache on disk if any folder is writable."""
    try:
        return numba.njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:
        return numba.njit(nogil=True, **options)(function)


def kernel(function: Kernel) -> Kernel:
    return compiled(function, **OPTIONS)


@kernel
def start(given: Any, tables: Any, rows: Any, first_deals: Any) -> None:
    for i in range(len(rows)):
        turns.start(given[0].spec, tables[rows[i]], first_deals[i])


@kernel
def redeal(given: Any, tables: Any, rows: Any) -> None:
    for row in rows:
        turns.redeal(given[0].spec, tables[row])


@kernel
def list_legal(given: Any, tables: Any) -> None:
    for i in range(len(tables)):
        turns.list_legal(given[0].spec, tables[i])


@kernel
def hide(given: Any, tables: Any, seats: Any) -> None:
    for i in range(len(tables)):
        sight.hide(given[0].spec, tables[i], seats[i])


@kernel
def first_refusal(given: Any, tables: Any, first: int, last: int, actions: Any, where: Any) -> int:
    for i in range(first, last):
        if (len(where) == 0 or where[i]) and turns.refuses(given[0].spec, tables[i], actions[i]):
            return i
    return ACCEPTED


@kernel
def step(
    given: Any, tables: Any, first: int, last: int, actions: Any, where: Any, result: StepResult
) -> None:
    for i in range(first, last):
        t = tables[i]
        if (len(where) == 0 or where[i]) and t.phase != OVER:
            t.action = actions[i]
            turns.step(given[0].spec, t, result)


@kernel
def play_out(
    given: Any, tables: Any, first: int, last: int, seed: int, where: Any, result: StepResult
) -> None:
    for i in range(first, last):
        if (len(where) == 0 or where[i]) and tables[i].phase != OVER:
            turns.play_out(given[0].spec, tables[i], seed, result)


@kernel
def action_mask(given: Any, tables: Any, first: int, last: int, out: Any) -> None:
    for i in range(first, last):
        t, row = tables[i], out[i]
        store_cards(row, 0, t.legal_cards)
        for action in range(N_CARDS, len(row)):
            row[action] = (t.legal_calls >> (action - N_CARDS)) & 1


@kernel
def observe(
    given: Any, tables: Any, first: int, last: int, seats: Any, planes: Any, out: Any
) -> None:
    r, at = given[0].spec, given[0].at
    for i in range(first, last):
        t, row = tables[i], out[i]
        facts = row[len(planes) * N_CARDS :]
        for fact in range(len(facts)):
            facts[fact] = 0
        sight.observe(r, at, t, seats[i] if len(seats) else np.int64(t.seat), planes, facts)
        for plane in range(len(planes)):
            store_cards(row, plane * N_CARDS, planes[plane])


@kernel
def observe_packed(
    given: Any, tables: Any, first: int, last: int, seats: Any, planes: Any, facts: Any
) -> None:
    r, at = given[0].spec, given[0].at
    for i in range(first, last):
        t, row = tables[i], facts[i]
        for fact in range(len(row)):
            row[fact] = 0
        sight.observe(r, at, t, seats[i] if len(seats) else np.int64(t.seat), planes[i], row)
