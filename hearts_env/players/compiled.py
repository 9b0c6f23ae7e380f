"""Functions, players and observations that are written once and run by either back end."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.choice import batch_type
from hearts_env.engine.programs import UNRATED, Program
from hearts_env.game.rules import Rules
from hearts_env.players.agent import Agent
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.view import View

_NUMBERS = tuple(map(np.dtype, ("i1", "i2", "i4", "i8", "f4", "f8")))
_WIDEST = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}

Method = TypeVar("Method", bound=Callable[..., Mapping[str, Any]])


class Function:
    """`function(source, out, constants)` in the dialect, compiled when it is first used.

    `cost` is the rough microseconds for one row, which decides whether threads are worth waking.
    """

    def __init__(self, function: Callable[..., None], cost: float = 1.0) -> None:
        self._program = Program(function, {}, cost, {})

    def __getstate__(self) -> tuple[Any, ...]:
        return self._program.function, self._program.constants, self._program.cost

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._program = Program(*state, machine_code={})  # type: ignore[misc]

    def using(self, constants: Mapping[str, Any]) -> "Function":
        """The same function, with these numbers and arrays as the fields of its third argument."""
        own, twin = self._program, object.__new__(Function)
        checked = {name: _constant(name, value) for name, value in constants.items()}
        twin._program = Program(own.function, checked, own.cost, own.machine_code)
        return twin

    def __call__(
        self, source: View | NDArray[np.int64], out: NDArray[Any], *, like: View | None = None
    ) -> NDArray[Any]:
        """Run it on each row of a view, or of an (n, k) array of whole numbers. Returns `out`.

        `out` is (n, size), and keeps whatever is not written. An array is worked on by the back
        end and the threads of the view `like`, or else by one thread of the best back end.
        """
        fits = isinstance(out, np.ndarray) and out.ndim == 2 and out.dtype in _NUMBERS
        if not (fits and out.flags.carray and out.shape[1] and len(out) == len(source)):
            raise HeartsError(
                f"out must be a writable, C-contiguous array of signed numbers, with the shape "
                f"({len(source)}, 1 or more)."
            )
        if isinstance(source, View):
            source._batch.run(self._program, source.seat, out)
            return out
        rows = np.asarray(source)
        if rows.ndim != 2 or not rows.shape[1] or rows.dtype.kind not in "iu":
            raise HeartsError(f"Give a View or rows of whole numbers, not {brief(source)}.")
        kind, threads = (
            (type(like._batch), like._batch.threads) if like else (batch_type("auto"), 1)
        )
        kind.run_on_numbers(self._program, np.ascontiguousarray(rows, np.int64), out, threads)
        return out


def computed_once(constants: Method) -> Method:
    """Marks a `constants` method that is slow, and whose result depends on the rules alone."""
    vars(constants)["computed_once"] = True
    return constants


class _ByRules:
    """Keeps one function ready for the rules in hand."""

    _ready: tuple[Rules, Function] | None = None

    def constants(self, rules: Rules) -> Mapping[str, Any]:
        """The numbers and arrays that the function reads, worked out in plain Python."""
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_ready"}

    def _function(self, function: Any, rules: Rules, cost: float) -> Function:
        ready = self._ready
        if ready is None or not (ready[0] is rules or ready[0] == rules):
            if hasattr(function, "__self__"):
                raise HeartsError(f"{function.__qualname__} must be a @staticmethod.")
            plain = Function(function, cost) if ready is None else ready[1]
            ready = self._ready = rules, plain.using(self.constants(rules))
        return ready[1]


class Player(_ByRules, Agent):
    """An agent that tables play without returning to Python, unless `act` is overridden."""

    compiled_cost = 0.3
    """Roughly the microseconds for one decision under Numba. It decides how many threads play."""

    @staticmethod
    @abstractmethod
    def rate(view: Any, ratings: Any, constants: Any, /) -> None:
        """Write `ratings[action]`. The best legal action is played, and ties go to the lowest.

        An action that is not rated comes last. A forced card is played without asking.
        """

    def ratings(self, view: View) -> NDArray[np.float64]:
        """(n, actions): what `rate` wrote, and -inf elsewhere."""
        unrated = np.full((len(view), len(view.rules.action_names)), UNRATED)
        return self._function(self.rate, view.rules, self.compiled_cost)(view, unrated)

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        return view._batch.choose(self._program(view.rules))

    def as_compiled_player(self) -> "Player | None":
        return self if getattr(self.act, "__func__", None) is Player.act else None

    def _program(self, rules: Rules) -> Program:
        return self._function(self.rate, rules, self.compiled_cost)._program


class Observation(_ByRules, Encoding):
    """An encoding that a function writes, into a row of zeros of the type `dtype`."""

    dtype: Any = np.int8

    @staticmethod
    @abstractmethod
    def write(view: Any, out: Any, constants: Any, /) -> None: ...

    def encode(self, view: View) -> NDArray[Any]:
        out = np.zeros((len(view), self.size(view.rules)), self.dtype)
        return self._function(self.write, view.rules, 1.0)(view, out)


def _constant(name: str, value: object) -> NDArray[Any]:
    array = np.asarray(value)
    if not name.isidentifier() or array.dtype.kind not in _WIDEST or not array.size:
        raise HeartsError(f"The constant {name} must be a number or numbers, not {brief(value)}.")
    if array.ndim:
        return (
            array
            if array.dtype in _NUMBERS
            else array.astype(np.result_type(array, np.int8, np.int32))
        )
    return array.astype(_WIDEST[array.dtype.kind])
