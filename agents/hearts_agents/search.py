"""Search over sampled hands: try each action in many possible worlds, and play each world out."""

from abc import abstractmethod
from itertools import pairwise

import numpy as np

from hearts_agents.heuristic import HeuristicAgent
from hearts_agents.options import Floats, Ints, Options, distinct_actions
from hearts_env import Agent, AgentError, Rules, View, sample_worlds
from hearts_env.checks import whole_number

MAX_WORLDS = 100_000
WORLDS_AT_ONCE = 16_384
# Worlds come in rounds, each doubling their number. Fewer than this at first would miss the rare
# moons that decide many choices.
FIRST_ROUND = 32
# After a round, an action stays only if this many standard errors would put it ahead of the best
# by this many points. So the work goes to the choices that are both open and costly.
BENEFIT_OF_DOUBT = 1.5
WORTH_FINDING = 0.25


class SearchAgent(Agent):
    """Picks the action whose total reward, plus any prior, is highest when `player` plays on.

    Every action meets the same worlds, so that luck largely cancels between them.
    """

    def __init__(self, player: Agent, worlds: int, actions: int) -> None:
        self.player = player
        self.worlds = whole_number("worlds", worlds, 1, MAX_WORLDS, AgentError)
        self.actions = whole_number("actions", actions, 1, 100, AgentError)
        # Few actions reach the late rounds, so the work grows with about the root of `worlds`.
        self.cost = player.cost * self.worlds**0.5 * min(self.actions, 6) * 80
        self.fingerprint = player.fingerprint

    def prepare(self, rules: Rules) -> None:
        self.player.prepare(rules)

    @abstractmethod
    def prior(self, view: View) -> Floats:
        """(n, actions): points in each action's favour, and -inf where it is not to be tried.

        They are added to the total over the worlds, so they count for less as the worlds grow.
        """

    def weights(self, view: View) -> Floats | None:
        """Any guess at where the hidden cards lie, for `sample_worlds`."""
        return None

    def play_on(self, view: View, whims: Floats, rng: np.random.Generator) -> Ints:
        """(n,): the next move of each rollout.

        `whims` is (n, actions) Gumbel noise for a player that samples. A world keeps its whims
        whichever action is tried in it, and the searcher's own seat has none.
        """
        return self.player.act(view, rng)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        prior = self.prior(view)
        tried = (-prior).argsort(1, kind="stable")[:, : self.actions]
        prior, actions = np.take_along_axis(prior, tried, 1), tried[:, 0].copy()
        undecided = np.flatnonzero(np.isfinite(prior).sum(1) > 1)
        at_once = max(WORLDS_AT_ONCE // self.worlds, 1)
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
            merit = np.where(running, (so_far.sum(2) + prior) / stop, -np.inf)
            best = merit.argmax(1)
            error = (so_far - so_far[rows, best, None]).std(2) / stop**0.5
            running &= merit + BENEFIT_OF_DOUBT * error > merit[rows, best, None] + WORTH_FINDING
            running[rows, best] = True
        return best

    def _rounds(self) -> list[int]:
        """How many worlds have been played before the first round, and after each."""
        halves = (self.worlds >> times for times in range(self.worlds.bit_length(), 0, -1))
        return [0, *(worlds for worlds in halves if worlds >= FIRST_ROUND), self.worlds]

    def _play_out(
        self, view: View, options: Options, count: int, rng: np.random.Generator
    ) -> Floats:
        """(options, count): the seat's reward from each option in each of its row's worlds."""
        sampled = sample_worlds(view, count, rng, weights=self.weights(view), passer=self.player)
        worlds = (options.row[:, None] * count + np.arange(count)).reshape(-1)
        tables, actions = sampled.copy(worlds, episode="deal"), options.action.repeat(count)
        whims = rng.gumbel(size=(len(sampled), len(view.rules.action_names))).astype(np.float32)
        searcher, rewards = view.seat[worlds // count], tables.step(actions).rewards
        while (running := ~tables.done).any():
            turn = tables.view(where=running)
            others = turn.seat != searcher[running]
            actions[running] = self.play_on(turn, whims[worlds[running]] * others[:, None], rng)
            rewards += tables.step(actions).rewards
        return rewards[np.arange(len(worlds)), searcher].reshape(-1, count)


class MonteCarloAgent(SearchAgent):
    """Searches sampled hands, with `heuristic` playing them out. Settings: worlds, actions."""

    # A point of the heuristic's own opinion is worth a point in this many worlds.
    TRUST = 22

    def __init__(self, worlds: int = 64, actions: int = 4) -> None:
        self.heuristic = HeuristicAgent()
        super().__init__(self.heuristic, worlds, actions)

    def prior(self, view: View) -> Floats:
        return np.where(distinct_actions(view), self.TRUST * self.heuristic.ratings(view), -np.inf)
