"""What a back end needs in order to run functions of the dialect that are not the engine's own."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS, lowest
from hearts_env.engine.checker import check
from hearts_env.engine.constants import Constants
from hearts_env.engine.dialect import anywhere, pick, zero_like
from hearts_env.engine.edits import Watch
from hearts_env.engine.state import Int, Vector
from hearts_env.game.rules import MAX_BID

MAX_ACTIONS = N_CARDS + MAX_BID + 5
RATING, UNRATED = np.dtype(np.float64), -np.inf

T = TypeVar("T")


class Kind(NamedTuple):
    """What a function is called with: a view or a row of numbers, and the type of `out`."""

    on_view: bool
    out: np.dtype[Any]
    storage: Any = None  # whatever else the back end builds for


class _Code:
    """What has been built from one function. It is forgotten when any of its code is edited."""

    def __init__(self) -> None:
        self.built: dict[Any, Any] = {}
        self.watch: Watch | None = None


@lru_cache(maxsize=1024)
def _code_of(function: Callable[..., None]) -> _Code:
    return _Code()


class Program:
    """`function(source, out, constants)` with its constants, and its rough cost in microseconds.

    `constants` is asked again before each use, unless they are `computed_once`.
    """

    def __init__(
        self,
        function: Callable[..., None],
        constants: Callable[[], Mapping[str, Any]],
        cost: float,
        computed_once: bool = False,
    ) -> None:
        self.function, self.cost = function, cost
        self.constants = Constants(constants(), frozen=computed_once)
        self._latest_constants = None if computed_once else constants
        self._code, self._used = _code_of(function), False

    @property
    def may_be_edited(self) -> bool:
        """Whether it must be `built` again before each stretch of play."""
        watch = self._code.watch
        return self._latest_constants is not None or watch is None or watch.reaches_users_code

    def built(self, kind: Kind, build: Callable[[Any, Kind, Constants], T]) -> tuple[T, Constants]:
        """What a back end builds from the function, and the constants, both as they are now.

        Every back end comes this way, so each refuses what the others refuse. Looking for edits
        takes as long as a lone move, so hearts-env's own code is looked at only on the first use.
        """
        code, constants = self._code, self.constants
        if self._latest_constants and not constants.stand_for(given := self._latest_constants()):
            constants = self.constants = Constants(given)
        watch = code.watch
        if watch and (watch.reaches_users_code or not self._used) and watch.sees_an_edit():
            code.built, code.watch = {}, None
        built, self._used = code.built, True
        if (found := built.get(key := (build, kind, constants.kinds))) is None:
            if (checked := (kind.on_view, kind.out, constants.kinds)) not in built:
                check(self.function, kind.on_view, kind.out, constants.arrays)
                built[checked] = True
            code.watch = code.watch or Watch(self.function)
            found = built[key] = build(self.function, kind, constants)
        return found, constants


class Seated(NamedTuple):
    """Players at tables, for `Batch.advance`. Arrays that are not wanted have no rows."""

    players: Any  # from `Batch.load_players`
    seats: NDArray[np.int64]  # (n, seats): the index of a player, or NOBODY
    noise: NDArray[np.float32]  # (n, seats, actions): added to the ratings
    waiting: NDArray[np.int64]  # (n,): set to the player that is next to act, or NOBODY
    moves: NDArray[np.int64]  # (seats, n): counts each seat's moves
    log: NDArray[np.int8]  # (n, size): the actions, each at its number modulo the size


NO_PLAYERS = Seated(
    np.zeros((0, 2), np.int64),
    np.zeros((0, 0), np.int64),
    np.zeros((0, 0, 0), np.float32),
    np.zeros(0, np.int64),
    np.zeros((0, 0), np.int64),
    np.zeros((0, 0), np.int8),
)


def best_action(ratings: Vector, cards: Int, calls: Int) -> Int:
    """The legal action with the highest rating. Ties go to the lowest."""
    left, first = cards | calls, pick(cards != 0, 0, N_CARDS)
    best, top = first + lowest(left), zero_like(left) + UNRATED
    while anywhere(left != 0):
        action = first + lowest(left)
        better = (left != 0) & (ratings[action] > top)
        best, top = pick(better, action, best), pick(better, ratings[action], top)
        left = left & (left - 1)
    return best
