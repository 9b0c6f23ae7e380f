"""The Numba back end: one record for each table, and compiled loops over them."""

import copy
import hashlib
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine import numba_kernels as kernels
from hearts_env.engine.batch import ACCEPTED, Batch, Bytes, Flags, Ints
from hearts_env.engine.layout import Layout
from hearts_env.engine.numba_lanes import SOURCE_FILES
from hearts_env.engine.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.engine.table import COLUMNS

TABLE = np.dtype(
    [(name, each.dtype, (each.length,) if each.length else ()) for name, each in COLUMNS.items()],
    align=True,
)

_EVERY_TABLE = np.zeros(0, np.bool_)
_SEATS_TO_ACT = np.zeros(0, np.int64)
_SOURCE_DIGEST = hashlib.sha256(b"".join(Path(f).read_bytes() for f in SOURCE_FILES)).hexdigest()
_given_types: dict[np.dtype[Any], np.dtype[Any]] = {}


class NumbaBatch(Batch):
    name = "numba"

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        super().__init__(spec, layout, size, threads)
        self._given = _as_record(spec, layout)
        self._tables = np.zeros(size, TABLE)

    def set_spec(self, spec: Spec) -> None:
        self.spec, self._given = spec, _as_record(spec, self.layout)

    @staticmethod
    def bytes_per_table(players: int) -> int:
        return TABLE.itemsize

    def __getitem__(self, field: str) -> NDArray[Any]:
        values = self._tables[field]
        return values[:, : self.spec.players] if COLUMNS[field].per_seat else values

    def take(self, rows: Ints) -> Self:
        taken = copy.copy(self)
        taken.size = len(rows)
        taken._tables = self._tables.take(rows)
        return taken

    def start(self, rows: Ints, first_deals: Ints) -> None:
        kernels.start(self._given, self._tables, rows, first_deals)

    def redeal(self, rows: Ints) -> None:
        kernels.redeal(self._given, self._tables, rows)

    def list_legal(self) -> None:
        kernels.list_legal(self._given, self._tables)

    def step(self, actions: Ints, where: Flags | None, result: StepResult) -> int:
        where = _EVERY_TABLE if where is None else where
        refused: int = kernels.first_refusal(self._given, self._tables, 0, self.size, actions, where)
        if refused == ACCEPTED:
            kernels.step(self._given, self._tables, 0, self.size, actions, where, result)
        return refused

    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None:
        where = _EVERY_TABLE if where is None else where
        kernels.play_out(self._given, self._tables, 0, self.size, seed, where, result)

    def hide(self, seats: Ints) -> None:
        kernels.hide(self._given, self._tables, seats)

    def action_mask(self, out: Flags | None) -> Flags:
        if out is None:
            out = np.empty((self.size, self.spec.actions), np.bool_)
        kernels.action_mask(self._given, self._tables, 0, self.size, out)
        return out

    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes:
        if out is None:
            out = np.empty((self.size, self.layout.size), np.int8)
        seats = _SEATS_TO_ACT if seats is None else seats
        planes = np.empty(self.layout.planes, np.int64)
        kernels.observe(self._given, self._tables, 0, self.size, seats, planes, out)
        return out

    def observe_packed(self, seats: Ints | None, planes: Ints, facts: Bytes) -> None:
        seats = _SEATS_TO_ACT if seats is None else seats
        kernels.observe_packed(self._given, self._tables, 0, self.size, seats, planes, facts)


def _as_record(spec: Spec, layout: Layout) -> NDArray[Any]:
    parts = {"spec": vars(spec), "at": vars(layout.offsets)}
    types = {"spec": np.int64, "at": np.uint16}
    fields: list[Any] = [
        (part, [(name, bool if type(v) is bool else types[part], np.shape(v)) for name, v in values.items()])
        for part, values in parts.items()
    ]
    # Numba's cache watches only the kernels' own file. With the rules' digest in an argument's
    # type, an edit to a rule is compiled afresh.
    kind = np.dtype([*fields, (f"source_{_SOURCE_DIGEST[:16]}", bool)], align=True)
    record = (*(tuple(values.values()) for values in parts.values()), True)
    return np.array([record], _given_types.setdefault(kind, kind))
