"""Functions, players and observations that are written once and run by either back end."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.choice import batch_type
from hearts_env.engine.constants import NUMBERS
from hearts_env.engine.programs import UNRATED, Program
from hearts_env.game.rules import Rules
from hearts_env.players.agent import Agent
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.view import View

Method = TypeVar("Method", bound=Callable[..., Mapping[str, Any]])


class Function:
    """A function `f(source, out, constants)` in the dialect, compiled when it is first used.

    `cost` is roughly the microseconds for one row. It decides whether more threads are worth using.

    >>> import numpy as np
    >>> from hearts_env import Tables
    >>> from hearts_env.cards import count, suit_cards
    >>> from hearts_env.compiled import Function
    >>> def suit_lengths(view, out, constants):
    ...     for suit in range(4):
    ...         out[suit] = count(view.hand & suit_cards(suit))
    >>> view = Tables("standard", 2, seed=0).view()
    >>> Function(suit_lengths)(view, np.zeros((2, 4), np.int8)).tolist()
    [[3, 2, 2, 6], [2, 2, 5, 4]]
    """

    def __init__(self, function: Callable[..., None], cost: float = 1.0) -> None:
        self._program = Program(function, dict, cost, computed_once=True)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._program.function, self._program.constants.given, self._program.cost

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        function, constants, cost = state
        self._program = Program(function, dict(constants).copy, cost)

    def using(self, constants: Mapping[str, Any]) -> "Function":
        """Return the same function with these numbers and arrays as the fields of `constants`.

        The arrays are read afresh in each call.
        """
        twin = object.__new__(Function)
        twin.__setstate__((self._program.function, constants, self._program.cost))
        return twin

    def __call__(
        self, source: View | NDArray[np.int64], out: NDArray[Any], *, like: View | None = None
    ) -> NDArray[Any]:
        """Run it on each row of a view, or of an (n, k) array of whole numbers. Returns `out`.

        `out` is (n, size), and keeps whatever is not written. An array is worked on by the back
        end and the threads of the view `like`, or else by one thread of the best back end.
        """
        fits = isinstance(out, np.ndarray) and out.ndim == 2 and out.dtype in NUMBERS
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
    """Mark a `constants` method that is slow and depends on the rules alone, to cache it."""
    vars(constants)["computed_once"] = True
    return constants


class _CompiledForRules:
    """Keeps one function ready for the rules in hand."""

    _ready: tuple[Rules, Function] | None = None

    @computed_once
    def constants(self, rules: Rules) -> Mapping[str, Any]:
        """The numbers and arrays that the function reads, worked out in plain Python.

        An override is called before each use, so that changes to the object take effect, unless
        it is marked `computed_once`.
        """
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_ready"}

    def _function(self, function: Any, rules: Rules, cost: float) -> Function:
        ready = self._ready
        fits = ready and (ready[0] is rules or ready[0] == rules)
        if ready is None or not fits or ready[1]._program.function is not function:
            if hasattr(function, "__self__"):
                raise HeartsError(f"{function.__qualname__} must be a @staticmethod.")
            once, made = hasattr(self.constants, "computed_once"), object.__new__(Function)
            made._program = Program(function, lambda: self.constants(rules), cost, once)
            ready = self._ready = rules, made
        return ready[1]


class Player(_CompiledForRules, Agent):
    """An agent that plays inside the engine, without returning to Python for each move.

    Subclass it and write `rate`. A subclass that overrides `act` is called from Python again.

    >>> import numpy as np
    >>> from hearts_env import Position
    >>> from hearts_env.compiled import Player, each
    >>> class HighestRank(Player):
    ...     @staticmethod
    ...     def rate(view, ratings, constants):
    ...         for card in each(view.legal_cards):
    ...             ratings[card] = card % 13
    >>> view = Position(hand="S:Q64 H:A72 D:J98 C:T653").view()
    >>> view.rules.action_names[HighestRank().act(view, np.random.default_rng(0))[0]]
    'AH'
    """

    compiled_cost = 0.3
    """Roughly the microseconds for one decision under Numba. It decides how many threads play."""

    @staticmethod
    @abstractmethod
    def rate(view: Any, ratings: Any, constants: Any, /) -> None:
        """Write `ratings[action]`. The best legal action is played, and ties go to the lowest.

        An action that is not rated comes last. A forced card is played without asking.
        """

    def ratings(self, view: View) -> NDArray[np.float64]:
        """Return what `rate` wrote for each row, in shape (n, actions), with -inf elsewhere."""
        unrated = np.full((len(view), len(view.rules.action_names)), UNRATED)
        return self._function(self.rate, view.rules, self.compiled_cost)(view, unrated)

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        return view._batch.choose(self._program(view.rules))

    def as_compiled_player(self) -> "Player | None":
        return self if getattr(self.act, "__func__", None) is Player.act else None

    def _program(self, rules: Rules) -> Program:
        return self._function(self.rate, rules, self.compiled_cost)._program


class Observation(_CompiledForRules, Encoding):
    """An encoding that is written in the dialect. Subclass it, and write `parts` and `write`.

    `write` fills in one observation, which starts as zeros of the type `dtype`.

    >>> from hearts_env import Part, Tables
    >>> from hearts_env.compiled import Observation, each
    >>> class Hand(Observation):
    ...     def parts(self, rules):
    ...         return [Part("hand", 52)]
    ...
    ...     @staticmethod
    ...     def write(view, out, constants):
    ...         for card in each(view.hand):
    ...             out[card] = 1
    >>> int(Tables("standard", encoding=Hand()).observe().sum())
    13
    """

    dtype: Any = np.int8

    @staticmethod
    @abstractmethod
    def write(view: Any, out: Any, constants: Any, /) -> None: ...

    def encode(self, view: View) -> NDArray[Any]:
        out = np.zeros((len(view), self.size(view.rules)), self.dtype)
        return self._function(self.write, view.rules, 1.0)(view, out)

    def _program(self, rules: Rules) -> Program:
        return self._function(self.write, rules, 1.0)._program
