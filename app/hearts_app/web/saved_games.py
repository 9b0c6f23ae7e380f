"""The files of a person's games.

A game's record holds its finished deals. While a deal is being played, a second file beside it
holds the whole game up to the last move, so that a restart loses nothing.
"""

import hashlib
import os
import re
import secrets
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hearts_app.web.endings import YOU
from hearts_env import HeartsError
from hearts_env.records import Record, read_records, write_records
from hearts_env.support.files import file_errors

_FINISHED, _UNDER_WAY = ".jsonl", ".under-way"
# Only files with this program's names are taken up, since they are written over.
_OWN_NAMES = f"{'[0-9]' * 8}-{'[0-9]' * 6}-*"


class SavedGame:
    """Its `key` comes from the name of its record, so its address outlives the server."""

    def __init__(self, file: Path) -> None:
        self._finished, self._under_way = file.with_suffix(_FINISHED), file.with_suffix(_UNDER_WAY)
        self.key = hashlib.sha256(os.fsencode(self._finished.name)).hexdigest()[:24]

    @classmethod
    def new(cls, folder: Path, variant_name: str) -> "SavedGame":
        """A record may give its rules any name, so only the name's letters reach the file's."""
        stamp, word = time.strftime("%Y%m%d-%H%M%S"), re.sub(r"[^\w-]+", "-", variant_name)[:40]
        return cls(folder / f"{stamp}-{word}-{secrets.token_hex(4)}{_FINISHED}")

    def read(self) -> Record:
        """The game up to its last move."""
        file = self._under_way if self._under_way.exists() else self._finished
        records = list(islice(read_records(file), 2))
        if len(records) != 1 or YOU not in (records[0].agents or ()):
            raise HeartsError(f"{file} is not one game of yours. Open it with `hearts replay`.")
        return records[0]

    def write(self, record: Record) -> None:
        with file_errors("save games in", self._finished.parent):
            self._finished.parent.mkdir(parents=True, exist_ok=True)
            if record.deals[-1].scores is None:
                write_records(self._under_way, [record])
            else:
                write_records(self._finished, [record])
                self._under_way.unlink(missing_ok=True)


def saved_games(folder: Path) -> list[tuple[float, SavedGame]]:
    """Each game with the time of its last move, the latest first."""
    games = {}
    for suffix in (_FINISHED, _UNDER_WAY):
        for file in folder.glob(_OWN_NAMES + suffix):
            with suppress(OSError):
                games[file.stem] = (file.stat().st_mtime, SavedGame(file))
    return sorted(games.values(), key=lambda each: -each[0])


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise HeartsError(
            f"Cannot save games in {folder}: {error.strerror}. Choose another folder with --out."
        ) from None
