"""Finding a class in a user's Python file."""

import hashlib
import traceback
import types
from pathlib import Path
from typing import Any

from hearts_agents.user_code.helper_modules import HelperModules
from hearts_env import AgentError
from hearts_env.support.checks import one_of

MAX_SOURCE_BYTES = 2**24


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
        raise AgentError(f"{path}:{name} must be a subclass of hearts_env.Agent or SimpleAgent.")
    return found[name]


def content_hash(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
