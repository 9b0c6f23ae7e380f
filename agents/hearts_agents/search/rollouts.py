"""Search over sampled hands: try each action in many possible worlds, and play each world out."""

from abc import abstractmethod
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hearts_agents.options import Floats, Ints, Options
from hearts_agents.scripted.heuristic import HeuristicAgent
from hearts_agents.search.playing_out import Worlds, roll_out
from hearts_agents.search.stakes import match_rewards
from hearts_env import Agent, AgentError, Rules, Tables, View, sample_worlds
from hearts_env.support.checks import whole_number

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
    """The base class of agents that search by playing out sampled worlds.

    It tries the `actions` with the highest `prior` in up to `worlds` worlds, lets `player` play
    each to the end of the deal, and picks the action whose total reward plus prior is highest.
    Every action meets the same worlds, so luck largely cancels between them.

    >>> import numpy as np
    >>> from hearts_agents import SearchAgent
    >>> from hearts_env import Position, make_agent
    >>> class NoOpinion(SearchAgent):
    ...     def prior(self, view):
    ...         return np.where(view.action_mask(), 0.0, -np.inf)
    >>> agent = NoOpinion(make_agent("heuristic"), worlds=64, actions=4)
    >>> view = Position(hand="S:KQ83 H:K72 D:J84 C:93", plays="2C AC 5C 4C  AS").view()
    >>> view.rules.action_names[agent.act(view, np.random.default_rng(0))[0]]
    'QS'
    """

    others_sample = False
    """Whether the other seats sample their actions in rollouts, where they would be greedy.

    A compiled player samples by its ratings, and any other by its probabilities. A world uses the
    same random numbers whichever action is tried in it. The searcher's own seat stays greedy.
    """

    makes_sure_moons = False
    """Whether a moon that is certain is valued so, even if `player` would let it slip."""

    plays_to_win = False
    """Whether, in a match, it mostly plays for the chance of winning rather than for points."""

    winner: str | None = None
    """What it takes winning to be, `lowest` or `survivors`. None means the rules' own `winner`."""

    def __init__(self, player: Agent, worlds: int, actions: int) -> None:
        self.player = player
        self.worlds = whole_number("worlds", worlds, 1, MAX_WORLDS, AgentError)
        self.actions = whole_number("actions", actions, 1, 100, AgentError)
        # Few actions reach the late rounds, so the work grows with about the root of `worlds`.
        self.cost = player.cost * self.worlds**0.5 * min(self.actions, 6) * 80
        self.fingerprint, self.remembers = player.fingerprint, self.remembers or player.remembers

    def prepare(self, rules: Rules) -> None:
        self.player.prepare(rules)

    def file_hashes(self) -> dict[str, str]:
        return self.player.file_hashes()

    def close(self) -> None:
        self.player.close()

    @abstractmethod
    def prior(self, view: View) -> Floats:
        """Return a bonus in points for each action, or -inf for one that is not to be tried.

        It has shape (n, actions). It is added to the total over the worlds, so it counts for less
        as the number of worlds grows.
        """

    def sample(self, view: View, count: int, rng: np.random.Generator) -> Worlds:
        """Return `count` worlds for each row, with their weights and the player of each seat."""
        tables = sample_worlds(view, count, rng, passer=self.player)
        return self._with_its_player(view, tables, np.zeros((len(view), count)))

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

    def _with_its_player(self, view: View, tables: Tables, log_weights: Floats) -> Worlds:
        others = np.arange(view.rules.players) != view.seat.repeat(log_weights.shape[1])[:, None]
        seats, temperatures = np.zeros(others.shape, np.int64), 1.0 * others
        return Worlds(
            tables, log_weights, [self.player], seats, temperatures if self.others_sample else None
        )

    def _race(self, view: View, tried: Ints, prior: Floats, rng: np.random.Generator) -> Ints:
        """(n,): the winner's place among each row's `tried` actions."""
        rewards = np.zeros((*tried.shape, self.worlds), np.float32)
        log_weights = np.zeros((len(view), self.worlds))
        running, best = np.isfinite(prior), np.zeros(len(view), np.int64)
        for start, stop in pairwise(self._rounds()):
            rows = np.flatnonzero(running.sum(1) > 1)
            if not len(rows):
                break
            worlds = self.sample(view[rows], stop - start, rng)
            log_weights[rows, start:stop] = worlds.log_weights
            row, place = np.nonzero(running[rows])
            options = Options(row, tried[rows[row], place])
            rewards[rows[row], place, start:stop] = self._play_out(worlds, view[rows], options, rng)
            best[rows], running[rows] = _standings(
                rewards[rows, :, :stop],
                log_weights[rows, :stop],
                np.where(running, prior, -np.inf)[rows],
            )
            running[rows, best[rows]] = True
        return best

    def _rounds(self) -> list[int]:
        """How many worlds have been played before the first round, and after each."""
        halves = (self.worlds >> times for times in range(self.worlds.bit_length(), 0, -1))
        return [0, *(worlds for worlds in halves if worlds >= FIRST_ROUND), self.worlds]

    def _play_out(
        self, worlds: Worlds, view: View, options: Options, rng: np.random.Generator
    ) -> Floats:
        rewards, scores = roll_out(worlds, view, options, rng, self.makes_sure_moons)
        return self.worth(view, options, rewards, scores)

    def worth(self, view: View, options: Options, rewards: Floats, scores: Ints) -> Floats:
        """(options, count): what the end of each rollout is worth to the searcher's seat."""
        if self.plays_to_win and view.whole_match:
            totals, played = view.totals[options.row, None], view.deals_played[options.row, None]
            rules = replace(view.rules, winner=self.winner) if self.winner else view.rules
            rewards = match_rewards(rules, rewards, totals, totals + scores, played)
        return rewards[np.arange(len(rewards)), :, view.seat[options.row]]


