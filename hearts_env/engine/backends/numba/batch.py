"""`NumbaBatch`: an array of records, and calls of the kernels, each compiled when first needed."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, Self

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from hearts_env.engine.backends.batch import Batch, Bytes, Flags, Ints
from hearts_env.engine.backends.numba import entries, kernels, records, threads
from hearts_env.engine.backends.numba.compiler import compile_entry, compile_kernel
from hearts_env.engine.backends.stepper import Stepper
from hearts_env.engine.constants import Constants
from hearts_env.engine.layout import Layout
from hearts_env.engine.programs import NO_PLAYERS, RATING, Kind, Program, Seated
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import FIELDS
from hearts_env.support.errors import HeartsError

# The rough microseconds for one table, which decide how many threads are worth waking. A step,
# a mask and an observation count alike, so that all three leave a table in the same core's cache.
STEP_COST, OBSERVATION_COST, PLAYOUT_COST = 0.035, 0.035, 1.5

_EVERY_TABLE, _NO_NUMBERS = np.zeros(0, np.bool_), np.zeros(0, np.int64)
_NO_MASK, _NO_OBSERVATION = np.zeros((0, 0), np.bool_), np.zeros((0, 0), np.int8)
_WORD = np.dtype(np.int64)


class _Code:
    """The kernels for one kind of table, whose spec and records have these `types`."""

    def __init__(self, *types: np.dtype[Any]) -> None:
        self.types, self.compiled = types, dict[Any, Any]()
        self.of_players = Kind(True, RATING, self)

    def kernel(self, function: Any, *arguments: Any) -> Callable[..., Any]:
        if function not in self.compiled:
            self.compiled[function] = compile_kernel(function, arguments)
        return self.compiled[function]

    def share(self, function: Any, rows: int, cost: float, most: int, *arguments: Any) -> Any:
        kernel = self.compiled.get(function) or self.kernel(function, threads.alone(0), *arguments)
        return threads.share(kernel, rows, cost, most, *arguments)


_code_for = cache(_Code)


class NumbaBatch(Batch):
    name = "numba"

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        super().__init__(spec, layout, size, threads)
        self._tables = records.aligned(size, records.table_type(spec))
        self.set_spec(spec)

    def set_spec(self, spec: Spec) -> None:
        self.spec, (self._spec, self._layout) = spec, records.records_of(spec, self.layout)
        self._code = _code_for(self._spec.array.dtype, self._tables.dtype)

    @staticmethod
    def bytes_per_table(spec: Spec) -> int:
        return records.table_type(spec).itemsize

    def __getitem__(self, field: str) -> NDArray[Any]:
        spec, values = self.spec, self._tables[field]
        if values.ndim == 1:
            return values
        return values[:, : FIELDS[field].shape(spec.players, spec.deck_size, spec.events)[0]]

    def take(self, rows: Ints) -> Self:
        taken = _as_bytes(self._tables).take(rows, 0).view(self._tables.dtype).reshape(-1)
        return self._twin(size=len(rows), _tables=taken)

    def hidden_copy(self, rows: Ints, seats: Ints) -> Self:
        hidden = np.empty(len(rows), self._tables.dtype)
        self._call(kernels.hidden_copy, rows, seats, hidden)
        return self._twin(size=len(rows), _tables=hidden)

    def deal(self, rows: Ints, first_deals: Ints | None) -> None:
        self._call(kernels.deal, rows, _NO_NUMBERS if first_deals is None else first_deals)

    def advance(
        self,
        script: Ints,
        where: Flags | None,
        result: StepResult,
        seated: Seated = NO_PLAYERS,
        mask: Flags | None = None,
        observation: Bytes | None = None,
        check: bool = True,
    ) -> int:
        arguments, cost = self._for_advance(script, where, result, seated, mask, observation), 0.0
        if len(seated.seats):
            cost = seated.players.cost
            if seated.players.editable:
                seated.players.load(seated.players.editable)
        cost += STEP_COST * script.shape[1] + OBSERVATION_COST * (observation is not None)
        check = check and script.size > 0
        return self._code.share(kernels.advance, self.size, cost, self.threads, check, *arguments)

    def stepper(self) -> Stepper:
        stepper = Stepper(self.spec, self.layout)
        addresses = self._observer(), self._layout.address
        arguments = (self._spec.array, self._tables, stepper.record, *addresses)
        kernel: Any = self._code.kernel(kernels.step_one, *arguments, 0)
        # Numba's look at the arguments' types takes longer than a lone table's step.
        stepper.step = partial(kernel.get_overload(kernel.signatures[0]), *arguments)
        return stepper

    def load_players(self, programs: Sequence[Program | None]) -> Any:
        return _Players(programs, self._code.of_players, self.spec.players)

    def choose(self, program: Program) -> Ints:
        actions = np.empty(self.size, np.int64)
        entry, constants = _load(program, self._code.of_players)
        players = np.array([(entry, constants.address)], np.int64)
        self._share(kernels.choices, program.cost, players, NO_PLAYERS.noise, actions)
        return actions

    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None:
        where = _EVERY_TABLE if where is None else where
        self._share(kernels.play_out, PLAYOUT_COST, seed, where, result)

    def run(self, program: Program, seats: Ints, out: NDArray[Any]) -> None:
        entry, constants = _load(program, Kind(True, out.dtype, self._code))
        _call_for_each(
            entry,
            self._spec.address,
            self._tables,
            seats,
            out,
            constants.address,
            program.cost,
            self.threads,
        )

    @staticmethod
    def run_on_numbers(program: Program, rows: Ints, out: NDArray[Any], threads: int) -> None:
        entry, constants = _load(program, Kind(False, out.dtype))
        lengths = np.full(len(rows), rows.shape[1])
        _call_for_each(entry, 0, rows, lengths, out, constants.address, program.cost, threads)

    def random_actions(self, luck: Ints) -> Ints:
        actions = np.empty(self.size, np.int64)
        self._call(kernels.random_actions, luck, actions)
        return actions

    def action_mask(self, out: Flags | None) -> Flags:
        if out is None:
            out = np.empty((self.size, self.spec.actions), np.bool_)
        self._share(kernels.action_mask, STEP_COST, out)
        return out

    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes:
        if out is None:
            out = np.empty((self.size, self.layout.size), np.int8)
        _call_for_each(
            self._observer(), self._spec.address, self._tables,
            _NO_NUMBERS if seats is None else seats,
            out, self._layout.address, OBSERVATION_COST, self.threads,
        )  # fmt: skip
        return out

    def observe_packed(self, seats: Ints | None, masks: Ints, numbers: Bytes) -> None:
        seats = _NO_NUMBERS if seats is None else seats
        self._share(kernels.observe_packed, STEP_COST, self._layout.array, seats, masks, numbers)

    def _for_advance(
        self,
        script: Ints,
        where: Flags | None,
        result: StepResult,
        seated: Seated,
        mask: Flags | None,
        observation: Bytes | None,
    ) -> tuple[Any, ...]:
        return (
            self._spec.array, self._tables, script, _EVERY_TABLE if where is None else where,
            seated.players.addresses if len(seated.seats) else NO_PLAYERS.players, *seated[1:],
            _NO_MASK if mask is None else mask,
            *((_NO_OBSERVATION, 0) if observation is None else (observation, self._observer())),
            self._layout.address, result,
        )  # fmt: skip

    def _call(self, function: Any, *arguments: Any) -> None:
        arguments = (self._spec.array, self._tables, *arguments)
        self._code.kernel(function, *arguments)(*arguments)

    def _share(self, function: Any, cost: float, *arguments: Any) -> None:
        tables = (self._spec.array, self._tables)
        self._code.share(function, self.size, cost, self.threads, *tables, *arguments)

    def _observer(self) -> int:
        compiled, entry = self._code.compiled, entries.observation
        if entry not in compiled:
            signature = _signature(*self._code.types, np.int8, self._layout.array.dtype)
            compiled[entry] = compile_entry(entry, signature).address
        return compiled[entry]


class _Players:
    """For each compiled player, the addresses of its machine code and of its constants."""

    def __init__(self, programs: Sequence[Program | None], kind: Kind, seats: int) -> None:
        self._programs, self._kind, self._in_use = programs, kind, dict[int, Any]()
        self.addresses = np.zeros((len(programs), 2), np.int64)
        self.cost = seats * max((each.cost for each in programs if each), default=0)
        self.load([row for row, each in enumerate(programs) if each])
        self.editable = [row for row, each in enumerate(programs) if each and each.may_be_edited]

    def load(self, rows: list[int]) -> None:
        for row in rows:
            entry, constants = loaded = _load(self._programs[row], self._kind)
            if loaded != self._in_use.get(row):
                self.addresses[row], self._in_use[row] = (entry, constants.address), loaded


def _load(program: Any, kind: Kind) -> tuple[int, records.PackedConstants]:
    """The address of a program's machine code, and its constants, which the caller must keep."""
    entry, constants = program.built(kind, _compile)
    return entry, constants.packed or _packed(constants)


