"""A benchmark's folder. Each agent has one inside it, with a file for each finished chunk."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import hearts_env
from hearts_arena.benchmark.playing import Outcome, Task
from hearts_arena.benchmark.suite import SUITE
from hearts_arena.tournament.identity import Identities
from hearts_arena.tournament.plan import Entrant
from hearts_env import Agent, FileError
from hearts_env.support.files import (
    check_version,
    file_errors,
    is_unused,
    locked,
    read_json,
    write_whole,
)

VERSION = 1


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Take a new folder, or one that holds results of this suite."""
    marker = path / "benchmark.json"
    if not (is_unused(path) or marker.exists()):
        raise FileError(f"{path} is not empty. Choose a new or empty folder.")
    with locked(path):
        if not marker.exists():
            write_whole(marker, json.dumps({"version": VERSION, "suite": SUITE}) + "\n")
        found = read_json(marker)
        if not isinstance(found, dict) or found.get("suite") != SUITE:
            raise FileError(f"{path} does not hold results of {SUITE}. Choose another folder.")
        check_version(marker, found.get("version"), VERSION)
        yield


@dataclass(frozen=True)
class _Entry:
    entrants: list[Entrant]
    release: str


class AgentFolder:
    """Refuses an agent whose files have changed since its results were saved."""

    def __init__(
        self, parent: Path, entrant: Entrant, agent: Agent, is_object: bool, tasks: list[Task]
    ) -> None:
        words = re.sub(r"[^a-z0-9]+", "-", entrant.name.lower()).strip("-")[-40:]
        mark = repr((entrant.name, entrant.spec, entrant.version)).encode()
        self.path = parent / "agents" / f"{words}-{hashlib.sha256(mark).hexdigest()[:8]}"
        self._identities = Identities(self.path, {entrant.name: agent}, [entrant.name] * is_object)
        entry, file = _Entry([entrant], hearts_env.__version__), self.path / "entry.json"
        for folder in {self.path, *(self.path / task.folder for task in tasks)}:
            with file_errors("create", folder):
                folder.mkdir(parents=True, exist_ok=True)
        if file.exists() and any(self.path.glob("*/*/*.json")):
            self._identities.check(_read_entry(file), entry)
        else:
            write_whole(file, json.dumps({"version": VERSION} | asdict(entry), indent=2))
            self._identities.save()

    def find(self, task: Task) -> Outcome | None:
        """A finished chunk. A damaged one counts as not played."""
        try:
            found = read_json(self._file(task))
            values = [float(each) for each in found["values"]]
            counts = int(found["decisions"]), float(found["seconds"]), int(found["illegal"])
        except (KeyError, TypeError, ValueError):
            return None
        check_version(self._file(task), found.get("version"), VERSION)
        is_whole = len(values) == task.chunk.stop - task.chunk.start
        return Outcome(values, *counts) if is_whole else None

    def save(self, task: Task, outcome: Outcome) -> None:
        self._identities.save()
        write_whole(self._file(task), json.dumps({"version": VERSION} | outcome._asdict()))
        task.chunk.moves_file(self.path / task.folder).unlink(missing_ok=True)

    def close(self) -> None:
        self._identities.finish()

    def _file(self, task: Task) -> Path:
        return self.path / task.folder / f"{task.chunk.name}.json"


def _read_entry(file: Path) -> _Entry:
    found = read_json(file)
    try:
        return _Entry([Entrant(**each) for each in found["entrants"]], found["release"])
    except (KeyError, TypeError):
        raise FileError(f"{file} is damaged. Use another folder.") from None
