"""Whether the agents that resume a tournament are the ones that began it.

An agent is its name, its spec, and the hashes of the files that it is known to be made of. A
Python object is also a digest of its code and data. A difference in these is refused. Where they
may not be the whole agent, a notice says so.
"""

import json
import logging
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Protocol

from hearts_arena.tournament.plan import Entrant
from hearts_env import Agent, FileError
from hearts_env.support.checks import printable
from hearts_env.support.digests import exact_digest
from hearts_env.support.files import check_version, read_json, write_whole

VERSION = 1

log = logging.getLogger(__name__)


class Field(Protocol):
    """Who plays, as a tournament's plan or a benchmark's entry states it."""

    @property
    def entrants(self) -> list[Entrant]: ...

    @property
    def release(self) -> str: ...


class Identities:
    """The file in a tournament's folder that holds each agent's `file_hashes`, and digests."""

    def __init__(self, folder: Path, agents: Mapping[str, Agent], objects: Collection[str]) -> None:
        self._file, self._agents = folder / "agents.json", agents
        self._hashes: dict[str, dict[str, str]] = {}
        # For each object: its digest when play began, and when it last stopped.
        self._digests = {name: [exact_digest(agents[name]).text] for name in sorted(objects)}
        self._saved = ""

    def check(self, stored: Field, plan: Field) -> None:
        """Call before results that were played under `stored` are reused."""
        self._hashes, digests = self._read() if self._file.exists() else ({}, {})
        if changed := list(self._changes(stored)):
            raise FileError(
                f"{self._file.parent} holds a different tournament: it differs in the agents' "
                f"files, as {printable(' and '.join(changed))} changed. Choose another folder."
            )
        for name, known in digests.items():
            if name not in self._digests or self._digests[name][0] not in known:
                raise FileError(
                    f"{self._file.parent} holds a different tournament: {printable(name)} was a "
                    "Python object with other code or data. Choose another folder."
                )
        self._digests |= digests
        for doubt in self._doubts(stored, plan, digests):
            log.warning(
                "Reusing the results in %s. %s If that has changed, choose another folder.",
                self._file.parent,
                printable(doubt),
            )

    def save(self) -> None:
        """Call before each result is saved. A file that has turned out to be a log is dropped."""
        hashes = {}
        for name, agent in self._agents.items():
            now = agent.file_hashes()
            hashes[name] = {file: now[file] for file in self._hashes.get(name, now) if file in now}
        text = json.dumps({"version": VERSION, "files": hashes, "objects": self._digests}, indent=2)
        if text != self._saved:
            write_whole(self._file, text)
            self._hashes, self._saved = hashes, text

    def finish(self) -> None:
        """Call when play stops. A bot may have written its log only as it was closed, and an
        object that counts or caches as it plays must be able to go on as it now is.
        """
        for name, known in self._digests.items():
            known[1:] = [exact_digest(self._agents[name]).text]
        self.save()

    def _changes(self, stored: Field) -> Iterator[str]:
        for entrant in stored.entrants:
            agent = self._agents[entrant.name]
            if hashes := self._hashes.get(entrant.name):
                now = agent.file_hashes()
                yield from (f"{f} of {entrant.name}" for f in hashes if now.get(f) != hashes[f])
            # A folder without file hashes has fingerprints that covered fewer files.
            elif not _words(entrant.fingerprint) <= _words(agent.fingerprint):
                yield entrant.name

    def _doubts(self, stored: Field, plan: Field, digested: Collection[str]) -> Iterator[str]:
        if stored.release != plan.release:
            yield f"They come from hearts-env {stored.release}, and how its agents play is unknown."
        for entrant in stored.entrants:
            name, agent = entrant.name, self._agents[entrant.name]
            if name in digested:
                yield f"Whatever {name} reads from outside its Python object cannot be checked."
            elif name in self._digests:
                yield f"{name} is a Python object, and how it plays cannot be checked."
            elif hashes := self._hashes.get(name):
                yield f"Whatever {name} reads besides {', '.join(hashes)} cannot be checked."
            elif entrant.fingerprint != agent.fingerprint or not _is_shipped(agent):
                yield f"The code of {name} cannot be checked in full."

    def _read(self) -> tuple[dict[str, dict[str, str]], dict[str, list[str]]]:
        found = read_json(self._file)
        try:
            check_version(self._file, found["version"], VERSION)
            hashes = {name: {**files} for name, files in found["files"].items()}
            return hashes, {name: [*known] for name, known in found.get("objects", {}).items()}
        except (AttributeError, KeyError, TypeError):
            raise FileError(f"{self._file} is damaged. Use another folder.") from None


def _words(fingerprint: str | None) -> set[str]:
    return set(str(fingerprint or "").split())


def _is_shipped(agent: Agent) -> bool:
    """Whether all its code comes with this release."""
    return type(agent).__module__.startswith("hearts_agents.") and not agent.file_hashes()
