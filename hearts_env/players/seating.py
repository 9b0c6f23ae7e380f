"""`Seating`: agents at tables. Environments, tournaments and search all play through it."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.programs import NO_PLAYERS, Seated
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.state import NOBODY
from hearts_env.players.agent import Agent
from hearts_env.support.checks import brief
from hearts_env.support.errors import AgentError, HeartsError
from hearts_env.tables import arguments
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

Generator = np.random.Generator


class Seating:
    """Agents in the seats of some tables.

    Compiled players move inside the engine, and other agents are asked in batches.

    Args:
        tables: The tables to play at.
        agents: The agents, already prepared for the tables' rules.
        seats: The index of each seat's agent, or -1 for a seat that the caller plays. It has shape
            (n, players), or is one row for all tables.
        log: Whether to keep each deal's actions, for `actions`.

    >>> import numpy as np
    >>> from hearts_env import Seating, Tables, make_agent
    >>> tables = Tables("standard", 100, seed=0, autoreset=False)
    >>> seating = Seating(tables, [make_agent("heuristic"), make_agent("duck")], [0, 1, 0, 1])
    >>> results = seating.play(np.random.default_rng(0))
    >>> sum(result.scores for result in results).mean(0).round(1).tolist()
    [5.0, 7.5, 4.6, 9.4]
    """

    def __init__(
        self, tables: Tables, agents: Sequence[Agent], seats: ArrayLike, *, log: bool = False
    ) -> None:
        self.tables, self.agents = tables, list(agents)
        n, rules = len(tables), tables.rules
        if any(agent.remembers for agent in agents):
            tables._start_remembering()
        players: list[Any] = [each.as_compiled_player() for each in agents]
        programs = [player and player._program(rules) for player in players]
        self._programs = programs
        self._compiled = np.array([*map(bool, programs), False])
        self._asked = [agent for agent, program in enumerate(programs) if not program]
        self._seated = Seated(
            tables._batch.load_players(programs),
            np.empty((n, rules.players), np.int64),
            NO_PLAYERS.noise,
            np.empty(n, np.int64),
            np.zeros((rules.players, n), np.int64),
            np.zeros((n, 2 * len(rules.deck) + 32), np.int8) if log else NO_PLAYERS.log,
        )
        self.reseat(seats)

    @property
    def moves(self) -> Ints:
        """The number of moves that each seat made in the latest `play`, in shape (n, players)."""
        return self._seated.moves.T.copy()

    def actions(self, table: int, start: int) -> list[int]:
        """With `log`, return a table's actions from move number `start` on, up to a deal."""
        made = np.arange(start, self._seated.moves[:, table].sum())
        return self._seated.log[table].take(made, mode="wrap").tolist()

    def reseat(self, seats: ArrayLike) -> None:
        """Change which agent sits where. `seats` is as for the constructor."""
        given, own = np.asarray(seats), self._seated.seats
        fits = given.dtype.kind in "iu" and given.shape in (own.shape, own.shape[1:])
        if not fits or given.min() < NOBODY or given.max() >= len(self.agents):
            raise HeartsError(
                f"seats must have the shape {own.shape}, and hold indices of agents or -1."
            )
        own[:] = given

    def play(
        self,
        rng: Generator | Sequence[Generator],
        actions: ArrayLike | None = None,
        *,
        where: ArrayLike | None = None,
        noise: ArrayLike | None = None,
    ) -> Iterator[StepResult]:
        """Take the caller's actions, then play until each table is done or it is the caller's turn.

        It yields a `StepResult` for each stretch of play. A stretch never runs past the end of a
        deal.

        Args:
            rng: One generator for all the agents, or one for each.
            actions: The caller's action at each table, if it has any to take.
            where: A mask of the tables that take their action. The default is all.
            noise: Numbers in shape (n, players, actions), added to the ratings of compiled players.
        """
        tables, seated = self.tables, self._seated
        if noise is not None:
            shape = (*seated.seats.shape, len(tables.rules.action_names))
            if np.shape(noise) != shape:
                raise HeartsError(f"noise must have the shape {shape}, not {np.shape(noise)}.")
            seated = seated._replace(noise=np.require(noise, np.float32, ["C", "W"]))
        acting = None if where is None else arguments.table_mask(where, len(tables))
        if actions is not None:
            actions = arguments.action_indices(actions, len(tables), tables.rules, acting)
        seated.moves.fill(0)
        yield tables._advance(actions, acting, seated)
        while np.count_nonzero(seated.waiting != NOBODY):
            if not self._asked or self._compiled.take(seated.waiting).any():
                yield tables._advance(None, None, seated)
            else:
                yield self._ask_agents(rng, seated)

    def ask(self, agent: int, where: Flags, rng: Generator) -> Ints:
        """Return an agent's actions at the marked tables. Override it to time or watch agents."""
        return self.answer(agent, self.view_for(agent, where), rng)

    def answer(self, agent: int, view: View, rng: Generator) -> Ints:
        """Return an agent's choices for a view as indices, whose legality is not yet checked."""
        return arguments.action_indices(self.agents[agent].act(view, rng), len(view), view.rules)

    def view_for(self, agent: int, where: Flags) -> View:
        """Return the view that `ask` shows an agent, with the earlier deals if it remembers."""
        return self.tables._view(None, where, remembers=self.agents[agent].remembers)

    def _ask_agents(self, rng: Generator | Sequence[Generator], seated: Seated) -> StepResult:
        # Tables that have made equally many moves go together. So an agent meets the same batches,
        # and draws the same random numbers, whether or not the others are compiled.
        made = np.where(seated.waiting == NOBODY, sys.maxsize, seated.moves.sum(0))
        due, actions = made == made.min(), np.zeros(len(made), np.int64)
        for agent in self._asked:
            turn = due & (seated.waiting == agent)
            if len(rows := np.flatnonzero(turn)):
                own_rng = rng if isinstance(rng, Generator) else rng[agent]
                actions[rows] = self.ask(agent, turn, own_rng)
        try:
            return self.tables._advance(actions, due, seated)
        except HeartsError:
            legal = self.tables.action_mask() & (
                np.arange(self.tables._batch.spec.actions) == actions[:, None]
            )
            table = int((due & ~legal.any(1)).argmax())
            raise AgentError(
                bad_move(self.tables.view()[table], int(actions[table])), table
            ) from None


def bad_move(view: View, action: int) -> str:
    """For a view of one row: what is wrong with an action that an agent chose."""
    if not 0 <= action < len(view.rules.action_names):
        return f"It chose {brief(action)}, which is no action."
    name = view.rules.action_names[action]
    return f"It chose {name}, which is illegal: {view.why_illegal(action)}."
