"""Search over sampled hands: try each action in many possible worlds, and play each world out."""

from abc import abstractmethod

import numpy as np
from numpy.typing import NDArray

from hearts_agents.heuristic import HeuristicAgent
from hearts_agents.options import Floats, Ints, Options, distinct_actions
from hearts_env import Agent, AgentError, Rules, View, sample_worlds
from hearts_env.checks import whole_number

MAX_WORLDS = 100_000
TABLES_AT_ONCE = 4096


class SearchAgent(Agent):
    """Picks the action whose mean reward, plus any prior, is highest when `player` plays on.

    Every action meets the same worlds, so that luck largely cancels between them.
    """

    def __init__(self, player: Agent, worlds: int, actions: int) -> None:
        self.player = player
        self.worlds = whole_number("worlds", worlds, 1, MAX_WORLDS, AgentError)
        self.actions = whole_number("actions", actions, 1, 100, AgentError)
        # About 20 decisions are left in a deal, and about half the candidates are real choices.
        self.cost = player.cost * self.worlds * min(self.actions, 6) * 10
        self.fingerprint = player.fingerprint

    def prepare(self, rules: Rules) -> None:
        self.player.prepare(rules)

    @abstractmethod
    def prior(self, view: View) -> Floats:
        """(n, actions): points in each action's favour, and -inf where it is not to be tried."""

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        prior = self.prior(view)
        ranks = (-prior).argsort(1, kind="stable").argsort(1)
        tried = np.isfinite(prior) & (ranks < self.actions)
        actions, undecided = prior.argmax(1), np.flatnonzero(tried.sum(1) > 1)
        load = tried[undecided].sum(1).cumsum() * self.worlds // TABLES_AT_ONCE
        for rows in (
            np.split(undecided, np.flatnonzero(np.diff(load)) + 1) if len(undecided) else ()
        ):
            options = Options.of(tried[rows])
            values = self._mean_rewards(view[rows], options, rng)
            actions[rows] = options.best(values + prior[rows][options])
        return actions

    def _mean_rewards(
        self, view: View, options: Options, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        worlds = (options.row[:, None] * self.worlds + np.arange(self.worlds)).reshape(-1)
        tables = sample_worlds(view, self.worlds, rng).copy(worlds, episode="deal")
        actions = options.action.repeat(self.worlds)
        rewards = tables.step(actions).rewards
        while (running := ~tables.done).any():
            actions[running] = self.player.act(tables.view(where=running), rng)
            rewards += tables.step(actions).rewards
        own = rewards[np.arange(len(worlds)), view.seat[worlds // self.worlds]]
        return own.reshape(-1, self.worlds).mean(1, dtype=np.float64)


class MonteCarloAgent(SearchAgent):
    """Searches sampled hands, with `heuristic` playing them out. Settings: worlds, actions."""

    # How many points of search a point of the heuristic's own opinion is worth.
    TRUST = 0.15

    def __init__(self, worlds: int = 64, actions: int = 4) -> None:
        self.heuristic = HeuristicAgent()
        super().__init__(self.heuristic, worlds, actions)

    def prior(self, view: View) -> Floats:
        return np.where(distinct_actions(view), self.TRUST * self.heuristic.ratings(view), -np.inf)
