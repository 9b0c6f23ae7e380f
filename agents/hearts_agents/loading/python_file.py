"""An agent from a user's Python file."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.options import Ints
from hearts_agents.user_code.classes import MAX_SOURCE_BYTES, class_in_file, content_hash
from hearts_agents.user_code.helper_modules import HelperModules
from hearts_env import Agent, Rules, View
from hearts_env.players import build_agent
from hearts_env.support.files import read_text


class FileAgent(Agent):
    """Holds the file's source, so that it travels to workers that cannot see the file."""

    def __init__(self, path: Path, class_name: str, settings: dict[str, Any]) -> None:
        self._path, self._class_name, self._settings = path, class_name, settings
        self._folder, self._source = path.resolve().parent, read_text(path, MAX_SOURCE_BYTES)
        self._loaded: tuple[HelperModules, Agent] | None = None
        helpers, agent = self._load()
        self._hashes = {path.name: content_hash(self._source.encode())}
        marks = [self._hashes[path.name], agent.fingerprint]
        for file, content in sorted(helpers.imported_by(self._source).items()):
            marks.append(
                self._hashes.setdefault(os.path.relpath(file, self._folder), content_hash(content))
            )
        self.cost, self.fingerprint = agent.cost, " ".join(filter(None, marks))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_loaded": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_loaded": None, "_hashes": {}} | state, _folder=Path(state["_folder"]))

    @property
    def agent(self) -> Agent:
        return self._load()[1]

    @property
    def remembers(self) -> bool:  # type: ignore[override]
        return self.agent.remembers

    @property
    def rows_at_once(self) -> int | None:  # type: ignore[override]
        return self.agent.rows_at_once

    def file_hashes(self) -> dict[str, str]:
        own = {"its fingerprint": self.agent.fingerprint} if self.agent.fingerprint else {}
        return (self._call("file_hashes") or own) | self._hashes

    def prepare(self, rules: Rules) -> None:
        self._call("prepare", rules)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        return self._call("act", view, rng)

    def probabilities(self, view: View) -> NDArray[np.float64] | None:
        return self._call("probabilities", view)

    def chances(self, view: View) -> NDArray[np.float64] | None:
        return self._call("chances", view)

    def as_compiled_player(self) -> Agent | None:
        return self._call("as_compiled_player")

    def close(self) -> None:
        if self._loaded:
            self._call("close")

    def _call(self, method: str, *arguments: object) -> Any:
        helpers, agent = self._load()
        with helpers.importable():
            return getattr(agent, method)(*arguments)

    def _load(self) -> tuple[HelperModules, Agent]:
        if self._loaded is None:
            helpers = HelperModules.of(self._folder)
            kind = class_in_file(self._path, self._source, self._class_name, helpers)
            with helpers.importable():
                name = f"{self._path}:{self._class_name}"
                self._loaded = helpers, build_agent(name, kind, self._settings)
        return self._loaded
