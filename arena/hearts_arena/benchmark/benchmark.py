"""`Benchmark`: which agents play which tracks, and playing them."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

from hearts_arena.benchmark.folder import AgentFolder, claimed
from hearts_arena.benchmark.playing import Outcome, Task, Trial
from hearts_arena.benchmark.scores import Card, Scores
from hearts_arena.benchmark.suite import TRACKS, Part, parts_of_the_suite
from hearts_arena.names import named, spec_text
from hearts_arena.tournament.games import cause_of
from hearts_arena.tournament.plan import Entrant
from hearts_arena.workers import Workers
from hearts_env import Agent, AgentError, HeartsError, make_agent
from hearts_env.players import AgentSpec, version_of
from hearts_env.support.checks import flag, one_of, printable
from hearts_env.support.files import AnyPath, write_whole
from hearts_env.support.machine import usable_cores
from hearts_env.support.progress import progress_bar

__all__ = ["LEADERBOARD", "TRACKS", "Benchmark"]

LEADERBOARD = ("ppo-v3", "ppo-v2", "ppo-v1", "heuristic-v1", "shooter", "duck", "random")


@dataclass(frozen=True)
class Benchmark:
    """The frozen suite `hearts-v1`, whose deals, seats and opponents never change.

    Args:
        agents: A spec or an `Agent`, or several, or a mapping to them from names of your choice.
        tracks: The names of the tracks to play. The default is all five.
        quick: Whether to play only the first tenth of each track.
        as_seeds: Whether several agents are seeds of one method, which then get a joint score.
        on_illegal: `raise`, or `substitute` to play a random legal action instead and count it.

    >>> from hearts_arena import Benchmark
    >>> scores = Benchmark("duck", tracks=["ladder"], quick=True).run()
    >>> round(scores.tracks["ladder"]["score"], 1)
    -3.0
    """

    agents: AgentSpec | Sequence[AgentSpec] | Mapping[str, AgentSpec]
    _: KW_ONLY
    tracks: Sequence[str] | str = TRACKS
    quick: bool = False
    as_seeds: bool = True
    on_illegal: str = "raise"

    def __post_init__(self) -> None:
        is_one = isinstance(self.agents, str | os.PathLike | Agent)
        given = [self.tracks] if isinstance(self.tracks, str) else self.tracks
        if not (wanted := {one_of("track", each, TRACKS) for each in given}):
            raise HeartsError(f"tracks is empty. Choose among {', '.join(TRACKS)}.")
        checked = {
            "agents": named([self.agents] if is_one else self.agents, fewest=1),
            "tracks": tuple(track for track in TRACKS if track in wanted),
            "quick": flag("quick", self.quick),
            "as_seeds": flag("as_seeds", self.as_seeds),
            "on_illegal": one_of("on_illegal", self.on_illegal, ("raise", "substitute")),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def run(
        self,
        out: AnyPath | None = None,
        *,
        workers: int | None = None,
        ray: str | None = None,
        progress: bool = False,
    ) -> Scores:
        """Play the tracks and return the scores. The arguments are as for `Tournament.run`."""
        where, specs = Workers(workers, ray), named(self.agents, fewest=1)
        folder = None if out is None else Path(out)
        with ExitStack() as stack:
            agents = {
                name: stack.enter_context(closing(make_agent(s))) for name, s in specs.items()
            }
            if folder:
                stack.enter_context(claimed(folder))
            cards = [
                self._card(name, specs[name], agent, where, folder, progress)
                for name, agent in agents.items()
            ]
            scores = Scores(cards, self.quick, self.as_seeds)
            if folder:
                write_whole(folder / "results.json", json.dumps(scores.to_dict(), indent=2) + "\n")
                write_whole(folder / "results.md", scores.markdown() + "\n")
                write_whole(folder / "results.tex", scores.latex() + "\n")
        return scores

    def _card(
        self,
        name: str,
        spec: AgentSpec,
        agent: Agent,
        where: Workers,
        out: Path | None,
        progress: bool,
    ) -> Card:
        entrant = Entrant(name, spec_text(spec), agent.fingerprint, agent.cost, version_of(spec))
        parts = [part for part in parts_of_the_suite() if part.track in self.tracks]
        refusals = _refusals(agent, parts)
        parts = [part for part in parts if part.track not in refusals]
        tasks = [Task(part, chunk) for part in parts for chunk in part.chunks(self.quick)]
        failures: dict[str, str] = {}

        with ExitStack() as stack:
            folder = out and AgentFolder(out, entrant, agent, isinstance(spec, Agent), tasks)
            if folder:
                stack.callback(folder.close)
            stack.callback(agent.close)
            done = {task: found for task in tasks if folder and (found := folder.find(task))}
            trial = Trial(
                name,
                agent,
                self.on_illegal == "substitute",
                usable_cores() if where.here else 1,
                folder.path.resolve() if folder and where.ray is None else None,
            )
            play = stack.enter_context(where.doing(trial))
            bar = progress_bar(progress, len(tasks), initial=len(done), unit=" chunks")
            stack.enter_context(bar)
            left = (each for each in tasks if each not in done and each.part.track not in failures)
            for task, outcome in play(left):
                if isinstance(outcome, str):
                    failures.setdefault(task.part.track, outcome)
                    continue
                done[task] = outcome
                if folder:
                    folder.save(task, outcome)
                bar.set_description(f"{printable(name)}, {task.part.track}", refresh=False)
                bar.update()

        reasons = failures | refusals
        # To refuse the few tracks that were asked for is a result. To fail in them all is not.
        if len(reasons) == len(self.tracks) and (failures or self.tracks == TRACKS):
            raise AgentError(f"{printable(name)} finished no track. {next(iter(reasons.values()))}")
        return Card(entrant, {t: reasons.get(t) or _by_part(t, tasks, done) for t in self.tracks})


def _refusals(agent: Agent, parts: list[Part]) -> dict[str, str]:
    """Why the agent cannot play a track, for each of which it refuses any part."""
    refusals: dict[str, str] = {}
    for track, rules in dict.fromkeys((part.track, part.rules) for part in parts):
        try:
            if track not in refusals:
                agent.prepare(rules)
        except Exception as error:
            refusals[track] = cause_of(error) or "It refuses the rules."
    return refusals


def _by_part(track: str, tasks: list[Task], done: Mapping[Task, Outcome]) -> dict[str, Any]:
    parts: dict[str, list[Outcome]] = {}
    for task in tasks:
        if task.part.track == track:
            parts.setdefault(task.part.name, []).append(done[task])
    return parts
