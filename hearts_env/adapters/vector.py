"""A learner's seat at each of many tables, as a Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from hearts_env.adapters.learner_tables import LearnerEnv, LearnerTables, row_of
from hearts_env.engine.backends.batch import Flags
from hearts_env.rendering import RENDER_METADATA, check_mode, render
from hearts_env.support.checks import one_of
from hearts_env.support.errors import HeartsError
from hearts_env.tables import arguments

_MODES = {name: mode for mode in AutoresetMode for name in (mode.value, mode.name)}


class HeartsVectorEnv(LearnerEnv, VectorEnv[Any, Any, Any]):
    """Build one with `gymnasium.make_vec("Hearts-v0")`. The settings are `LearnerTables`'s."""

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        # Some versions of Gymnasium close an environment even if its settings were refused.
        self.closed = True
        if not isinstance(autoreset_mode, AutoresetMode):
            autoreset_mode = _MODES[one_of("autoreset_mode", autoreset_mode, _MODES)]
        self.autoreset_mode = autoreset_mode
        self.metadata = RENDER_METADATA | {"autoreset_mode": autoreset_mode}
        self.render_mode = check_mode(render_mode)
        self._game = game = LearnerTables(num_envs, **settings)
        self.closed = False
        self.rules, self.tables, self.num_envs = game.rules, game.tables, len(game.tables)
        self.single_observation_space = game.observation_space
        self.single_action_space = game.action_space
        self.observation_space = batch_space(game.observation_space, self.num_envs)
        self.action_space = batch_space(game.action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """One seed fixes every table. `options` may give `reset_mask`, and those of one table."""
        where = (options or {}).get("reset_mask")
        where = None if where is None else arguments.table_mask(where, self.num_envs)
        self._game.reset(where, seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return self._look()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        game, mode, final = self._game, self.autoreset_mode, {}
        waiting = game.ended
        if mode is AutoresetMode.DISABLED and waiting.any():
            raise HeartsError(
                f"The episode at table {waiting.argmax()} is over. "
                "Call reset(options={'reset_mask': terminated | truncated}) first."
            )
        rewards = game.step(actions)
        if waiting.any():
            game.reset(waiting)
        terminated, truncated = game.terminated.copy(), game.truncated.copy()
        if mode is AutoresetMode.SAME_STEP and (ended := game.ended).any():
            final = self._final(ended)
            game.reset(ended)
        observations, infos = self._look()
        return observations, rewards, terminated, truncated, infos | final

    def action_masks(self) -> Flags:
        """(num_envs, actions): the legal actions."""
        return self._game.masks()

    def render(self) -> tuple[Any, ...]:
        """Each table with every hand face up."""
        self._game.check_started()
        return tuple(render(self.tables, row, self.render_mode) for row in range(self.num_envs))

    def close_extras(self, **_: Any) -> None:
        self._game.close()

    def _look(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        infos = {name: values.copy() for name, values in self._game.infos().items()}
        return self._game.observe(), _with_presence_masks(infos, np.ones(self.num_envs, bool))

    def _final(self, ended: Flags) -> dict[str, Any]:
        observations, last = self._game.observe(), np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended).tolist():
            last[row] = row_of(observations, row)
        infos = {name: (values.T * ended).T for name, values in self._game.infos().items()}
        return _with_presence_masks(
            {"final_obs": last, "final_info": _with_presence_masks(infos, ended)}, ended
        )


def _with_presence_masks(infos: dict[str, Any], present: Flags) -> dict[str, Any]:
    """Gymnasium pairs each key with `_key`, the mask of the environments that have it."""
    return infos | {f"_{name}": present.copy() for name in infos}
