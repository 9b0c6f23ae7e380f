"""Search over sampled hands: try each action in many possible worlds, and play each world out."""

from abc import abstractmethod
from itertools import pairwise

import numpy as np

from hearts_agents.heuristic import HeuristicAgent
from hearts_agents.options import Floats, Ints, Options, distinct_actions
from hearts_env import Agent, AgentError, Rules, View, sample_worlds
from hearts_env.checks import whole_number

MAX_WORLDS = 100_000
TABLES_AT_ONCE = 8192
# Worlds come in rounds, each doubling their number. After a round, an action that trails the best
# by this many standard errors is dropped, which halves the work and loses little.
HOPELESS = 1.25
FIRST_ROUND = 16
MOST_ROUNDS = 3


class SearchAgent(Agent):
    """Picks the action whose mean reward, plus any prior, is highest when `player` plays on.

    Every action meets the same worlds, so that luck largely cancels between them.
    """

    def __init__(self, player: Agent, worlds: int, actions: int) -> None:
        self.player = player
        self.worlds = whole_number("worlds", worlds, 1, MAX_WORLDS, AgentError)
        self.actions = whole_number("actions", actions, 1, 100, AgentError)
        # About 20 decisions are left in a deal, and a third of the rollouts are ever made.
        self.cost = player.cost * self.worlds * min(self.actions, 6) * 7
        self.fingerprint = player.fingerprint

    def prepare(self, rules: Rules) -> None:
        self.player.prepare(rules)

    @abstractmethod
    def prior(self, view: View) -> Floats:
        """(n, actions): points in each action's favour, and -inf where it is not to be tried."""

    def weights(self, view: View) -> Floats | None:
        """Any guess at where the hidden cards lie, for `sample_worlds`."""
        return None

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        prior = self.prior(view)
        tried = (-prior).argsort(1, kind="stable")[:, : self.actions]
        prior, actions = np.take_along_axis(prior, tried, 1), tried[:, 0].copy()
        undecided = np.flatnonzero(np.isfinite(prior).sum(1) > 1)
        at_once = max(TABLES_AT_ONCE // self.worlds, 1)
        for start in range(0, len(undecided), at_once):
            rows = undecided[start : start + at_once]
            actions[rows] = tried[rows, self._race(view[rows], tried[rows], prior[rows], rng)]
        return actions

    def _race(self, view: View, tried: Ints, prior: Floats, rng: np.random.Generator) -> Ints:
        """(n,): the winner's place among each row's `tried` actions."""
        rewards, rows = np.zeros((*tried.shape, self.worlds), np.float32), np.arange(len(view))
        running, best = np.isfinite(prior), np.zeros(len(view), np.int64)
        for start, stop in pairwise(self._rounds()):
            undecided = np.flatnonzero(running.sum(1) > 1)
            if not len(undecided):
                break
            row, place = np.nonzero(running[undecided])
            options = Options(row, tried[undecided[row], place])
            rewards[undecided[row], place, start:stop] = self._play_out(
                view[undecided], options, stop - start, rng
            )
            so_far = rewards[:, :, :stop]
            merit = np.where(running, so_far.mean(2) + prior, -np.inf)
            best = merit.argmax(1)
            error = (so_far - so_far[rows, best, None]).std(2) / stop**0.5
            running &= merit >= merit[rows, best, None] - HOPELESS * error
        return best

    def _rounds(self) -> list[int]:
        """How many worlds have been played before the first round, and after each."""
        halves = (self.worlds >> times for times in range(MOST_ROUNDS - 1, 0, -1))
        return [0, *(worlds for worlds in halves if worlds >= FIRST_ROUND), self.worlds]

    def _play_out(
        self, view: View, options: Options, count: int, rng: np.random.Generator
    ) -> Floats:
        """(options, count): the seat's reward from each option in each of its row's worlds."""
        sampled = sample_worlds(view, count, rng, weights=self.weights(view), passer=self.player)
        worlds = (options.row[:, None] * count + np.arange(count)).reshape(-1)
        tables, actions = sampled.copy(worlds, episode="deal"), options.action.repeat(count)
        rewards = tables.step(actions).rewards
        while (running := ~tables.done).any():
            actions[running] = self.player.act(tables.view(where=running), rng)
            rewards += tables.step(actions).rewards
        return rewards[np.arange(len(worlds)), view.seat[worlds // count]].reshape(-1, count)


class MonteCarloAgent(SearchAgent):
    """Searches sampled hands, with `heuristic` playing them out. Settings: worlds, actions."""

    # How many points of search a point of the heuristic's own opinion is worth.
    TRUST = 0.35

    def __init__(self, worlds: int = 64, actions: int = 4) -> None:
        self.heuristic = HeuristicAgent()
        super().__init__(self.heuristic, worlds, actions)

    def prior(self, view: View) -> Floats:
        return np.where(distinct_actions(view), self.TRUST * self.heuristic.ratings(view), -np.inf)
