"""`LearnerTables`: tables with one seat left to a learner, and agents in the others."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from hearts_env.adapters.illegal import IllegalActions
from hearts_env.adapters.spaces import observation_and_mask
from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.state import NOBODY
from hearts_env.game import variants
from hearts_env.game.rules import Rules
from hearts_env.players.agent import Agent
from hearts_env.players.resolver import AgentSpec, make_agent, with_members
from hearts_env.players.seating import Seating
from hearts_env.support.checks import MAX_SEED, flag, whole_number
from hearts_env.support.errors import AgentError, HeartsError, IllegalActionError
from hearts_env.support.pickles import Stored
from hearts_env.support.seeds import derive_rng, derive_seed, scramble
from hearts_env.tables import arguments
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.finished_deals import RewardFunction
from hearts_env.tables.tables import Tables

_COUNTS = ("score", "total", "moons", "won", "illegal_actions")


class LearnerTables(Stored):
    """Between calls, each table waits for its learner or is done. Nothing resets by itself.

    Args:
        opponents: one agent for all the other seats, or one for each, from the learner's left.
            For a group, such as `population-train`, each episode draws a member for each seat.
        seat: the learner's. By default each episode draws one.
        flat: whether an observation is the array alone, with the mask in the info.
        max_episode_steps: truncate an episode after so many of the learner's steps.
        rule_options: as for `variant`. The other arguments are as for `env`.
    """

    _seating: Seating | None

    def __init__(
        self,
        n: int,
        variant: str | Rules = "standard",
        *,
        opponents: AgentSpec | Sequence[AgentSpec] = "heuristic",
        seat: int | None = None,
        flat: bool = False,
        max_episode_steps: int | None = None,
        episode: str = "deal",
        reward: str | RewardFunction = "relative",
        pay: str = "deal",
        encoding: str | Encoding = "default",
        backend: str = "auto",
        threads: int | None = None,
        on_illegal: str = "raise",
        **rule_options: Any,
    ) -> None:
        self.rules = rules = variants.variant(variant, **rule_options)
        self.tables = Tables(
            rules,
            n,
            episode=episode,
            reward=reward,
            pay=pay,
            autoreset=False,
            encoding=encoding,
            backend=backend,
            threads=threads,
        )
        self._fixed_seat = (
            None if seat is None else whole_number("seat", seat, 0, rules.players - 1)
        )
        if max_episode_steps is not None:
            max_episode_steps = whole_number("max_episode_steps", max_episode_steps, 1, MAX_SEED)
        self._step_limit, self._steps = max_episode_steps, np.zeros(n, np.int64)
        self._flat, self._illegal = flag("flat", flat), IllegalActions(on_illegal)

        both = observation_and_mask(self.tables)
        self.observation_space = both["observation"] if self._flat else both
        self.action_space = spaces.Discrete[np.int64](len(rules.action_names))
        self.seat = np.zeros(n, np.int64)
        self.terminated, self.truncated = np.zeros((2, n), bool)
        self._rows, self._unpaid = np.arange(n), np.zeros(n, np.float32)
        self._counts = {name: np.zeros(n, np.int64) for name in _COUNTS}
        self._seat_keys, self._episodes = np.zeros((2, n), np.int64)
        self._rng = derive_rng(self.tables.seed, "opponents")
        self._started = False
        self._agents: list[list[Agent]] = []  # each is one opponent, or the members of a group
        self._agent_at = np.zeros((n, rules.players), np.int64)
        self.opponents: list[Any] = [None] * n
        self.seat_opponents(opponents, self._rows)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seating": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases had no limit on steps.
        unlimited = {"_step_limit": None, "_steps": np.zeros(len(state["_rows"]), np.int64)}
        vars(self).update(unlimited | state)
        if self._agent_at.ndim == 1:  # Version 1 had the same opponents at every table.
            self.opponents = [[self._agents[i] for i in self._agent_at[1:]]] * len(self._rows)
            self._agent_at = np.tile(self._agent_at, (len(self._rows), 1))
        self._agents = [each if isinstance(each, list) else [each] for each in self._agents]
        self._seating = None

    def seat_opponents(self, opponents: AgentSpec | Sequence[AgentSpec], rows: Any) -> None:
        """Replace the opponents at some tables, from their next move on."""
        others = self.rules.players - 1
        specs: list[Any] = (
            list(opponents) if isinstance(opponents, list | tuple) else [opponents] * others
        )
        if len(specs) != others:
            raise AgentError(
                f"opponents must be one agent or a list of {others}, not {len(specs)}."
            )
        distinct = [spec for index, spec in enumerate(specs) if specs.index(spec) == index]
        new = [[make_agent(each, self.rules) for each in with_members([s])] for s in distinct]
        agents = [*self._agents, *new]
        self._agent_at[rows] = [NOBODY, *(len(self._agents) + distinct.index(s) for s in specs)]
        kept, places = np.unique(self._agent_at[:, 1:], return_inverse=True)
        self._agent_at[:, 1:], self._agents = places, [agents[index] for index in kept]
        for agent in chain(*agents):
            if not any(agent is each for each in chain(*self._agents)):
                agent.close()
        for row in rows:
            self.opponents[row] = opponents
        self._seating = None

    @property
    def ended(self) -> Flags:
        self.check_started()
        return self.terminated | self.truncated

    def reset(
        self, where: Flags | None = None, seed: int | None = None, options: Any = None
    ) -> None:
        """Start episodes, and play up to the learner's turn. The first reset starts them all."""
        if where is None or not self._started:
            where = np.ones(len(self.tables), bool)
        if seed is None and not self._started:
            seed = self.tables.seed
        groups = self._groups(where, options)
        given_seats = [(rows, self._given_seats(rows, own)) for rows, own in groups]
        for rows, own in groups:
            self.tables.reset(where=rows, seed=seed, **arguments.reset_options(own))
        if seed is not None:
            self._rng = derive_rng(seed, "opponents")
            self._seat_keys[where] = scramble(derive_seed(seed, "seats"), self._rows[where])
            self._episodes[where] = 0
        # Like the cards, a seat does not depend on how earlier episodes were played.
        drawn = scramble(self._seat_keys[where], self._episodes[where]) % self.rules.players
        self.seat[where] = drawn if self._fixed_seat is None else self._fixed_seat
        for rows, seats in given_seats:
            if seats is not None:
                self.seat[rows] = seats
        self._episodes[where] += 1
        self._steps[where] = 0
        for array in (self.terminated, self.truncated, self._unpaid, *self._counts.values()):
            array[where] = 0
        self._started = True
        if self._seating:
            self._seating.reseat(self._seats())
        self._play(None)

    def step(self, actions: ArrayLike) -> NDArray[np.float32]:
        """Move at each table that has not ended, and play on to the learner's next turn."""
        moving = ~self.ended
        indices = arguments.action_indices(actions, len(self.tables), self.rules, moving)
        try:
            self._play(indices, moving)
        except IllegalActionError as error:
            self._illegal.excuse(error)
            self._play_with_substitutes(indices, moving)
        if self._step_limit is not None:
            self._steps += moving
            self.truncated |= self._steps >= self._step_limit
        rewards, self._unpaid = self._unpaid, np.zeros(len(moving), np.float32)
        return rewards

    def masks(self) -> Flags:
        """(n, actions), empty at a table whose game is over."""
        self.check_started()
        return self.tables.action_mask()

    def observe(self) -> Any:
        observations = self.tables._observe(self.seat).astype(np.float32)
        if self._flat:
            return observations
        return {"action_mask": self.masks().view(np.int8), "observation": observations}

    def infos(self) -> dict[str, NDArray[Any]]:
        """The arrays change with the next step."""
        infos = self._counts | {"seat": self.seat}
        return infos | {"action_mask": self.masks().view(np.int8)} if self._flat else infos

    def close(self) -> None:
        for agent in chain(*self._agents):
            agent.close()

    def check_started(self) -> None:
        if not self._started:
            raise HeartsError("The environment has not started. Call reset() first.")

    def _play_with_substitutes(self, indices: Ints, moving: Flags) -> None:
        masks = self.masks()
        # A number that is no action at all is left for the engine to refuse.
        exists = (indices >= 0) & (indices < masks.shape[1])
        illegal = moving & exists & ~masks[self._rows, indices * exists]
        legal = indices.copy()
        legal[illegal] = self.tables.view(where=illegal).random_actions(self._rng)
        self._play(legal, moving)
        self._counts["illegal_actions"] += illegal

    def _groups(self, where: Flags, options: Any) -> list[tuple[Flags, Any]]:
        """`options` is one dict, or a list with one for each table."""
        if isinstance(options, list):
            return [(where & (self._rows == row), own) for row, own in enumerate(options)]
        return [(where, options)]

    def _given_seats(self, rows: Flags, options: Any) -> Ints | None:
        if (seat := (options or {}).get("seat")) is None:
            return None
        return arguments.per_table("seat", seat, int(rows.sum()), 0, self.rules.players - 1)

    def _seats(self) -> Ints:
        places = (np.arange(self.rules.players) - self.seat[:, None]) % self.rules.players
        seats, sizes = self._agent_at[self._rows[:, None], places], [*map(len, self._agents)]
        if max(sizes) == 1:
            return seats
        keys = scramble(self._seat_keys, -self._episodes)[:, None]
        members = np.cumsum([0, *sizes])[seats] + scramble(keys, places) % np.take(sizes, seats)
        return np.where(seats == NOBODY, NOBODY, members)

    def _play(self, actions: Ints | None, moving: Flags | None = None) -> None:
        if self._seating is None:
            self._seating = Seating(self.tables, [*chain(*self._agents)], self._seats())
        # The engine skips a finished game by itself, but not one that the limit has cut short.
        where = None if self._step_limit is None else moving
        try:
            for result in self._seating.play(self._rng, actions, where=where):
                self._account(result)
        except AgentError as error:
            raise AgentError(f"An opponent made a bad move. {error}", error.row) from error

    def _account(self, result: StepResult) -> None:
        rows = result.deal_ended.nonzero()[0]
        if len(rows) or self.tables.pay == "trick":
            self._unpaid += result.rewards[self._rows, self.seat]
        if len(rows):
            own, counts = (rows, self.seat[rows]), self._counts
            counts["score"][rows], counts["total"][rows] = result.scores[own], result.totals[own]
            counts["moons"][rows] += result.moons[own]
            counts["won"][rows] = result.winners[own]
            self.terminated |= result.terminated
            self.truncated |= result.truncated


class LearnerEnv(Stored):
    """What the Gymnasium, vector and Stable-Baselines3 environments share."""

    _game: LearnerTables

    @property
    def opponents(self) -> Any:
        """Those of the first table. Setting it seats others at every table."""
        return self._game.opponents[0]

    @opponents.setter
    def opponents(self, opponents: AgentSpec | Sequence[AgentSpec]) -> None:
        self._game.seat_opponents(opponents, range(len(self._game.tables)))

    def _repr_html_(self) -> str:
        return self._game.tables._repr_html_()


def row_of(batch: Any, row: int) -> Any:
    """One table's part of a batch of observations or infos, sharing no memory with it."""
    if not isinstance(batch, dict):
        return batch[row].copy()
    return {
        name: each.item(row) if each.ndim == 1 else each[row].copy() for name, each in batch.items()
    }
