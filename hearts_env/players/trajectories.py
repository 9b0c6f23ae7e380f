"""Playing whole episodes, and keeping each seat's decisions for a learner."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.state import NOBODY
from hearts_env.players.agent import Agent
from hearts_env.players.resolver import AgentSpec, make_agent
from hearts_env.players.seating import Seating
from hearts_env.support.checks import flag, whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.tables import arguments
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

Array = NDArray[Any]
Policy = Callable[[View, np.random.Generator], Any]
Player = AgentSpec | Policy

MAX_EPISODES = 10**6
_BY_DECISION = ("table", "seat", "player", "observations", "masks", "actions")


@dataclass(frozen=True)
class Trajectories:
    """The decisions that `collect` kept, with a row for each.

    A trajectory is one seat's decisions in one episode. Its rows lie together and in order.
    """

    table: Ints
    """The table at which the decision was made."""
    seat: Ints
    """The seat that made it."""
    player: Ints
    """The index in `players` of the player that made it."""
    observations: Array
    """What the seat observed."""
    masks: Flags
    """Which actions were legal."""
    actions: Ints
    """The action that was taken."""
    extras: dict[str, Array]
    """The arrays that the policies returned beside their actions, by name."""
    rewards: NDArray[np.float32]
    """All that the seat earned until its next row, including what it was paid out of turn."""
    terminated: Flags
    """Whether this is the seat's last row in an episode that ended by its rules."""
    truncated: Flags
    """Whether this is the seat's last row in a match that was cut off."""
    final_observations: Array
    """What the seat observed at the end of its episode, with a row for each trajectory."""
    deals: int
    """The number of deals that were played."""
    moons: int
    """The number of moons that were shot in them."""

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def last(self) -> Flags:
        """Whether each row ends its trajectory."""
        return self.terminated | self.truncated

    @property
    def next_observations(self) -> Array:
        """What the seat saw at its next row, or at the end of its episode."""
        following = np.roll(self.observations, -1, 0)
        following[self.last] = self.final_observations
        return following

    def keep(self, rows: ArrayLike) -> "Trajectories":
        """Return only the rows of a mask. A dropped row's reward goes to the row before it."""
        kept = np.flatnonzero(arguments.table_mask(rows, len(self)))
        ends = np.flatnonzero(self.last)
        trajectory = ends.searchsorted(kept)
        stop = np.minimum(np.append(kept[1:], len(self)), ends[trajectory] + 1)
        earned = np.append(0, self.rewards.cumsum(dtype=np.float64))
        return replace(
            self,
            **{name: getattr(self, name)[kept] for name in _BY_DECISION},
            extras={name: values[kept] for name, values in self.extras.items()},
            rewards=(earned[stop] - earned[kept]).astype(np.float32),
            terminated=self.terminated[stop - 1],
            truncated=self.truncated[stop - 1],
            final_observations=self.final_observations[np.unique(trajectory)],
        )

    def advantages(
        self, values: ArrayLike = 0.0, gamma: float = 1.0, gae_lambda: float = 1.0
    ) -> NDArray[np.float32]:
        """Return generalised advantage estimates, given a value for each row.

        With the default arguments they are the undiscounted returns.
        """
        values, last = np.broadcast_to(np.asarray(values, np.float32), len(self)), self.last
        estimates = self.rewards + np.float32(gamma) * np.roll(values, -1) * ~last - values
        rows = np.flatnonzero(last)
        while len(rows := rows[~last[rows - 1]] - 1):
            estimates[rows] += gamma * gae_lambda * estimates[rows + 1]
        return estimates


def collect(
    tables: Tables,
    players: Player | Sequence[Player],
    rng: np.random.Generator,
    *,
    seats: ArrayLike | None = None,
    record: int | Sequence[int] | None = None,
    episodes: int = 1,
    forced: bool = True,
    observe: Callable[[Tables, Ints], Array] = Tables.observe,
) -> Trajectories:
    """Play each table to the end of its episode, and return the decisions as `Trajectories`.

    Args:
        tables: The tables to play at. The next call goes on with their next episodes.
        players: An agent, a spec or a function `policy(view, rng)`, or a list of them. A function
            returns actions, or actions and a dict of arrays that are kept as `extras`.
        rng: The source of the players' random numbers.
        seats: The index in `players` of each seat's player, in shape (n, players) or as one row for
            all tables. It is needed unless there is one player, or one for each seat.
        record: The indices of the players whose decisions are kept. The default is all.
        episodes: The number of episodes to play at each table.
        forced: Whether to keep the moves that had no alternative.
        observe: A function of the tables and their seats, which gives the observations to keep.
            `Tables.state` suits a central critic.

    >>> import numpy as np
    >>> from hearts_env import Tables, collect
    >>> def policy(view, rng):
    ...     return view.random_actions(rng)
    >>> tables = Tables("standard", 10, seed=0)
    >>> players = [policy, "duck", "duck", "duck"]
    >>> games = collect(tables, players, np.random.default_rng(0), record=0)
    >>> games.observations.shape, int(games.last.sum())
    ((148, 645), 10)
    """
    listed = _listed(players)
    if not listed:
        raise HeartsError("players is empty. Give an agent, a spec or a function.")
    places = range(len(listed)) if record is None else _listed(record)
    recorded = [whole_number("Each of record", each, 0, len(listed) - 1) for each in places]
    episodes, forced = whole_number("episodes", episodes, 1, MAX_EPISODES), flag("forced", forced)
    with ExitStack() as stack:
        agents = list[Agent]()
        for given in listed:
            agent = _Function(given) if _is_function(given) else make_agent(given, tables.rules)
            agents.append(agent)
            if agent is not given:
                stack.callback(agent.close)
        recorder = _Recorder(tables, agents, _seats(seats, len(listed), tables), recorded, observe)
        for _ in range(episodes):
            with tables._pausing_at_the_end():
                recorder.play_episode(rng)
    found = recorder.trajectories()
    return found if forced else found.keep(found.masks.sum(1) > 1)


