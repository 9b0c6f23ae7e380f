"""Running programs on JAX."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import Array
from numpy.typing import DTypeLike, NDArray

from hearts_env.cards import count, lowest
from hearts_env.engine.backends.jax.game import Game, as_fields, number, results, rule
from hearts_env.engine.backends.jax.graph import Value, cast, pick
from hearts_env.engine.backends.jax.primitives import ForJax
from hearts_env.engine.backends.jax.storage import Stored, Table
from hearts_env.engine.backends.jax.vectors import Short, Vector, vector_of
from hearts_env.engine.checker import Refusal, explained
from hearts_env.engine.programs import RATING, UNRATED, Kind, Program, best_action
from hearts_env.engine.rules.sight import FACTS, FACTS_BY_SEAT
from hearts_env.engine.state import ALL, FIELDS


class SeatView:
    """The `view` of a compiled function. Each fact is worked out when it is first read."""

    def __init__(self, r: Any, t: Table, seat: Value) -> None:
        self.rules, self._arguments = r, (r, t, seat)

    def __getattr__(self, name: str) -> Any:
        if name in FACTS:
            value = rule(FACTS[name])(*self._arguments)
        elif name in FACTS_BY_SEAT:
            fact, seats = rule(FACTS_BY_SEAT[name]), range(self.rules.players)
            value = Short([fact(*self._arguments, np.int64(other)) for other in seats])
        elif name in FIELDS and FIELDS[name].seen_by == ALL:
            value = getattr(self._arguments[1], name)
        else:
            raise AttributeError(f"A seat's view has no {name!r}.")
        return vars(self).setdefault(name, value)


class Frozen:
    """A program's code and constants as they are now. JAX compiles both in."""

    def __init__(self, program: Program, game: Game, out: DTypeLike = RATING) -> None:
        self._original, self._game = program.function, game
        self._function, constants = program.built(Kind(True, np.dtype(out)), _translated)
        self._constants = {name: array.copy() for name, array in constants.arrays.items()}

    def choose(self, stored: Stored) -> Array:
        """The action that a player's program picks for the seat to act."""
        with self._game.table(stored) as t:
            ratings = self._call(t, t.seat, np.full(self._game.spec.actions, UNRATED))
            best = rule(best_action)(ratings, t.legal_cards, t.legal_calls)
            forced = rule(count)(t.legal_cards) == 1
            return results(cast(pick(forced, rule(lowest)(t.legal_cards), best), np.int32))

    def run(self, stored: Stored, seat: Array, out: NDArray[Any]) -> Array:
        """What the program makes of `out` with a seat's view, in a type that the caller can use."""
        usable = jax.dtypes.canonicalize_dtype(out.dtype)
        with self._game.table(stored) as t:
            return results(self._call(t, number(seat), out).array).astype(usable)

    def _call(self, t: Table, seat: Value, out: NDArray[Any]) -> Vector:
        view, written = SeatView(self._game.r, t, seat), vector_of(out, len(out))
        try:
            self._function(view, written, as_fields(self._constants))
        except Refusal as refusal:
            raise explained(self._original, refusal) from None
        return written


def _translated(function: Any, *_: Any) -> Callable[..., None]:
    return ForJax().translated(function)