def _packed(constants: Constants) -> Any:
    constants.packed = constants.packed or records.PackedConstants(constants)
    return constants.packed


def _compile(function: Any, kind: Kind, constants: Constants) -> int:
    entry = entries.on_view if kind.on_view else entries.on_numbers
    storage = kind.storage.types if kind.on_view else (_WORD, _WORD)
    signature = _signature(*storage, kind.out, _packed(constants).array.dtype)
    try:
        return compile_entry(entry, signature, function).address
    except numba.NumbaError as error:
        raise HeartsError(
            f"{function.__qualname__} does not keep to the dialect of hearts_env.compiled. "
            f"Numba says: {_cause(error)}"
        ) from error


def _cause(error: Exception) -> str:
    """Numba nests a message for each call. The last failure is the one in the user's code."""
    lines = str(error).rpartition("Failed in nopython mode")[2].splitlines()[1:]
    place = next((line.strip() for line in lines if line.lstrip().startswith("File")), "")
    return f"{next((line.strip() for line in lines if line.strip()), error)} {place}".rstrip(": ")


def _signature(*kinds: Any) -> Any:
    spec, source, out, constants = (types.CPointer(numba.from_dtype(each)) for each in kinds)
    return types.void(spec, source, types.int64, out, types.int64, constants)


def _call_for_each(
    entry: int,
    spec: int,
    sources: Any,
    seats: Ints,
    out: Any,
    constants: int,
    cost: float,
    most: int,
) -> None:
    rows = (_as_bytes(sources), seats, _as_bytes(out), out.shape[1])
    _code_for().share(kernels.call_for_each, len(out), cost, most, entry, spec, *rows, constants)


def _as_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    return (rows[:, None] if rows.ndim == 1 else rows).view(np.uint8)
