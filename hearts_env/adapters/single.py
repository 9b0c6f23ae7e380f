"""One learner's seat as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from hearts_env.adapters.learner_tables import LearnerEnv, LearnerTables, row_of
from hearts_env.engine.backends.batch import Flags
from hearts_env.rendering import RENDER_METADATA, check_mode, render
from hearts_env.support.errors import HeartsError


class HeartsGymEnv(LearnerEnv, gymnasium.Env[Any, np.int64]):
    """Build one with `gymnasium.make("Hearts-v0")`. The settings are `LearnerTables`'s."""

    metadata = dict(RENDER_METADATA)  # noqa: RUF012  (as Gymnasium declares it)

    def __init__(self, *, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode = check_mode(render_mode)
        self._game = game = LearnerTables(1, **settings)
        self.rules, self.tables = game.rules, game.tables
        self.observation_space, self.action_space = game.observation_space, game.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode. `options` may give `decks`, `first_deal`, `totals` and `seat`."""
        self._game.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        return self._look()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action, by index or by name. The reward includes what the opponents then pay."""
        game = self._game
        if game.ended[0]:
            raise HeartsError("The episode is over. Call reset() to start another.")
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        reward = float(game.step(np.array([self.rules.parse_action(action)]))[0])
        observation, info = self._look()
        return observation, reward, bool(game.terminated[0]), bool(game.truncated[0]), info

    def action_masks(self) -> Flags:
        """(actions,): the legal actions."""
        return self._game.masks()[0]

    def render(self) -> Any:
        """The table with every hand face up."""
        self._game.check_started()
        return render(self.tables, 0, self.render_mode)

    def close(self) -> None:
        self._game.close()

    def _look(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return row_of(self._game.observe(), 0), row_of(self._game.infos(), 0)
