"""`OneTable`: a batch of one, with short cuts where the calls would cost more than the work."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.batch import ACCEPTED
from hearts_env.engine.layout import layout_of
from hearts_env.engine.rules.rewards import StepResult, empty_result
from hearts_env.game.rules import Rules
from hearts_env.tables.encodings import DefaultEncoding
from hearts_env.tables.tables import Tables


class OneTable(Tables):
    """Keeps the seat to act, its observation and its mask up to date after every change."""

    # These are bound to this very batch, so they stay out of the state that is copied or stored.
    __slots__ = ("_result", "_script", "_seat", "_step")

    def __init__(self, rules: Rules, **settings: Any) -> None:
        self._observation = np.empty((1, layout_of(rules).size), np.int8)
        self._mask = np.empty((1, len(rules.action_names)), np.bool_)
        super().__init__(rules, 1, autoreset=False, threads=1, **settings)
        self._bind()

    def reset(self, **arguments: Any) -> None:
        super().reset(**arguments)
        self._refresh()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: state[name] for name in state if name != "_result"})
        self._bind()

    def take_turn(self, action: int) -> StepResult | None:
        """Step, and return the result if the step paid a reward or ended a deal."""
        if self._memory is not None:
            return self._advance(np.array([action]), None)
        result, self._script[0, 0] = self._result, action
        if self._step() != ACCEPTED:
            raise self._refusal(0, action)
        self.to_act = self._seat.item()
        if not (result.deal_ended[0] or (self.pay == "trick" and result.rewards.any())):
            return None
        self._bind()
        return self._after(result)

    def look(self) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        """The observation and the mask of the seat to act, in new arrays."""
        default = type(self.encoding) is DefaultEncoding
        observation = self._observation if default else self.observe()
        return observation[0].astype(np.float32), self._mask[0].astype(np.int8)

    def _bind(self) -> None:
        self._result, self._script = empty_result(1, self.rules.players), np.zeros((1, 1), np.int64)
        self._seat = self._batch["seat"]
        self._step = self._batch.stepper(self._script, self._result, self._mask, self._observation)

    def _after(self, result: StepResult) -> StepResult:
        super()._after(result)
        self._refresh()
        return result

    def _refresh(self) -> None:
        self.to_act = int(self.seat[0])
        self._batch.observe(None, self._observation)
        self._batch.action_mask(self._mask)