def _standings(
    rewards: Floats, log_weights: Floats, prior: Floats
) -> tuple[Ints, NDArray[np.bool_]]:
    """The best action of each row of `rewards`, (n, actions, worlds), and any that may beat it."""
    weights = np.exp(log_weights - log_weights.max(1, keepdims=True))[:, None]
    weights /= weights.sum(2, keepdims=True)
    effective_worlds = 1 / (weights**2).sum(2)
    mean = (rewards * weights).sum(2)
    merit = mean + prior / effective_worlds
    rows, best = np.arange(len(merit)), merit.argmax(1)
    luck = rewards - mean[:, :, None]
    error = np.linalg.norm((luck - luck[rows, best, None]) * weights, axis=2)
    return best, merit + BENEFIT_OF_DOUBT * error > merit[rows, best, None] + WORTH_FINDING


class MonteCarloAgent(SearchAgent):
    """As `mc`, but always for the deal's points. Settings: worlds, actions."""

    # A point of the heuristic's own opinion is worth a point in this many worlds.
    TRUST = 22

    def __init__(self, worlds: int = 64, actions: int = 4) -> None:
        self.heuristic = HeuristicAgent()
        super().__init__(self.heuristic, worlds, actions)

    def prior(self, view: View) -> Floats:
        return np.where(view.distinct_actions(), self.TRUST * self.heuristic.ratings(view), -np.inf)


class MatchMonteCarloAgent(MonteCarloAgent):
    """As `mc`, but for the lowest total whoever the rules say wins. Settings: worlds, actions."""

    plays_to_win = True
    winner: str | None = "lowest"


def mc_v3(worlds: int = 64, actions: int = 4) -> Agent:
    """Searches sampled hands, with `heuristic` playing them out. Settings: worlds, actions."""
    searcher = MatchMonteCarloAgent(worlds, actions)
    searcher.winner = None
    return searcher
