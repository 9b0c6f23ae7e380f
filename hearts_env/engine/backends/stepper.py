"""`Stepper`: stepping a batch of one table, where the calls would cost more than the work."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.layout import Layout
from hearts_env.engine.programs import MAX_ACTIONS
from hearts_env.engine.rules.rewards import StepResult, empty_result
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import NOBODY
from hearts_env.game.rules import MAX_PLAYERS

REFUSED = -1
# Added to the seat to act when a step has paid a reward or ended a deal.
HAS_RESULT = MAX_PLAYERS
# This is no action at all. It only brings the observation and the mask up to date.
REFRESH = -1

LARGEST_OBSERVATION = 4096


class Stepper:
    """All that a step writes lies in one record, so that a kernel needs few arguments.

    `step(action)` writes the `observation` and the `mask` of the next seat to act, and returns
    that seat, or that seat plus `HAS_RESULT`, or `REFUSED`.
    """

    step: Callable[[int], int]

    def __init__(self, spec: Spec, layout: Layout) -> None:
        self.record = record = np.zeros(1, _record_type())
        record["observation_size"] = layout.size
        self.seat = record["seat"]
        self.seat[0] = NOBODY
        self.observation = record["observation"][0, 0, : layout.size]
        self.mask = record["mask"][0, 0, : spec.actions]
        like = empty_result(1, spec.players)._asdict()
        self.result = StepResult(*(_field(record, name, each) for name, each in like.items()))
        start = self.result[0].ctypes.data - record.ctypes.data
        self._result_bytes = record.view(np.uint8)[start:]

    def observation_of(self, seat: int) -> NDArray[np.float32]:
        """Return any seat's observation in a new array."""
        try:
            self.seat[0] = seat
            self.step(REFRESH)
            return self.observation.copy()
        finally:
            self.seat[0] = NOBODY
            self.step(REFRESH)

    def take_result(self) -> StepResult:
        """Return what the latest step paid and ended, and clear it for the next."""
        result = StepResult._make([each.copy() for each in self.result])
        self._result_bytes.fill(0)
        return result


def _field(record: NDArray[Any], name: str, like: NDArray[Any]) -> NDArray[Any]:
    return record[name][0].view(like.dtype)[..., : like.shape[-1]]


@cache
def _record_type() -> np.dtype[Any]:
    """It is the same under all rules, so that they share one kernel. The result comes last."""
    result = empty_result(1, MAX_PLAYERS)._asdict()
    fields = [
        ("observation", np.float32, (1, LARGEST_OBSERVATION)),
        ("observation_size", np.int64),
        ("seat", np.int64),  # whose observation to write, if not that of the seat to act
        ("mask", np.int8, (1, MAX_ACTIONS)),
        # Numba has no arrays of flags within a record.
        *((name, np.int8 if v.dtype == bool else v.dtype, v.shape) for name, v in result.items()),
    ]
    return np.dtype(fields, align=True)
