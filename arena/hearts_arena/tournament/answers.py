"""The answers of the agents that a chunk asks, kept so that a slow chunk resumes at its move.

Play is a function of the seed and of these answers, so handing them back in order restores it.
"""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hearts_arena.tournament.schedule import Ints
from hearts_env import AgentError, FileError, View
from hearts_env.support.clock import working_seconds
from hearts_env.support.files import check_version, read_json, write_whole

VERSION = 1
MAX_BYTES = 2**30
# A kill loses at most the time between two saves, and then one piece of a batch.
SECONDS_BETWEEN_SAVES = 10.0
SECONDS_FOR_A_PIECE = 5.0
MOST_GROWTH_OF_A_PIECE = 4


@dataclass
class _Given:
    """One agent's answers, of which play has used the first `used`."""

    actions: list[int] = field(default_factory=list)
    seconds: float = 0.0
    used: int = 0
    choices_in_a_piece: float = 1.0


class Answers:
    """Takes up what `file` holds, and puts the generators where those answers left them."""

    def __init__(self, file: Path, generators: Sequence[np.random.Generator]) -> None:
        self._file, self._generators = file, generators
        self._given = [_Given() for _ in generators]
        self._states = [each.bit_generator.state for each in generators]
        self._began = self._saved = time.monotonic()
        if file.exists():
            self._load()
        self.seconds_before = [each.seconds for each in self._given]

    def to(
        self, agent: int, view: View, ask: Callable[[View], Ints], rows_at_once: int | None
    ) -> Ints:
        """The agent's action in each row. `ask` gets only the rows that it has not answered."""
        given, start = self._given[agent], self._given[agent].used
        while (known := len(given.actions) - start) < len(view):
            rest = view[known:] if known else view
            piece, choices = _first_piece(rest, rows_at_once, given.choices_in_a_piece)
            started = working_seconds()
            try:
                given.actions += ask(piece).tolist()
            except AgentError as error:
                error.row = None if error.row is None else known + error.row
                raise
            seconds = working_seconds() - started
            given.seconds += seconds
            if choices:
                growth = min(SECONDS_FOR_A_PIECE / max(seconds, 1e-9), MOST_GROWTH_OF_A_PIECE)
                given.choices_in_a_piece = choices * growth
            self._states[agent] = self._generators[agent].bit_generator.state
            if time.monotonic() - self._saved >= SECONDS_BETWEEN_SAVES:
                self._save()
        given.used += len(view)
        return np.array(given.actions[start : given.used], np.int64)

    def stop(self) -> None:
        """Call if play ends early. What is quick to play again is not saved."""
        if self._file.exists() or time.monotonic() - self._began >= SECONDS_BETWEEN_SAVES:
            self._save()

    def _save(self) -> None:
        agents = [
            {"actions": each.actions, "seconds": each.seconds, "generator": state}
            for each, state in zip(self._given, self._states, strict=True)
        ]
        write_whole(self._file, json.dumps({"version": VERSION, "agents": agents}))
        self._saved = time.monotonic()

    def _load(self) -> None:
        found = read_json(self._file, MAX_BYTES)
        try:
            check_version(self._file, found["version"], VERSION)
            self._states = [each["generator"] for each in found["agents"]]
            for generator, state in zip(self._generators, self._states, strict=True):
                generator.bit_generator.state = state
            self._given = [
                _Given([*map(int, each["actions"])], float(each["seconds"]))
                for each in found["agents"]
            ]
        except FileError:
            raise
        except (KeyError, TypeError, ValueError, OverflowError):
            raise FileError(f"{self._file} is damaged. Delete it to play those again.") from None


def _first_piece(view: View, rows_at_once: int | None, wanted: float) -> tuple[View, int]:
    """The first rows, with about `wanted` choices, and how many those are."""
    if rows_at_once is None:
        return view, 0
    choices = np.flatnonzero(view.action_mask().sum(1) > 1)
    count = max(int(wanted) // rows_at_once, 1) * rows_at_once
    return (view[: choices[count]], count) if count < len(choices) else (view, len(choices))