class _Function(Agent):
    def __init__(self, policy: Policy) -> None:
        self.policy, self.extras = policy, dict[str, Any]()

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        answer = self.policy(view, rng)
        actions, self.extras = answer if isinstance(answer, tuple) else (answer, {})
        return actions


class _Recorder:
    def __init__(
        self, tables: Tables, agents: list[Agent], seats: Ints, recorded: list[int], observe: Any
    ) -> None:
        self.tables, self.agents, self.seats, self.observe = tables, agents, seats, observe
        self.recorded = sorted(set(recorded))
        self.seating = Seating(tables, agents, np.where(np.isin(seats, recorded), NOBODY, seats))
        self.moves, self.extras = list[tuple[Array, ...]](), list[dict[str, Any]]()
        self.endings = list[tuple[Array, ...]]()
        self.deals = self.moons = 0

    def play_episode(self, rng: np.random.Generator) -> None:
        tables, actions = self.tables, None
        earned, truncated = np.zeros(self.seats.shape), np.zeros(self.seats.shape, bool)
        while True:
            for result in self.seating.play(rng, actions):
                earned += result.rewards
                truncated |= result.truncated[:, None]
                self.deals += int(np.count_nonzero(result.deal_ended))
                self.moons += int(np.count_nonzero(result.moons))
            if tables.done.all():
                break
            actions = self._ask(rng, earned)
        seats = np.broadcast_to(np.arange(tables.rules.players), self.seats.shape).T
        finals = np.stack([self.observe(tables, seat) for seat in seats], 1)
        self.endings.append(
            (earned.ravel(), truncated.ravel(), finals.reshape(earned.size, *finals.shape[2:]))
        )

    def _ask(self, rng: np.random.Generator, earned: Array) -> Ints:
        tables, seats = self.tables, self.tables.seat
        player = np.where(tables.done, NOBODY, self.seats[np.arange(len(tables)), seats])
        observations, masks = self.observe(tables, seats), tables.action_mask()
        actions = np.zeros(len(tables), np.int64)
        for index in self.recorded:
            if not len(rows := np.flatnonzero(turn := player == index)):
                continue
            agent, seat = self.agents[index], seats[rows]
            if isinstance(agent, _Function):
                chosen = agent.act(tables.view(where=turn), rng)
                actions[rows] = arguments.action_indices(chosen, len(rows), tables.rules)
            else:
                actions[rows] = self.seating.ask(index, turn, rng)
            trajectory = (len(self.endings) * len(tables) + rows) * tables.rules.players + seat
            decisions = (rows, seat, player[rows], observations[rows], masks[rows], actions[rows])
            self.moves.append((trajectory, earned[rows, seat], *decisions))
            self.extras.append(agent.extras if isinstance(agent, _Function) else {})
        return actions

    def trajectories(self) -> Trajectories:
        if not self.moves:
            raise HeartsError("No recorded player made a move. Check seats and record.")
        order = np.concatenate([each[0] for each in self.moves]).argsort(kind="stable")
        columns = (np.concatenate(each)[order] for each in zip(*self.moves, strict=True))
        trajectory, before, *by_decision = columns
        in_all, truncated, finals = map(np.concatenate, zip(*self.endings, strict=True))
        last = np.diff(trajectory, append=-1) != 0
        after = np.where(last, in_all[trajectory], np.roll(before, -1))
        return Trajectories(
            **dict(zip(_BY_DECISION, by_decision, strict=True)),
            extras={name: values[order] for name, values in self._joined_extras().items()},
            rewards=(after - before).astype(np.float32),
            terminated=last & ~truncated[trajectory],
            truncated=last & truncated[trajectory],
            final_observations=finals[trajectory[last]],
            deals=self.deals,
            moons=self.moons,
        )

    def _joined_extras(self) -> dict[str, Array]:
        """An extra is 0 in the rows of players that do not give it."""
        joined = {}
        for name, sample in {k: v for each in self.extras for k, v in each.items()}.items():
            blank = np.zeros_like(np.atleast_1d(sample)[:1])
            parts = []
            for extras, (rows, *_) in zip(self.extras, self.moves, strict=True):
                parts.append(extras[name] if name in extras else blank.repeat(len(rows), 0))
                if np.shape(parts[-1])[:1] != rows.shape:
                    raise HeartsError(f"The extra {name} must have a row for each row of the view.")
            joined[name] = np.concatenate(parts)
        return joined


def _listed(one_or_many: Any) -> list[Any]:
    many = isinstance(one_or_many, Iterable) and not isinstance(one_or_many, str | Mapping)
    return list(one_or_many) if many and not callable(one_or_many) else [one_or_many]


def _is_function(player: object) -> bool:
    return callable(player) and not isinstance(player, Agent | type)


def _seats(seats: ArrayLike | None, players: int, tables: Tables) -> Ints:
    shape = len(tables), tables.rules.players
    if seats is None and players not in (1, shape[1]):
        raise HeartsError(f"Give one player or {shape[1]}, or say in seats who sits where.")
    given = np.arange(shape[1]) % players if seats is None else np.asarray(seats)
    fits = given.dtype.kind in "iu" and given.shape in (shape, shape[1:])
    if not fits or given.min() < 0 or given.max() >= players:
        raise HeartsError(f"seats must have the shape {shape}, and hold places in players.")
    return np.broadcast_to(given, shape)
