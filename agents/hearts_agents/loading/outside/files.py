"""The files that a bot's command names. They identify it, and travel with it to workers."""

import hashlib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MAX_CARRIED_BYTES = 2**26
_BLOCK = 2**20


@dataclass(frozen=True)
class NamedFile:
    """A file as it was when the bot was made. `content` is None if it does not travel."""

    path: Path
    size: int
    mode: int
    digest: str
    content: bytes | None

    @classmethod
    def holding(cls, path: Path, mode: int, content: bytes) -> "NamedFile":
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return cls(path, len(content), mode, digest, content)

    def is_intact(self) -> bool:
        """Whether this machine has the file, with nothing changed but for additions at its end."""
        with suppress(OSError):
            return _digest(self.path, self.size) == self.digest
        return False

    def has_grown(self) -> bool:
        """Whether it has been appended to, as a log is."""
        with suppress(OSError):
            return self.path.stat().st_size > self.size and self.is_intact()
        return False


def files_named(command: list[str]) -> dict[int, NamedFile]:
    """By place in the command. A program that is given by name or absolute path stays behind."""
    files = {}
    for index, word in enumerate(command):
        installed = index == 0 and (Path(word).is_absolute() or os.sep not in word)
        with suppress(OSError, ValueError):
            path = Path((shutil.which(word) or "") if installed else word)
            if path.is_file():
                size, mode = path.stat().st_size, path.stat().st_mode & 0o777
                if installed or size > MAX_CARRIED_BYTES:
                    files[index] = NamedFile(path, size, mode, _digest(path, size), None)
                else:
                    files[index] = NamedFile.holding(path, mode, path.read_bytes())
    return files


def fingerprint(files: list[NamedFile]) -> str | None:
    """One hash for the files that travel, and one for each of the others."""
    carried = [file.content for file in files if file.content is not None]
    together = [f"sha256:{hashlib.sha256(b''.join(carried)).hexdigest()}"] if carried else []
    return " ".join(together + [file.digest for file in files if file.content is None]) or None


def _digest(path: Path, size: int) -> str:
    """Of the first `size` bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for start in range(0, size, _BLOCK):
            digest.update(file.read(min(_BLOCK, size - start)))
    return f"sha256:{digest.hexdigest()}"
