"""A tournament's folder: its plan, and a file for each finished chunk, from which it resumes."""

import json
import logging
import zipfile
import zlib
from array import array
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from hearts_arena.tournament.chunk_versions import CHUNK_VERSION, upgraded
from hearts_arena.tournament.games import Chunk, Played
from hearts_arena.tournament.identity import Identities
from hearts_arena.tournament.plan import Plan
from hearts_arena.tournament.tally import Tally
from hearts_env import Agent, FileError
from hearts_env.support.files import (
    AnyPath,
    check_version,
    file_errors,
    is_unused,
    locked,
    read_json,
    write_whole,
    writing,
)

VERSION = 1

log = logging.getLogger(__name__)


class Folder:
    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path)
        self._plan_file = self.path / "tournament.json"
        self.chunks = self.path / "chunks"

    @contextmanager
    def claimed(
        self, plan: Plan, agents: Mapping[str, Agent], objects: Collection[str]
    ) -> Iterator[Plan]:
        """Take a new folder, or one that holds this tournament. Gives the plan to follow."""
        self._check(plan)
        self._identities = Identities(self.path, agents, objects)
        with locked(self.path):
            stored = self._check(plan)
            if stored and self._holds_play():
                self._identities.check(stored, plan)
                plan = stored
            else:
                write_whole(
                    self._plan_file,
                    json.dumps({"version": VERSION} | plan.to_dict(), indent=2) + "\n",
                )
                self._identities.save()  # Moves may be saved long before the first chunk.
            with file_errors("create", self.chunks):
                self.chunks.mkdir(exist_ok=True)
            try:
                yield plan
            finally:
                self._identities.finish()

    def versions(self) -> dict[tuple[str, str], str | None]:
        """By name and spec, the versions of the agents that any results here were played by."""
        if not (self._plan_file.exists() and self._holds_play()):
            return {}
        return {(each.name, each.spec): each.version for each in self._read_plan().entrants}

    def save(self, played: Played) -> None:
        self._identities.save()
        with writing(self._file(played.chunk)) as file:
            records = np.frombuffer(played.records, np.uint8)
            np.savez_compressed(file, version=CHUNK_VERSION, records=records, **vars(played.tally))
        played.chunk.moves_file(self.chunks).unlink(missing_ok=True)

    def find(self, plan: Plan, chunk: Chunk) -> Played | None:
        """A finished chunk. A damaged one counts as not played."""
        empty = Tally.empty(chunk.stop - chunk.start, len(plan.lineups[chunk.lineup].agents))
        try:
            with self._file(chunk).open("rb") as file, np.load(file) as arrays:
                saved = dict(arrays)
            check_version(self._file(chunk), int(saved["version"]), CHUNK_VERSION)
            saved = upgraded(saved, plan, chunk)
            tally = Tally(**{name: saved[name] for name in vars(empty)})
            records = saved["records"].tobytes()
        except FileError:
            raise
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            EOFError,
            NotImplementedError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ):
            return None
        fits = all(vars(tally)[name].shape == part.shape for name, part in vars(empty).items())
        return Played(chunk, tally, records) if fits else None

    def write_records(self, plan: Plan, chunks: list[Chunk]) -> None:
        path, games = self.path / "records.jsonl", array("q")
        with writing(path) as file:
            for chunk in sorted(chunks):
                lines = zlib.decompress(self._finished(plan, chunk).records)
                file.write(lines)
                games.extend(hash(repr(json.loads(each)["deals"])) for each in lines.splitlines())
        if (different := len(np.unique(games))) < len(games):
            log.warning(
                f"Only {different:,} of the {len(games):,} games in {path} differ. Agents that "
                "choose alike repeat a game in each seating. For datasets, use `hearts record`."
            )

    def read_finished(self) -> tuple[Plan, Tally]:
        if not self._plan_file.exists():
            raise FileError(f"{self.path} is not a tournament's folder: it has no tournament.json.")
        plan = self._read_plan()
        tally = plan.empty_tally()
        while (stop := plan.next_stop(tally)) > (start := tally.deals):
            tally = tally.extended(stop)
            for chunk in plan.chunks(start, stop):
                plan.count_in(tally, self._finished(plan, chunk))
        return plan, tally

    def _holds_play(self) -> bool:
        return any(self.chunks.glob("*.npz")) or any(self.chunks.glob("*.moves.json"))

    def _finished(self, plan: Plan, chunk: Chunk) -> Played:
        if played := self.find(plan, chunk):
            return played
        raise FileError(
            f"{self.path} is unfinished: {self._file(chunk).name} is missing or damaged. "
            "Run the tournament again to finish it."
        )

    def _check(self, plan: Plan) -> Plan | None:
        """The stored plan, which keeps its own release and costs, and so its chunks."""
        if is_unused(self.path):
            return None
        if not self._plan_file.exists():
            raise FileError(f"{self.path} is not empty. Choose a new or empty folder.")
        stored = self._read_plan()
        ours, theirs = _identity(plan), _identity(stored)
        if different := [key for key in ours if ours[key] != theirs[key]]:
            raise FileError(
                f"{self.path} holds a different tournament: it differs in {', '.join(different)}. "
                "Choose another folder, or repeat the command that made it."
            )
        return stored

    def _read_plan(self) -> Plan:
        found = read_json(self._plan_file)
        try:
            check_version(self._plan_file, found.pop("version"), VERSION)
            plan = Plan.from_dict(found)
            next(plan.chunks(0, plan.next_stop(plan.empty_tally())))
        except FileError:
            raise
        except (ArithmeticError, AttributeError, KeyError, StopIteration, TypeError, ValueError):
            raise FileError(f"{self._plan_file} is damaged. Use another folder.") from None
        return plan

    def _file(self, chunk: Chunk) -> Path:
        return self.chunks / f"{chunk.name}.npz"


def _identity(plan: Plan) -> dict[str, object]:
    identity = replace(plan, release="").to_dict()
    del identity["entrants"]
    identity["the number of deals or matches"] = identity.pop("count")
    return identity | {"agents": [(each.name, each.spec) for each in plan.entrants]}
