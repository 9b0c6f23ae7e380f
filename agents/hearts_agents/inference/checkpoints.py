"""Reading checkpoints: weights in safetensors, with JSON metadata. Nothing is unpickled."""

import hashlib
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors

from hearts_env import AgentError, FileError, HeartsError, Rules
from hearts_env.game import describe
from hearts_env.support.files import check_version, file_errors
from hearts_env.tables import find_encoding

__all__ = ["checkpoint_path", "read_metadata"]

FORMAT = "hearts-checkpoint"
VERSION = 1
MAX_BYTES = 2**31
METADATA_KEY = "hearts"
POLICY_FILE = "policy.safetensors"

_TOO_SMALL_TO_MENTION = {"queen_breaks_hearts", "winner"}

log = logging.getLogger(__name__)


class Weights(NamedTuple):
    """A file of tensors that is whole, not yet given to any library of arrays."""

    path: Path
    content: bytes
    metadata: dict[str, Any]

    @property
    def fingerprint(self) -> str:
        return f"sha256:{hashlib.sha256(self.content).hexdigest()}"

    @contextmanager
    def loading(self) -> Iterator[None]:
        try:
            yield
        except HeartsError as error:
            raise FileError(f"Cannot load {self.path}. {error}") from None
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise FileError(
                f"{self.path} is damaged: its weights and metadata do not agree."
            ) from None

    def check_encoding(self, encoding: dict[str, Any]) -> None:
        if self.metadata["encoding"] != encoding:
            raise HeartsError(f"It needs the encoding {self.metadata['encoding']}, not {encoding}.")


def checkpoint_path(target: str) -> Path:
    """The checkpoint itself, or the latest one of a run folder."""
    path = Path(target).expanduser()
    with file_errors("read", path):
        if not path.exists():
            raise AgentError(f"There is no checkpoint or run folder at {path}. Check the path.")
        if path.is_dir() and not (path / POLICY_FILE).exists():
            raise AgentError(f"{path} is not a run folder: it has no {POLICY_FILE}.")
        return path / POLICY_FILE if path.is_dir() else path


def read_weights(path: Path, kind: str = FORMAT, newest: int = VERSION) -> Weights:
    with file_errors("read", path):
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise FileError(f"{path} is not a file of at most {MAX_BYTES // 2**30} GiB.")
        content = path.read_bytes()
    try:
        digest = checksum(content)
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        metadata = json.loads(header["__metadata__"][METADATA_KEY])
        found = metadata["format"]
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise FileError(
            f"{path} is damaged, or is not a checkpoint. Use a file that `hearts train` wrote."
        ) from None
    if found != kind:
        raise FileError(f"{path} is not a {kind} file. Give the run's folder instead.")
    check_version(path, metadata.get("version"), newest)
    if metadata.get("sha256") != digest:
        raise FileError(
            f"{path} is damaged: its weights do not match their checksum. Copy it again."
        )
    return Weights(path, content, metadata)


def read_metadata(path: Path, kind: str = FORMAT, newest: int = VERSION) -> dict[str, Any]:
    """What a file says of itself, once it has been checked."""
    return read_weights(path, kind, newest).metadata


def checksum(content: bytes) -> str:
    """Of the tensors in a safetensors file, in the order of their names."""
    tensors = dict(safetensors.deserialize(content))
    return hashlib.sha256(b"".join(tensors[name]["data"] for name in sorted(tensors))).hexdigest()


class Fitting:
    """For an agent from a checkpoint, which first checks that it fits the rules."""

    def trained_on(self, rules: Rules, name: Path | str) -> None:
        self._name, self._trained_on, self._fits = name, rules, {rules}

    def prepare(self, rules: Rules) -> None:
        if rules not in self._fits:
            check_fit(self._name, self._trained_on, rules)
            self._fits.add(rules)


def check_fit(path: Path | str, own: Rules, rules: Rules) -> None:
    """Refuse rules with other seats, actions or observations, and mention any other difference."""
    if reason := misfit(own, rules):
        raise AgentError(
            f"{path} was trained on {describe(own)} and cannot play {describe(rules)}: {reason}. "
            "Change the rules, or train a network on these."
        )
    if set(rules.differences(own)) - _TOO_SMALL_TO_MENTION:
        log.warning(
            "%s was trained on %s, and is playing %s.", path, describe(own), describe(rules)
        )


def misfit(own: Rules, rules: Rules) -> str | None:
    """Why a network that was trained on `own` cannot even read a table of `rules`."""
    parts = find_encoding("default").parts
    if own.players != rules.players:
        return f"it plays {own.players} seats, not {rules.players}"
    if own.action_names != rules.action_names:
        return f"it has {len(own.action_names)} actions, not {len(rules.action_names)}"
    if parts(own) != parts(rules):
        odd = {p.name for p in parts(own)} ^ {p.name for p in parts(rules)}
        return f"their observations differ in {', '.join(sorted(odd))}"
    return None
