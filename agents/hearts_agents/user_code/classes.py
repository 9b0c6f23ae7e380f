"""Finding a class by its name: in a register, an installed package or a user's Python file."""

import hashlib
import os
import re
import traceback
import types
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from hearts_agents.user_code.helper_modules import HelperModules
from hearts_env import AgentError, FileError, HeartsError
from hearts_env.support.checks import one_of, slug
from hearts_env.support.files import read_text

__all__ = ["ClassRegister", "file_of"]

MAX_SOURCE_BYTES = 2**24

_IN_A_FILE = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)


class ClassRegister:
    """The classes of one kind, such as networks. Ours are imported only when they are needed.

    `base` and the values of `built_in` are written as `module:Class`. Installed packages list
    theirs under the entry point group `hearts_env.KINDs`.
    """

    def __init__(self, kind: str, base: str, built_in: dict[str, str]) -> None:
        self._kind, self._base, self._built_in = kind, base, built_in
        self.registered: dict[str, type] = {}

    def add(self, name: str, own: type) -> None:
        if slug(name) in map(slug, (*self._built_in, *self.registered)):
            raise HeartsError(
                f"There is already a {self._kind} named {name!r}. Choose another name."
            )
        self.registered[name] = self._checked(name, own)

    def is_built_in(self, name: str) -> bool:
        return name in self._built_in

    def proper_name(self, name: str) -> str:
        """One spelling for all those that mean the same class."""
        if match := _IN_A_FILE.fullmatch(name):
            if not match[2]:
                raise HeartsError(f"Say which class is the {self._kind}, as in {match[1]}:Mine.")
            return f"{os.path.normpath(match[1])}:{match[2]}"
        known = [*self._built_in, *self.registered]
        if slug(name) not in map(slug, known):
            known += self._installed().names
        return one_of(self._kind, name, known)

    def find(self, name: str) -> Any:
        """The class. A name of the form `FILE.py:Class` runs that file."""
        name = self.proper_name(name)
        if file := file_of(name):
            path = Path(file).expanduser()
            if not (path.is_absolute() or os.path.lexists(path)):
                raise FileError(
                    f"Cannot read {file}, the file of the {self._kind}: it is not in {Path.cwd()}. "
                    "Check the path, or go to the folder that it starts from."
                )
            source, helpers = (
                read_text(path, MAX_SOURCE_BYTES),
                HelperModules.of(path.resolve().parent),
            )
            return self._checked(
                name, class_in_file(path, source, name.rpartition(":")[2], helpers)
            )
        if name in self._built_in:
            return resolve_name(self._built_in[name])
        return self.registered.get(name) or self._checked(name, self._installed()[name].load())

    def _installed(self) -> Any:
        return entry_points(group=f"hearts_env.{self._kind}s")

    def _checked(self, name: str, found: object) -> type:
        base = resolve_name(self._base)
        if not (isinstance(found, type) and issubclass(found, base)):
            raise HeartsError(f"{name} must be a subclass of {base.__name__}.")
        if missing := sorted(getattr(found, "__abstractmethods__", ())):
            raise HeartsError(f"{name} must define {' and '.join(missing)}.")
        return found


def file_of(name: str) -> str:
    """The file in `FILE.py:Class`, and empty text for any other name."""
    match = _IN_A_FILE.fullmatch(name)
    return match[1] if match else ""


def class_in_file(path: Path, source: str, name: str, helpers: HelperModules) -> Any:
    module = types.ModuleType(f"hearts_agent_{content_hash(source.encode())[-16:]}")
    module.__file__, helpers.modules[module.__name__], found = str(path), module, vars(module)
    try:
        with helpers.importable():
            exec(compile(source, path, "exec"), found)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise AgentError(f"Cannot load {place}: {type(error).__name__}: {error}") from error
    if name not in found:
        public = [each for each, value in found.items() if callable(value) and each[0] != "_"]
        one_of(f"class in {path}", name, public, AgentError)
        raise AgentError(f"{path} has no {name}. Check its letter case.")
    if not callable(found[name]):
        raise AgentError(f"{path}:{name} must be a class, such as a subclass of hearts_env.Agent.")
    return found[name]


def content_hash(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
