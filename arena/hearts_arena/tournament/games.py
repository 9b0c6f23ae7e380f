"""Playing one chunk of a tournament: some deals, in every seating of one lineup."""

import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_arena.tournament.answers import Answers
from hearts_arena.tournament.recorder import Recorder
from hearts_arena.tournament.schedule import Ints, Lineup
from hearts_arena.tournament.tally import Outcomes, Tally, count_games
from hearts_env import (
    Agent,
    AgentError,
    BadChoiceError,
    FileError,
    HeartsError,
    Rules,
    Seating,
    StepResult,
    Tables,
    View,
)
from hearts_env.players import bad_move
from hearts_env.records import to_json
from hearts_env.support.clock import working_seconds
from hearts_env.support.seeds import derive_rng

TIMED_TABLES = 32
NO_ACTION = -1


class Chunk(NamedTuple):
    """The deals from `start` up to `stop`, for one lineup."""

    lineup: int
    start: int
    stop: int

    @property
    def name(self) -> str:
        return f"{self.lineup}-{self.start:09}-{self.stop:09}"

    def moves_file(self, folder: Path) -> Path:
        return folder / f"{self.name}.moves.json"


class Played(NamedTuple):
    chunk: Chunk
    tally: Tally
    records: bytes  # compressed JSON Lines, or nothing


@dataclass(frozen=True)
class Job:
    """All that a worker needs. A chunk's result is a function of this and of the chunk."""

    rules: Rules
    episode: str
    seed: int
    names: list[str]
    agents: list[Agent]
    lineups: list[Lineup]
    records: bool
    threads: int = 1
    substitutes: bool = False  # whether a random legal action replaces an illegal one
    moves_folder: Path | None = None  # where slow chunks keep their moves
    first_stream: int = 0
    versions: dict[str, str] = field(default_factory=dict)
    _timed: dict[int, float] = field(default_factory=dict)

    def seconds_for_a_move(self, agent: int) -> float:
        """A compiled player moves inside the engine, so it is timed apart, at a few tables."""
        if agent not in self._timed:
            tables = Tables(self.rules, TIMED_TABLES, seed=0, autoreset=False, threads=1)
            seating = Seating(tables, [self.agents[agent]], [0] * self.rules.players)
            for _ in ("to load its code", "to time it"):
                tables.reset(seed=0)
                started = working_seconds()
                list(seating.play(np.random.default_rng(0)))
            self._timed[agent] = (working_seconds() - started) / seating.moves.sum()
        return self._timed[agent]

    def do(self, chunk: Chunk) -> Played:
        return play_chunk(self, chunk)

    def close(self) -> None:
        for agent in self.agents:
            agent.close()


def play_chunk(job: Job, chunk: Chunk) -> Played:
    lineup, deals = job.lineups[chunk.lineup], np.arange(chunk.start, chunk.stop)
    seatings = lineup.seatings(deals, job.seed)
    games = Games(job, chunk, seatings)
    count_games(games.tally, seatings, games.play_to_the_end(), job.rules, job.episode)
    if games.recorder is None:
        return Played(chunk, games.tally, b"")
    lines = (f"{to_json(record)}\n" for record in games.recorder.records(games.labels()))
    return Played(chunk, games.tally, zlib.compress("".join(lines).encode(), 1))


