"""What an agent is: one batched method, or one decision at a time for those who prefer it."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from hearts_env.game.rules import Rules
from hearts_env.support.pickles import Stored
from hearts_env.tables.turn import Turn, turns_of
from hearts_env.tables.view import View


class Agent(Stored, ABC):
    """A player. It keeps nothing between calls, and decides each row from that row alone.

    A tournament's batch holds the same deal from several seats, so comparing rows is cheating.
    """

    cost: float = 1.0
    """Roughly the microseconds for one decision on NumPy. Tournaments size their chunks by it."""

    fingerprint: str | None = None
    """A hash of the files that the agent's play depends on, which tournaments report."""

    remembers = False
    """Whether it reads the earlier deals of its match. Tables keep them only if someone does."""

    def file_hashes(self) -> dict[str, str]:
        """The same file by file, for code that may also read or write files of its own choice.

        A tournament that resumes compares these, if there are any, in place of `fingerprint`.
        """
        return {}

    @abstractmethod
    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        """(n,): a legal action for each row. All randomness must come from `rng`."""

    def probabilities(self, view: View) -> NDArray[np.float64] | None:
        """(n, actions): the policy behind its choices, for hints, or None if it has none."""
        return None

    def chances(self, view: View) -> NDArray[np.float64] | None:
        """(n, actions): what `act` samples from, if it draws random numbers, or None if unknown."""
        return self.probabilities(view)

    def as_compiled_player(self) -> "Agent | None":
        """The `compiled.Player` that makes all this agent's decisions, if there is one."""
        return None

    def prepare(self, rules: Rules) -> None:
        """Called before play. Raise `AgentError` if the agent cannot play these rules."""

    def close(self) -> None:
        """Called after play, to release any process or file. Play may be prepared again."""


class SimpleAgent(Agent):
    """An agent that makes one decision at a time, with card names."""

    cost = 100.0

    @abstractmethod
    def choose(self, turn: Turn, rng: np.random.Generator) -> str:
        """One of `turn.legal`. It is called only when there are at least two to choose from."""

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        choices = [
            self.choose(turn, rng) if len(turn.legal) > 1 else turn.legal[0]
            for turn in turns_of(view, self.remembers)
        ]
        return np.array([view.rules.parse_action(choice) for choice in choices], np.int64)
