"""One table as a PettingZoo AEC environment."""

import copy
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from hearts_env.adapters.illegal import IllegalActions
from hearts_env.adapters.one_table import OneTable
from hearts_env.adapters.spaces import box, observation_and_mask
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.game.rules import Rules
from hearts_env.rendering import RENDER_METADATA, check_mode, render
from hearts_env.support.checks import one_of
from hearts_env.support.errors import HeartsError, IllegalActionError
from hearts_env.support.pickles import Stored
from hearts_env.tables.arguments import reset_options
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.finished_deals import RewardFunction
from hearts_env.tables.full_state import state_parts

Observation = dict[str, NDArray[Any]]

_NO_INFO = {"score": 0, "total": 0, "moons": 0, "won": 0, "illegal_actions": 0}


class HeartsEnv(Stored, AECEnv):  # type: ignore[misc]
    """The environment that `hearts_env.env` builds. It also has `rules`, and `tables` of one."""

    metadata: ClassVar = RENDER_METADATA | {"name": "hearts_v0", "is_parallelizable": False}

    def __init__(
        self,
        rules: Rules,
        *,
        episode: str,
        reward: str | RewardFunction,
        pay: str,
        encoding: str | Encoding,
        backend: str,
        on_illegal: str,
        render_mode: str | None,
    ) -> None:
        super().__init__()
        self.rules = rules
        self._illegal, self.render_mode = IllegalActions(on_illegal), check_mode(render_mode)
        self.tables = OneTable(
            rules, episode=episode, reward=reward, pay=pay, encoding=encoding, backend=backend
        )
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        agents, actions = self.possible_agents, len(rules.action_names)
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in agents}
        self.observation_spaces = {agent: observation_and_mask(self.tables) for agent in agents}
        self.state_space = box(state_parts(rules))
        self.agents = list[str]()
        self._no_rewards = dict.fromkeys(agents, 0.0)
        self._started = False
        self._substitutes = np.random.default_rng()

    def __copy__(self) -> "HeartsEnv":
        """A shallow copy would share the table, and stepping one would break the other."""
        return copy.deepcopy(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._no_rewards = dict.fromkeys(state["possible_agents"], 0.0)
        super().__setstate__(state)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start an episode. `options` may give `decks`, `first_deal` and `totals`."""
        self.tables.reset(seed=seed, **reset_options(options))
        if seed is not None and self._illegal.substitute:
            self._substitutes = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = self._no_rewards.copy(), self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: dict(_NO_INFO) for agent in self.agents}
        self._started = True
        self._skip_agent_selection = None
        self._select_agent()

    def observe(self, agent: str) -> Observation:
        """Return the observation and the mask of `agent`. The mask is empty out of turn."""
        if not (self._started and agent in self._seats):
            self._check_started()
            one_of("agent", agent, self._seats)
        return self.tables.look(self._seats[agent])

    def step(self, action: Any) -> None:
        """Take an action, by index or by name. After the end, each agent steps once with None."""
        if not self.agents:
            self._check_started()
            raise HeartsError("The episode is over. Call reset() to start another.")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if isinstance(action, np.ndarray) and action.size == 1:
            action = action.item()
        try:
            result = self.tables.take_turn(self.rules.parse_action(action))
        except IllegalActionError as error:
            result = self._substitute(agent, error)
        self._cumulative_rewards[agent] = 0.0
        self.rewards = self._no_rewards.copy()
        if result is not None:
            self.rewards.update(zip(self.agents, result.rewards[0].tolist(), strict=True))
            self._accumulate_rewards()
            if result.deal_ended[0]:
                self._record_deal(result)
        self._select_agent()

    def state(self) -> NDArray[np.float32]:
        """Return the observation of seat 0 followed by every hidden card, for a central critic."""
        self._check_started()
        return self.tables.state(0)[0].astype(np.float32)

    def render(self) -> Any:
        """Show the table with every hand face up."""
        self._check_started()
        return render(self.tables, 0, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _substitute(self, agent: str, error: IllegalActionError) -> StepResult | None:
        self._illegal.excuse(error)
        info = self.infos[agent]
        self.infos = self.infos | {agent: info | {"illegal_actions": info["illegal_actions"] + 1}}
        return self.tables.take_turn(int(self.tables.view().random_actions(self._substitutes)[0]))

    def _record_deal(self, result: StepResult) -> None:
        self.terminations = dict.fromkeys(self.agents, bool(result.terminated[0]))
        self.truncations = dict.fromkeys(self.agents, bool(result.truncated[0]))
        sheet = (result.scores, result.totals, result.moons, result.winners)
        scores, totals, moons, winners = (each[0].tolist() for each in sheet)
        self.infos = {
            agent: {
                "score": scores[seat],
                "total": totals[seat],
                "moons": self.infos[agent]["moons"] + moons[seat],
                "won": int(winners[seat]),
                "illegal_actions": self.infos[agent]["illegal_actions"],
            }
            for agent, seat in self._seats.items()
        }

    def _select_agent(self) -> None:
        self.agent_selection = self.possible_agents[self.tables.to_act]
        if self.render_mode == "human":
            self.render()

    def _check_started(self) -> None:
        if not self._started:
            raise HeartsError("The environment has not started. Call reset() first.")

    def _repr_html_(self) -> str:
        return self.tables._repr_html_()