class Games(Seating):
    """A table for each seating of each deal. A deal's tables share a stream, and so cards."""

    def __init__(self, job: Job, chunk: Chunk, seatings: Ints) -> None:
        self.job, self.chunk, self.lineup = job, chunk, job.lineups[chunk.lineup]
        self.per_deal = seatings.shape[1]
        self.seating = seatings.reshape(-1, job.rules.players)
        self.deal = np.arange(chunk.start, chunk.stop).repeat(self.per_deal)
        tables = Tables(
            job.rules,
            len(self.deal),
            seed=job.seed,
            episode=job.episode,
            autoreset=False,
            streams=job.first_stream + self.deal,
            threads=job.threads,
        )
        agents = [job.agents[agent] for agent in self.lineup.agents]
        self.tally = Tally.empty(len(seatings), len(agents))
        self._seconds_each = np.zeros(len(agents))
        for place, agent in enumerate(agents):
            with self._answering_for(place, np.ones(len(tables), bool)):
                agent.prepare(job.rules)
                if agent.as_compiled_player():
                    self._seconds_each[place] = job.seconds_for_a_move(self.lineup.agents[place])
        super().__init__(tables, agents, self.seating, log=job.records)
        self.recorder = Recorder(self) if job.records else None
        self._answers: Answers | None = None
        self._substitutes = derive_rng(job.seed, "substitutes", chunk.lineup, chunk.start)

    def play_to_the_end(self) -> Outcomes:
        n, places = len(self.tables), range(len(self.agents))
        totals, moons, queens = np.zeros((3, *self.seating.shape), np.int64)
        winners = np.zeros(self.seating.shape, bool)
        outcomes = Outcomes(
            totals, moons, queens, winners, np.zeros(n, np.int64), np.zeros(n, bool)
        )
        purpose = ("agent", self.chunk.lineup, self.chunk.start)
        generators = [derive_rng(self.job.seed, *purpose, each) for each in places]
        try:
            for result in self._play_and_keep_answers(generators):
                if result.deal_ended.any():
                    totals += result.scores
                    moons += result.moons
                    queens += result.queens
                    winners |= result.winners
                    outcomes.deals[:] += result.deal_ended
                    outcomes.cut_off[:] |= result.truncated
                    if self.recorder:
                        self.recorder.note(result)
        except AgentError as error:
            if error.row is None:
                raise
            place = self.seating[error.row, self.tables.seat[error.row]]
            raise self._failure(place, np.array([error.row]), str(error)) from None
        self.tally.decisions[:] = np.bincount(self.seating.ravel(), self.moves.ravel(), len(places))
        self.tally.seconds[:] += self.tally.decisions * self._seconds_each
        return outcomes

    def ask(self, agent: int, where: NDArray[np.bool_], rng: np.random.Generator) -> Ints:
        with self._answering_for(agent, where):
            started, view = working_seconds(), self.view_for(agent, where)
            if self._answers:
                ask = partial(self.answer, agent, rng=rng)
                actions = self._answers.to(agent, view, ask, self.agents[agent].rows_at_once)
            else:
                actions = self.answer(agent, view, rng)
        self.tally.seconds[agent] += working_seconds() - started
        if self.job.substitutes and len(bad := np.flatnonzero(actions == NO_ACTION)):
            actions[bad] = view[bad].random_actions(self._substitutes)
            self.tally.illegal[agent] += len(bad)
        return actions

    def answer(self, agent: int, view: View, rng: np.random.Generator) -> Ints:
        """Each action is legal or, where one will be substituted, NO_ACTION."""
        try:
            actions = super().answer(agent, view, rng)
        except BadChoiceError as error:
            if not self.job.substitutes:
                raise
            actions = np.array(error.actions)
        if not (self.job.substitutes or self._answers):
            return actions  # The engine checks them.
        mask = view.action_mask()
        legal = (mask & (np.arange(mask.shape[1]) == actions[:, None])).any(1)
        if not (self.job.substitutes or legal.all()):
            row = int(legal.argmin())
            raise AgentError(bad_move(view[row], int(actions[row])), row)
        return np.where(legal, actions, NO_ACTION)

    def labels(self) -> list[tuple[list[str], dict[str, Any]]]:
        """Each game's agents by seat, and its place in the tournament."""
        names = [self.job.names[agent] for agent in self.lineup.agents]
        known = {name: self.job.versions[name] for name in names if name in self.job.versions}
        versions = {"versions": known} if known else {}
        return [
            (
                [names[place] for place in seating],
                {"lineup": self.chunk.lineup, "deal": deal, "seating": game % self.per_deal}
                | versions,
            )
            for game, (seating, deal) in enumerate(
                zip(self.seating.tolist(), self.deal.tolist(), strict=True)
            )
        ]

    def _play_and_keep_answers(self, generators: list[np.random.Generator]) -> Iterator[StepResult]:
        if self.job.moves_folder:
            self._answers = Answers(self.chunk.moves_file(self.job.moves_folder), generators)
            self.tally.seconds[:] += self._answers.seconds_before
        try:
            yield from self.play(generators)
        except BaseException:
            if self._answers:
                self._answers.stop()
            raise

    @contextmanager
    def _answering_for(self, place: int, where: NDArray[np.bool_]) -> Iterator[None]:
        try:
            yield
        except FileError:
            raise
        except (Exception, SystemExit) as error:
            row = error.row if isinstance(error, AgentError) else None
            failed = np.flatnonzero(where)[slice(None) if row is None else [row]]
            raise self._failure(place, failed, cause_of(error)) from error

    def _failure(self, place: int, tables: Ints, cause: str) -> AgentError:
        first, last = self.deal[tables[0]], self.deal[tables[-1]]
        unit = self.job.episode
        where = f"{unit} {first}" if first == last else f"{unit} {first} or one up to {last}"
        return AgentError(f"{self.job.names[self.lineup.agents[place]]} failed in {where}. {cause}")


def cause_of(error: BaseException) -> str:
    """An agent's error in one line, with the place in its own code."""
    if isinstance(error, HeartsError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if "site-packages" not in Path(f.filename).parts] or frames
    return f"{own[-1].filename}, line {own[-1].lineno}: {type(error).__name__}: {error}"
