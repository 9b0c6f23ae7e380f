"""`Lobby`: the games under way, and the saved ones that can be taken up again."""

import hashlib
import os
import re
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from hearts_app.web.endings import YOU
from hearts_app.web.live import LiveGame
from hearts_app.web.replay import Replay
from hearts_app.web.roster import DEFAULT, Roster
from hearts_app.web.watched_table import Json, WatchedTable
from hearts_env import HeartsError, Rules, Tables
from hearts_env.game import describe
from hearts_env.records import Record, read_records

MAX_GAMES = 32
MOST_LISTED = 8


class UnknownGameError(HeartsError):
    """A game that is neither under way nor saved."""


class Lobby:
    """A game's key comes from the name of its file, so its address outlives the server."""

    def __init__(self, roster: Roster, folder: Path, seed: int | None) -> None:
        self._roster, self._folder, self._seed = roster, folder, seed
        self._games, self._lock = OrderedDict[str, LiveGame](), threading.RLock()
        self._studied: Replay | None = None

    def start(self, rules: Rules, opponents: object) -> Json:
        if not isinstance(opponents, list) or len(opponents) != rules.players - 1:
            raise HeartsError(f"Choose an agent for each of the other {rules.players - 1} seats.")
        names = [YOU, *map(self._roster.name, opponents)]
        for name in names[1:]:
            with self._roster.lent(name, rules):
                pass
        tables = Tables(rules, seed=self._seed, episode="match", autoreset=False, memory=True)
        return self._open(WatchedTable(tables, names))

    def play_on(self, replay: Replay, deal: object, move: object) -> Json:
        """Seat the person at a recorded choice. The others stay, if they are on the roster."""
        choice, offer = replay.choice_at(deal, move), self._roster.offer(replay.rules)
        able = {each["name"] for each in offer["able"]}
        names = [name if name in able - {YOU} else DEFAULT for name in replay.names]
        names[choice.seat] = YOU
        table = replay.table_at(replay.deal_number(deal), choice.move, names, self._seed)
        return self._open(table)

    def find(self, key: str) -> LiveGame:
        with self._lock:
            if key not in self._games:
                self._keep(key, self._taken_up(self._file_of(key)))
            self._games.move_to_end(key)
            return self._games[key]

    def replay(self, key: str) -> Replay:
        """A game's finished deals, which can be read without its agents."""
        game = self._games.get(key)
        record = game.record() if game else _saved_game(self._file_of(key))
        if not record.deals:
            raise HeartsError("Finish a deal first, and then review it.")
        latest = self._studied
        if latest is None or latest.record != record:
            latest = self._studied = Replay(record)
        return latest

    def saved(self) -> list[Json]:
        """The latest games in the folder."""
        return list(islice(self._listed(), MOST_LISTED))

    def _listed(self) -> Iterator[Json]:
        for file in self._files():
            with suppress(HeartsError, OSError):
                record = _saved_game(file)
                person = (record.agents or []).index(YOU)
                yield {
                    "game": _key_of(file),
                    "title": describe(record.rules),
                    "saved": file.stat().st_mtime,
                    "agents": record.agents,
                    "totals": record.totals,
                    "deals": len(record.deals),
                    "seat": person,
                    "won": None if record.winners is None else person in record.winners,
                }

    def _open(self, table: WatchedTable) -> Json:
        stamp, name = time.strftime("%Y%m%d-%H%M%S"), _file_word(table.rules.name)
        file = self._folder / f"{stamp}-{name}-{secrets.token_hex(4)}.jsonl"
        game = LiveGame(table, self._roster, self._seed, file)
        opening = game.opening()
        self._keep(_key_of(file), game)
        return {"game": _key_of(file)} | opening

    def _keep(self, key: str, game: LiveGame) -> None:
        with self._lock:
            self._games[key] = game
            if len(self._games) > MAX_GAMES:
                self._games.popitem(last=False)

    def _taken_up(self, file: Path) -> LiveGame:
        """A saved game at the end of its last deal. A file never names an agent into being."""
        record = _saved_game(file)
        replay, last = Replay(record), len(record.deals) - 1
        for name in replay.names:
            if name not in (YOU, *self._roster.names) and record.winners is None:
                raise HeartsError(
                    f"This match was against {name}. To go on, name it after `hearts play`."
                )
        table = replay.table_at(last, len(record.deals[last].actions), replay.names, self._seed)
        return LiveGame(table, self._roster, self._seed, file)

    def _file_of(self, key: str) -> Path:
        for file in self._files():
            if _key_of(file) == key:
                return file
        raise UnknownGameError(
            f"That game is no longer here, and no deal of it is saved in {self._folder}."
        )

    def _files(self) -> list[Path]:
        """Only files with this program's names are taken up, since they are written over."""
        return sorted(self._folder.glob(f"{'[0-9]' * 8}-{'[0-9]' * 6}-*.jsonl"), reverse=True)


def _saved_game(file: Path) -> Record:
    records = list(islice(read_records(file), 2))
    if len(records) != 1 or YOU not in (records[0].agents or ()) or not records[0].deals[-1].scores:
        raise HeartsError(f"{file} is not one game of yours. Open it with `hearts replay`.")
    return records[0]


def _key_of(file: Path) -> str:
    return hashlib.sha256(os.fsencode(file.name)).hexdigest()[:24]


def _file_word(name: str) -> str:
    """A record may give its rules any name."""
    return re.sub(r"[^\w-]+", "-", name)[:40]
