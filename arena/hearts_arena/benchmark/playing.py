"""Playing chunks of the suite for one agent, here or in a worker."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from hearts_agents.inference.steady import steady
from hearts_arena.benchmark.suite import FIRST_STREAM, Part
from hearts_arena.tournament.games import Chunk, Games, Job
from hearts_arena.tournament.schedule import Lineup
from hearts_env import Agent, AgentError, make_agent


class Task(NamedTuple):
    part: Part
    chunk: Chunk

    @property
    def folder(self) -> Path:
        return Path(self.part.track, self.part.name)


class Outcome(NamedTuple):
    """Each game's value, and what the agent's moves came to."""

    values: list[float]
    decisions: int
    seconds: float
    illegal: int


@dataclass(frozen=True)
class Trial:
    """An outcome is a function of the task and of the agent's choices."""

    name: str
    agent: Agent
    substitutes: bool = False
    threads: int = 1
    moves_folder: Path | None = None
    _others: dict[str, Agent] = field(default_factory=dict)
    _jobs: dict[Path, Job] = field(default_factory=dict)

    def do(self, task: Task) -> tuple[Task, Outcome | str]:
        """If the agent fails, the reason takes the outcome's place."""
        part, seatings = task.part, task.part.seatings(task.chunk)
        if task.folder not in self._jobs:
            self._jobs[task.folder] = self._job(task)
        try:
            games = Games(self._jobs[task.folder], task.chunk, seatings)
            values = part.values(seatings, games.play_to_the_end()).tolist()
        except AgentError as error:
            return task, f"In the part {part.name}, {error}"
        tally = games.tally
        moves = int(tally.decisions[0]), float(tally.seconds[0]), int(tally.illegal[0])
        return task, Outcome(values, *moves)

    def close(self) -> None:
        self.agent.close()

    def _job(self, task: Task) -> Job:
        part = task.part
        for spec in set(part.others) - self._others.keys():
            self._others[spec] = steady(make_agent(spec))
        agents = [steady(self.agent), *(self._others[spec] for spec in part.others)]
        everyone = Lineup(tuple(range(len(agents))), "mixed", part.rules.players)
        return Job(
            part.rules,
            part.episode,
            part.seed,
            [self.name, *part.others],
            agents,
            [everyone],
            records=False,
            threads=self.threads,
            substitutes=self.substitutes,
            moves_folder=self.moves_folder and self.moves_folder / task.folder,
            first_stream=FIRST_STREAM,
        )
