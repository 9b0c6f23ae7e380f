"""What an agent is: one batched method, or one decision at a time for those who prefer it."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.game.rules import Rules
from hearts_env.players.asking import ask_by_name
from hearts_env.support.pickles import Stored
from hearts_env.tables.turn import Turn, turn_from
from hearts_env.tables.view import View


class Agent(Stored, ABC):
    """The base class of everything that plays. Subclass it and write `act`.

    An agent keeps nothing between calls, and decides each row of a view from that row alone. A
    tournament's batch holds the same deal from several seats, so comparing rows is cheating.

    >>> import numpy as np
    >>> from hearts_env import Agent, Tables
    >>> class FirstLegal(Agent):
    ...     def act(self, view, rng):
    ...         return view.action_mask().argmax(1)
    >>> view = Tables("standard", 3, seed=0).view()
    >>> FirstLegal().act(view, np.random.default_rng(0)).tolist()
    [0, 1, 0]
    """

    cost: float = 1.0
    """Roughly the microseconds for one decision on NumPy. Tournaments size their chunks by it."""

    fingerprint: str | None = None
    """A hash of the files that the agent's play depends on, which tournaments report."""

    remembers = False
    """Whether it reads the earlier deals of its match. Tables keep them only if someone does."""

    rows_at_once: int | None = None
    """Set it if `act` works through the rows that have a choice in order, so many at a time.

    Cutting a batch there must change no action. A slow agent's moves are then saved in between.
    """

    def file_hashes(self) -> dict[str, str]:
        """Return a hash for each file that the agent's play depends on.

        This is for code that may also read or write other files. A tournament that resumes compares
        these hashes, if there are any, in place of `fingerprint`.
        """
        return {}

    @abstractmethod
    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        """Return the index of a legal action for each row. All randomness must come from `rng`."""

    def probabilities(self, view: View) -> NDArray[np.float64] | None:
        """Return the agent's policy in shape (n, actions), for hints, or None if it has none."""
        return None

    def chances(self, view: View) -> NDArray[np.float64] | None:
        """Return the distribution that `act` samples from, or None if that is unknown.

        It matters only for an agent that draws random numbers. The default is `probabilities`.
        """
        return self.probabilities(view)

    def as_compiled_player(self) -> "Agent | None":
        """Return the `compiled.Player` that makes all this agent's decisions, if there is one."""
        return None

    def prepare(self, rules: Rules) -> None:
        """Get ready to play under `rules`. Raise `AgentError` if the agent cannot play them."""

    def close(self) -> None:
        """Release any process or file after play. `prepare` may be called again afterwards."""


class SimpleAgent(Agent):
    """An agent that makes one decision at a time, with card names. Subclass it and write `choose`.

    >>> import numpy as np
    >>> from hearts_env import Position, SimpleAgent
    >>> class ShedsTheQueen(SimpleAgent):
    ...     def choose(self, turn, rng):
    ...         return "QS" if "QS" in turn.legal else turn.legal[0]
    >>> view = Position(hand="S:AQ4 H:K72 D:J98 C:T653").view()
    >>> view.rules.action_names[ShedsTheQueen().act(view, np.random.default_rng(0))[0]]
    'QS'
    """

    cost = 100.0
    rows_at_once: int | None = 1

    retries = 0
    """How often it is asked again after an illegal answer, with the reasons in `turn.refused`."""

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        # Nothing is known of the order in which another `act` takes the rows.
        if "act" in vars(cls) and "rows_at_once" not in vars(cls):
            cls.rows_at_once = None

    @abstractmethod
    def choose(self, turn: Turn, rng: np.random.Generator) -> str:
        """Return one of `turn.legal`. It is called only when there are at least two."""

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        return ask_by_name(
            view,
            lambda turns, _: [self.choose(turn_from(view.rules, each), rng) for each in turns],
            who="It",
            earlier=self.remembers,
            at_once=self.rows_at_once,
            retries=self.retries,
        )
