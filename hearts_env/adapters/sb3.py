"""A learner's seat at each of many tables, as a Stable-Baselines3 `VecEnv`."""

from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from hearts_env.adapters.learner_tables import LearnerEnv, LearnerTables, row_of
from hearts_env.engine.backends.batch import Flags
from hearts_env.game.rules import Rules
from hearts_env.rendering import check_mode, render
from hearts_env.support.errors import HeartsError
from hearts_env.support.options import options_of

_READ_ONLY_ATTRIBUTES = {
    *signature(LearnerTables).parameters,
    *options_of(Rules),
    "rules",
    "tables",
}


class HeartsVecEnv(LearnerEnv, VecEnv):  # type: ignore[misc]
    """Build one with `hearts_env.sb3_env`."""

    def __init__(self, num_envs: int, *, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode = check_mode(render_mode)
        self._game = game = LearnerTables(num_envs, **settings)
        self.rules, self.tables = game.rules, game.tables
        super().__init__(len(game.tables), game.observation_space, game.action_space)

    def reset(self) -> Any:
        shared = all(
            each is self._options[0] or not (each or self._options[0]) for each in self._options
        )
        self._game.reset(seed=self._seeds[0], options=self._options[0] if shared else self._options)
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = self._infos()
        if self.render_mode == "human":
            self.render()
        return self._game.observe()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, NDArray[np.float32], Flags, list[dict[str, Any]]]:
        game = self._game
        rewards = game.step(self._actions)
        observations, ended, infos = game.observe(), game.ended, self._infos()
        if ended.any():
            for row in np.flatnonzero(ended).tolist():
                infos[row]["terminal_observation"] = row_of(observations, row)
                infos[row]["TimeLimit.truncated"] = not game.terminated[row]
            game.reset(ended)
            observations, self.reset_infos = game.observe(), self._infos()
        if self.render_mode == "human":
            self.render()
        return observations, rewards, ended, infos

    def action_masks(self) -> Flags:
        """(num_envs, actions): the legal actions."""
        return self._game.masks()

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        rows = list(self._get_indices(indices))
        if method_name == "action_masks":
            return list(self.action_masks()[rows])
        if method_name == "render":
            return [render(self.tables, row, self.render_mode) for row in rows]
        raise HeartsError(f"The tables have action_masks and render, not {method_name!r}.")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        rows = self._get_indices(indices)
        if attr_name == "opponents":
            return [self._game.opponents[row] for row in rows]
        return [getattr(self, attr_name) for _ in rows]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """`opponents` may differ between tables. Attributes of your own are shared by all."""
        rows = list(self._get_indices(indices))
        if attr_name == "opponents":
            return self._game.seat_opponents(value, rows)
        if attr_name in _READ_ONLY_ATTRIBUTES:
            raise HeartsError(f"{attr_name} is fixed once built. Only opponents can be changed.")
        if len(set(rows)) < self.num_envs:
            raise HeartsError(f"The tables share {attr_name}. Leave indices out.")
        return setattr(self, attr_name, check_mode(value) if attr_name == "render_mode" else value)

    def set_options(self, options: Any = None) -> None:
        """Options for the next reset: one dict for all the tables, or a list with one for each."""
        self._options = options if isinstance(options, list) else [options or {}] * self.num_envs
        if len(self._options) != self.num_envs:
            raise HeartsError(f"Give one dict of options, or a list of {self.num_envs}.")

    def render(self, mode: str | None = None) -> Any:
        """Text for each table, printed in mode `human`, or one picture of them all."""
        if (mode or self.render_mode) in ("human", "ansi"):
            shown = [
                render(self.tables, row, mode or self.render_mode) for row in range(self.num_envs)
            ]
            return None if shown[0] is None else "\n\n".join(shown)
        return super().render(mode)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self._game.close()

    def _infos(self) -> list[dict[str, Any]]:
        infos = self._game.infos()
        columns = [each.tolist() if each.ndim == 1 else each for each in infos.values()]
        return [dict(zip(infos, row, strict=True)) for row in zip(*columns, strict=True)]
