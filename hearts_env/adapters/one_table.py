"""`OneTable`: a batch of one, with short cuts where the calls would cost more than the work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.stepper import HAS_RESULT, REFRESH, REFUSED
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.game.rules import Rules
from hearts_env.tables.encodings import DefaultEncoding
from hearts_env.tables.tables import Tables

_BUFFERS_IN_OLDER_PICKLES = ("_result", "_observation", "_mask")


class OneTable(Tables):
    """Keeps the seat to act, its observation and its mask up to date after every change."""

    # The stepper is bound to this batch, so it stays out of the state that is copied or stored.
    __slots__ = ("_stepper",)

    def __init__(self, rules: Rules, **settings: Any) -> None:
        super().__init__(rules, 1, autoreset=False, threads=1, **settings)

    def reset(self, **arguments: Any) -> None:
        super().reset(**arguments)
        self._refresh()

    def __setstate__(self, state: dict[str, Any]) -> None:
        kept = state.keys() - _BUFFERS_IN_OLDER_PICKLES
        super().__setstate__({name: state[name] for name in state if name in kept})
        self._refresh()

    def take_turn(self, action: int) -> StepResult | None:
        """Step, and return the result if the step paid a reward or ended a deal."""
        if self._memory is not None:
            return self._advance(np.array([action]), None)
        outcome = self._stepper.step(action)
        if outcome == REFUSED:
            raise self._refusal(0, action)
        if outcome < HAS_RESULT:
            self.to_act = outcome
            return None
        return self._after(self._stepper.take_result())

    def look(self, seat: int) -> dict[str, NDArray[Any]]:
        """Return a seat's observation and mask in new arrays."""
        stepper, acts = self._stepper, seat == self.to_act
        if type(self.encoding) is not DefaultEncoding:
            observation = self.observe(seat)[0].astype(np.float32)
        else:
            observation = stepper.observation.copy() if acts else stepper.observation_of(seat)
        mask = stepper.mask.copy() if acts else np.zeros(len(stepper.mask), np.int8)
        return {"observation": observation, "action_mask": mask}

    def _after(self, result: StepResult) -> StepResult:
        super()._after(result)
        self._refresh()
        return result

    def _refresh(self) -> None:
        if not hasattr(self, "_stepper"):
            self._stepper = self._batch.stepper()
        self.to_act = self._stepper.step(REFRESH)
