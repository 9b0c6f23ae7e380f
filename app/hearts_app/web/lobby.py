"""`Lobby`: the games under way, and the saved ones that can be taken up again."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from hearts_app.web.choosing import form_of
from hearts_app.web.endings import YOU
from hearts_app.web.live import LiveGame
from hearts_app.web.replay import Replay
from hearts_app.web.roster import DEFAULT, Roster
from hearts_app.web.saved_games import SavedGame, saved_games
from hearts_app.web.watched_table import Json, WatchedTable
from hearts_app.web.wording import score_unit, title
from hearts_env import HeartsError, Rules, Tables
from hearts_env.records import Record, notes_after

MAX_GAMES = 32
LISTED_AT_ONCE = 8


class UnknownGameError(HeartsError):
    """A game that is neither under way nor saved."""


class Lobby:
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
        return self._open(WatchedTable(tables, names), notes={})

    def play_on(self, replay: Replay, deal: object, move: object) -> Json:
        """Seat the person at a recorded choice. The others stay, if they are on the roster."""
        choice, offer = replay.choice_at(deal, move), self._roster.offer(replay.rules)
        able = {each["name"] for each in offer["able"]}
        names = [name if name in able - {YOU} else DEFAULT for name in replay.names]
        names[choice.seat] = YOU
        place = replay.deal_number(deal), choice.move
        notes = notes_after(replay.handovers, *place, replay.names)
        return self._open(replay.table_at(*place, names, self._seed), notes)

    def find(self, key: str) -> LiveGame:
        with self._lock:
            if key not in self._games:
                self._keep(key, self._taken_up(self._saved(key)))
            self._games.move_to_end(key)
            return self._games[key]

    def replay(self, key: str) -> Replay:
        """A game's finished deals, which can be read without its agents."""
        game = self._games.get(key)
        record = _finished_deals(game.record() if game else self._saved(key).read())
        if not record.deals:
            raise HeartsError("Finish a deal first, and then review it.")
        latest = self._studied
        if latest is None or latest.record != record:
            latest = self._studied = Replay(record)
        return latest

    def listing(self, skipped: int) -> Json:
        """Some of the folder's games, the last played first, and whether there are `more`."""
        games = list(islice(self._listed(), skipped, skipped + LISTED_AT_ONCE + 1))
        return {"games": games[:LISTED_AT_ONCE], "more": len(games) > LISTED_AT_ONCE}

    def _listed(self) -> Iterator[Json]:
        for last_played, saved in saved_games(self._folder):
            with suppress(HeartsError):
                record = saved.read()
                person = (record.agents or []).index(YOU)
                yield {
                    "game": saved.key,
                    "title": title(record.rules),
                    "form": form_of(record.rules),
                    "played": last_played,
                    "agents": record.agents,
                    "totals": record.totals,
                    "unit": score_unit(record.rules),
                    "deals": len(_finished_deals(record).deals),
                    "seat": person,
                    "won": None if record.winners is None else person in record.winners,
                }

    def _open(self, table: WatchedTable, notes: Json) -> Json:
        saved = SavedGame.new(self._folder, table.rules.name)
        game = LiveGame(table, notes, self._roster, self._seed, saved)
        opening = game.opening()
        self._keep(saved.key, game)
        return {"game": saved.key} | opening

    def _keep(self, key: str, game: LiveGame) -> None:
        with self._lock:
            self._games[key] = game
            if len(self._games) > MAX_GAMES:
                self._games.popitem(last=False)

    def _taken_up(self, saved: SavedGame) -> LiveGame:
        """A saved game at its last move. A file never names an agent into being."""
        record = saved.read()
        replay, last = Replay(record), len(record.deals) - 1
        for name in replay.names:
            if name not in (YOU, *self._roster.names) and record.winners is None:
                raise HeartsError(
                    f"This match is saved, but its opponent {name} is not offered now. "
                    "To go on, name it after `hearts play`."
                )
        table = replay.table_at(last, len(record.deals[last].actions), replay.names, self._seed)
        if not table.between_deals and replay.names[table.seat] != YOU:
            raise HeartsError("This game was not saved at a turn of yours, so it cannot go on.")
        return LiveGame(table, record.notes, self._roster, self._seed, saved)

    def _saved(self, key: str) -> SavedGame:
        for _, saved in saved_games(self._folder):
            if saved.key == key:
                return saved
        raise UnknownGameError(
            f"That game is not in {self._folder}. If it was saved elsewhere, give that folder "
            "with --out."
        )


def _finished_deals(record: Record) -> Record:
    return replace(record, deals=[deal for deal in record.deals if deal.scores])
