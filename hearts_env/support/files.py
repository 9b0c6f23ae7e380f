"""Reading files as people save them, and writing them whole or not at all."""

import codecs
import errno
import io
import json
import logging
import os
import re
import time
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from hearts_env.support.checks import brief
from hearts_env.support.errors import FileError

MAX_SETTINGS_BYTES = 2**20
LOCK_FILE = ".lock"
SECONDS_TO_OUTLAST_A_READER = 5.0
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP)

log = logging.getLogger(__name__)

AnyPath = str | os.PathLike[str]


@contextmanager
def file_errors(verb: str, path: AnyPath) -> Iterator[None]:
    """Turn the system's errors into a `FileError` that names the path."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"Cannot {verb} {path}: {error.strerror or error}.") from None


@contextmanager
def writing(path: AnyPath) -> Iterator[IO[bytes]]:
    """A file that replaces `path` only when the block ends without an error."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with file_errors("write", path):
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            move_into_place(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def move_into_place(source: Path, target: Path) -> None:
    """Rename a file or folder over `target`.

    Windows refuses while a reader or a virus scanner has either one open, so this keeps trying.
    """
    deadline = time.monotonic() + SECONDS_TO_OUTLAST_A_READER
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.02)
    try:
        source.replace(target)
    except PermissionError as error:
        raise FileError(
            f"Cannot write {target}: {error.strerror}. Close any program that has it open."
        ) from None


def write_whole(path: AnyPath, content: str | bytes) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a folder and keep other processes out of it. The lock dies with its process."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        with file_errors("use", folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / LOCK_FILE, timeout=0))
            except Timeout:
                raise FileError(
                    f"{folder} is in use by another process. Wait for it, or choose another folder."
                ) from None
            except (OSError, NotImplementedError) as error:
                if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                    raise
                log.warning("%s is on a file system without locks. Keep other runs out.", folder)
            else:
                for left_by_a_kill in folder.rglob(".*.partial"):
                    left_by_a_kill.unlink()
        yield


def is_unused(folder: Path) -> bool:
    """Whether a folder is missing, or holds nothing but what a lock or a kill leaves."""
    with file_errors("use", folder):
        names = [each.name for each in folder.iterdir()] if folder.exists() else []
    return all(name == LOCK_FILE or re.fullmatch(r"\..*\.partial", name) for name in names)


@contextmanager
def decoding(path: AnyPath, file: Any) -> Iterator[IO[str]]:
    """A buffered binary file as text: UTF-8, or the UTF-16 that Windows PowerShell writes."""
    is_utf16 = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        with io.TextIOWrapper(file, "utf-16" if is_utf16 else "utf-8-sig") as text:
            yield text
    except UnicodeError:
        raise FileError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None


def read_text(path: AnyPath, limit: int = MAX_SETTINGS_BYTES) -> str:
    with file_errors("read", path), Path(path).open("rb") as file, decoding(path, file) as text:
        content = text.read(limit + 1)
    if len(content) > limit:
        raise FileError(f"{path} is larger than the limit of {limit:,} bytes.")
    return content


def read_json(path: AnyPath, limit: int = MAX_SETTINGS_BYTES) -> Any:
    try:
        return json.loads(read_text(path, limit))
    except (json.JSONDecodeError, RecursionError) as error:
        raise FileError(f"{path} is damaged: {error}.") from None


def check_version(where: object, version: object, newest: int) -> None:
    """Refuse a format version that this release cannot read."""
    if type(version) is not int or version < 1:
        raise FileError(f"{where}: version must be a whole number from 1, not {brief(version)}.")
    if version > newest:
        raise FileError(
            f"{where}: this is format version {version}, and this release reads up to {newest}. "
            "Upgrade hearts-env."
        )


def parse_value(text: str) -> Any:
    """A value typed on a command line: true, false, none, a JSON or TOML value, or text."""
    text = text.strip()
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    if re.fullmatch(r"[+-]?\d{1,9}(\.\d{1,9})?[eE]\+?\d", text) and float(text).is_integer():
        return int(float(text))
    for parse in (json.loads, lambda value: tomllib.loads(f"value = {value}")["value"]):
        try:
            return parse(text)
        except (ValueError, RecursionError):
            continue
    return text
