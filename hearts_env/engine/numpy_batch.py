"""The NumPy back end: one array for each field, and each rule applied to many tables at once."""

import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS
from hearts_env.engine import sight, turns
from hearts_env.engine.batch import ACCEPTED, Batch, Bytes, Flags, Ints
from hearts_env.engine.lanes import when
from hearts_env.engine.layout import Layout
from hearts_env.engine.numpy_rows import Entries, Rows
from hearts_env.engine.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.engine.table import COLUMNS, OVER, Column, Table

# Larger batches are worked in blocks, whose temporary arrays stay in the processor's cache.
BLOCK = 8192


class NumpyBatch(Batch):
    name = "numpy"

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        super().__init__(spec, layout, size, threads)
        self._arrays = {
            name: np.zeros((*_entries(column, spec.players), size), column.dtype)
            for name, column in COLUMNS.items()
        }

    @staticmethod
    def bytes_per_table(players: int) -> int:
        return sum(np.zeros(_entries(each, players), each.dtype).nbytes for each in COLUMNS.values())

    def __getitem__(self, field: str) -> NDArray[Any]:
        return self._arrays[field].T

    def take(self, rows: Ints) -> Self:
        taken = copy.copy(self)
        taken.size = len(rows)
        taken._arrays = {name: array.take(rows, -1) for name, array in self._arrays.items()}
        return taken

    def start(self, rows: Ints, first_deals: Ints) -> None:
        for span, t in self._blocks_of(rows):
            turns.start(self.spec, t, first_deals[span])

    def redeal(self, rows: Ints) -> None:
        for _, t in self._blocks_of(rows):
            turns.redeal(self.spec, t)

    def list_legal(self) -> None:
        for _, t in self._blocks():
            turns.list_legal(self.spec, t)

    def step(self, actions: Ints, where: Flags | None, result: StepResult) -> int:
        for span, t in self._blocks():
            refused = turns.refuses(self.spec, t, actions[span])
            if where is not None:
                refused &= where[span]
            if refused.any():
                return int(span.start + refused.argmax())
        for t in self._running(where):
            t.action = actions[t.span]
            turns.step(self.spec, t, result)
        return ACCEPTED

    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None:
        for t in self._running(where):
            turns.play_out(self.spec, t, seed, result)

    def hide(self, seats: Ints) -> None:
        for span, t in self._blocks():
            sight.hide(self.spec, t, seats[span])

    def action_mask(self, out: Flags | None) -> Flags:
        masks = [self["legal_cards"]]
        if self.spec.actions > N_CARDS:
            masks = [masks[0] | self["legal_calls"] << N_CARDS, self["legal_calls"] >> 64 - N_CARDS]
        mask = _unpack(np.stack(masks, axis=1), self.spec.actions).view(np.bool_)
        if out is None:
            return mask
        out[:] = mask
        return out

    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes:
        layout = self.layout
        if out is None and not 0 < self.size <= BLOCK:
            out = np.empty((self.size, layout.size), np.int8)
        for span, planes, facts in self._observed(seats):
            block = _unpack(_end_to_end(planes), layout.size)
            block[:, layout.planes * N_CARDS :] = facts.T
            if out is None:
                return block
            out[span] = block
        assert out is not None
        return out

    def observe_packed(self, seats: Ints | None, planes: Ints, facts: Bytes) -> None:
        for span, block_planes, block_facts in self._observed(seats):
            planes[span], facts[span] = block_planes.T, block_facts.T

    def _observed(self, seats: Ints | None) -> Iterator[tuple[slice, Ints, Bytes]]:
        for span, t in self._blocks():
            size = len(t.rows)
            planes = np.empty((self.layout.planes, size), np.int64)
            facts = np.zeros((self.layout.facts, size), np.int8)
            seat = t.seat if seats is None else seats[span]
            by_table = Entries(facts, np.arange(size), slice(None))
            sight.observe(self.spec, self.layout.offsets, t, seat, planes, by_table)
            yield span, planes, facts

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        for span in _spans(self.size):
            yield span, Rows(self._arrays, np.arange(span.start, span.stop), span)

    def _blocks_of(self, rows: Ints) -> Iterator[tuple[slice, Any]]:
        for span in _spans(len(rows)):
            yield span, Rows(self._arrays, rows[span], rows[span])

    def _running(self, where: Flags | None) -> Iterator[Table | Any]:
        for span, t in self._blocks():
            running = self["phase"][span] != OVER
            yield from when(t, running if where is None else running & where[span])


def _spans(size: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, size)) for start in range(0, size, BLOCK))


def _entries(column: Column, players: int) -> tuple[int, ...]:
    return (players,) if column.per_seat else (column.length,) if column.length else ()


def _end_to_end(planes: Ints) -> Ints:
    """Join the 52-bit planes of each table into one string of bits, to unpack in one pass."""
    words = np.zeros((len(planes) * N_CARDS // 64 + 2, planes.shape[1]), np.int64)
    for number, plane in enumerate(planes):
        word, shift = divmod(number * N_CARDS, 64)
        words[word] |= plane << shift
        if shift + N_CARDS > 64:
            np.right_shift(plane, 64 - shift, out=words[word + 1])
    return words[:-1].T


def _unpack(words: Ints, width: int) -> Bytes:
    as_bytes = np.ascontiguousarray(words, "<i8").view(np.uint8)
    return np.unpackbits(as_bytes, 1, width, "little").view(np.int8)
