"""Files of games, which may be pipes. A name that ends in `.gz` is written compressed."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from hearts_env.records import openspiel
from hearts_env.records.record import Record, from_json, to_json
from hearts_env.support.errors import FileError
from hearts_env.support.files import AnyPath, decoding, file_errors, writing
from hearts_env.support.settings import errors_in

MAX_GAME_CHARACTERS = 2**23
_GZIP_LEVEL = 4  # as gzip counts: the highest takes several times as long, to save a tenth
_GZIP_MAGIC = b"\x1f\x8b"
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')


class GameText(NamedTuple):
    """One game as it stands in a file. `origin` is the file and the game's first line."""

    origin: str
    text: str

    def parse(self) -> Record:
        with errors_in(self.origin):
            parse = openspiel.from_text if openspiel.OPENING.match(self.text) else from_json
            return parse(self.text, self.origin)


def read_records(path: AnyPath) -> Iterator[Record]:
    """Yield the games in a file of records, or of OpenSpiel's histories and saved states.

    A malformed game raises `FileError` with its line and the cause. Use `verify` to check the play.
    """
    for game in scan_records(path):
        yield game.parse()


def write_records(path: AnyPath, records: Iterable[Record]) -> None:
    """Write games to a file, which appears only when it is complete. `.gz` compresses it.

    >>> from hearts_arena import record_games
    >>> from hearts_env.records import read_records, verify, write_records
    >>> write_records("games.jsonl.gz", record_games("duck", deals=3))
    >>> verify(read_records("games.jsonl.gz"))
    3
    """
    with writing(path) as file, ExitStack() as stack:
        target: Any = file
        if Path(path).suffix.lower() == ".gz":
            target = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0))
        for record in records:
            target.write(f"{to_json(record)}\n".encode())


def scan_records(path: AnyPath) -> Iterator[GameText]:
    """Yield each game of a file without parsing it, which is much faster than `read_records`.

    Each has its `text`, its `origin` in the file, and `parse()`, which returns the `Record`.
    """
    origin, held, open_brackets, size = "", list[str](), 0, 0
    for number, line in _lines(path):
        # A record that is cut short must not swallow the lines that follow it.
        within_json = open_brackets > 0 and not line.startswith('{"')
        line = line.lstrip()
        if held and not (within_json or openspiel.state_goes_on(held, line)):
            yield GameText(origin, "\n".join(held))
            held, open_brackets, size = [], 0, 0
        origin = origin if held else f"{path}, line {number}"
        if (size := size + len(line)) > MAX_GAME_CHARACTERS:
            raise FileError(f"{origin}: a game may hold {MAX_GAME_CHARACTERS:,} characters.")
        held.append(line)
        open_brackets += _brackets_opened(line)
    if held:
        yield GameText(origin, "\n".join(held))


def _brackets_opened(line: str) -> int:
    if line.startswith('{"version"') and line.count("{") == line.count("}"):
        return 0
    bare = _JSON_STRING.sub("", line)
    return sum(map(bare.count, "{[")) - sum(map(bare.count, "]}"))


def _lines(path: AnyPath) -> Iterator[tuple[int, str]]:
    """The number and text of each line that is neither blank nor a `#` comment."""
    number = 1
    with file_errors("read", path), Path(path).open("rb") as file:
        binary = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP_MAGIC) else file
        try:
            with decoding(path, binary) as text:
                while line := text.readline(MAX_GAME_CHARACTERS + 1):
                    # Files that were joined end to end have their marks at each seam.
                    line = line.strip("\ufeff\x1a").rstrip()
                    if line and not line.lstrip().startswith("#"):
                        yield number, line
                    number += 1
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise FileError(
                f"{path}, line {number}: the compressed data is cut short or damaged."
            ) from None
