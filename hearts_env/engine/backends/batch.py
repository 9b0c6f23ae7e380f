"""`Batch`: the state of many tables, and what a back end must be able to do with it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.stepper import HAS_RESULT, REFRESH, REFUSED, Stepper
from hearts_env.engine.layout import Layout
from hearts_env.engine.programs import NO_PLAYERS, Program, Seated
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import NOBODY

ACCEPTED = -1

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.int8]


class Batch(ABC):
    """Callers check shapes and types. Only the values of actions are checked here.

    `where` of None means every table, and `seats` of None means the seats to act.
    """

    name: ClassVar[str]

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        self.spec, self.layout, self.size, self.threads = spec, layout, size, threads

    def set_spec(self, spec: Spec) -> None:
        """Go on under other episode settings. The rules must be the same."""
        self.spec = spec

    @staticmethod
    @abstractmethod
    def bytes_per_table(spec: Spec) -> int: ...

    @abstractmethod
    def __getitem__(self, field: str) -> NDArray[Any]:
        """A field of every table, not copied: (n,), or (n, entries)."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """A copy of some tables. Their `index` is left as it was."""

    @abstractmethod
    def hidden_copy(self, rows: Ints, seats: Ints) -> Self:
        """A copy of some tables, each without all that its entry in `seats` may not know."""

    @abstractmethod
    def deal(self, rows: Ints, first_deals: Ints | None) -> None:
        """Start episodes, or without `first_deals` redo the deal from the deck as it lies."""

    @abstractmethod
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
        """Take each table's row of `script`, but for any NO_ACTION. Then let compiled players go
        on while the deal lasts, and write the next mask and observation.

        With `check`, a table that refuses its first action is returned, and nothing changes.
        """

    def stepper(self) -> Stepper:
        """For a batch of one table."""
        stepper = Stepper(self.spec, self.layout)
        stepper.step = partial(self._step_one, stepper)
        return stepper

    @abstractmethod
    def load_players(self, programs: Sequence[Program | None]) -> Any:
        """For `Seated`. None is a player that the caller must ask."""

    @abstractmethod
    def choose(self, program: Program) -> Ints:
        """The action that a player's program picks for each seat to act."""

    @abstractmethod
    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None: ...

    @abstractmethod
    def run(self, program: Program, seats: Ints, out: NDArray[Any]) -> None:
        """Call a program with each seat's view and its row of `out`."""

    @staticmethod
    @abstractmethod
    def run_on_numbers(program: Program, rows: Ints, out: NDArray[Any], threads: int) -> None: ...

    @abstractmethod
    def random_actions(self, luck: Ints) -> Ints: ...

    @abstractmethod
    def action_mask(self, out: Flags | None) -> Flags: ...

    @abstractmethod
    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes: ...

    @abstractmethod
    def observe_packed(self, seats: Ints | None, masks: Ints, numbers: Bytes) -> None: ...

    def _step_one(self, stepper: Stepper, action: int) -> int:
        result = stepper.result
        if action != REFRESH and self.advance(np.array([[action]]), None, result) != ACCEPTED:
            return REFUSED
        seats = None if stepper.seat[0] == NOBODY else stepper.seat.copy()
        stepper.observation[:] = self.observe(seats, None)[0]
        stepper.mask[:] = self.action_mask(None)[0]
        return self["seat"].item() + HAS_RESULT * bool(result.deal_ended[0] or result.rewards.any())

    def _twin(self, **changes: Any) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **changes)
        return twin
