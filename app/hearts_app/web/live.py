"""A game between a person and agents."""

import threading

import numpy as np

from hearts_app.web.certainty import why_the_rest_is_certain
from hearts_app.web.endings import YOU
from hearts_app.web.roster import Roster
from hearts_app.web.saved_games import SavedGame
from hearts_app.web.watched_table import Json, WatchedTable, actions_due, heading
from hearts_env import HeartsError
from hearts_env.records import Record


class StaleMoveError(HeartsError):
    """A move that was meant for another position."""


class LiveGame:
    """Each move names the `turn` that it answers, which shows up a stale or repeated one.

    A move is made on a copy of the table, so a fault anywhere in it changes nothing.
    """

    def __init__(
        self, table: WatchedTable, notes: Json, roster: Roster, seed: int | None, saved: SavedGame
    ) -> None:
        self.rules, self._person = table.rules, table.names.index(YOU)
        self._table, self._notes, self._roster, self._saved = table, notes, roster, saved
        self._rng, self._moving = np.random.default_rng(seed), threading.Lock()

    def opening(self) -> Json:
        return self._commit(self._table, self._let_agents_play(self._table))

    def state(self) -> Json:
        with self._moving:
            return self._state([self._table.scene(self._person)])

    def record(self) -> Record:
        """The game up to its last move."""
        return self._record_of(self._table)

    def move(self, turn: object, actions: object) -> Json:
        """Take a card, a call, a whole pass or, between deals, nothing."""
        with self._moving:
            table = self._table_at(turn).copy()
            due = 0 if table.between_deals else actions_due(table.tables.view())
            if not isinstance(actions, list) or len(actions) != due:
                raise HeartsError(f"This move needs {due} actions.")
            if table.between_deals:
                table.next_deal()
            for action in actions:
                table.act(self.rules.parse_action(action))
            return self._commit(table, self._let_agents_play(table))

    def play_out(self, turn: object) -> Json:
        """Play the person's remaining cards, if their order no longer matters."""
        with self._moving:
            table = self._table_at(turn).copy()
            if not self._certainty(table):
                raise HeartsError("The rest of this deal is not certain yet.")
            while not table.between_deals and table.phase == "play":
                table.act(int(table.tables.action_mask()[0].argmax()))
                scenes = self._let_agents_play(table)
            return self._commit(table, scenes[-1:])

    def hint(self, turn: object, agent: object) -> Json:
        """An agent's move. A pass is all three cards, with the probabilities of the first."""
        with self._moving:
            table = self._table_at(turn)
        if table.between_deals:
            raise HeartsError("The deal is over, so there is nothing to hint at.")
        return self._roster.hint(agent, table.tables)

    def _table_at(self, turn: object) -> WatchedTable:
        if self._table.finished:
            raise StaleMoveError("The match is over. Start a new game.")
        if type(turn) is not int or turn != self._turn:
            raise StaleMoveError("The page showed an earlier position, so nothing was done.")
        return self._table

    @property
    def _turn(self) -> int:
        """It follows from the play, so an open page can go on under a new server."""
        return sum(1 + len(deal.actions) for deal in self._table.all_deals)

    def _let_agents_play(self, table: WatchedTable) -> list[Json]:
        scenes = [table.scene(self._person)]
        while not table.between_deals and table.seat != self._person:
            with self._roster.lent(table.names[table.seat], self.rules) as agent:
                action = agent.act(table.tables.view(), self._rng)[0]
            table.act(self.rules.parse_action(action))
            if table.phase != "pass" or table.between_deals or table.seat == self._person:
                scenes.append(table.scene(self._person))
        return scenes

    def _commit(self, table: WatchedTable, scenes: list[Json]) -> Json:
        self._saved.write(self._record_of(table))
        self._table = table
        return self._state(scenes)

    def _record_of(self, table: WatchedTable) -> Record:
        episode = table.tables.episode
        return Record(self.rules, episode, table.all_deals, table.winners, table.names, self._notes)

    def _certainty(self, table: WatchedTable) -> str | None:
        if table.between_deals:
            return None
        return why_the_rest_is_certain(table.tables.view(self._person))

    def _state(self, scenes: list[Json]) -> Json:
        now = {"turn": self._turn, "certain": self._certainty(self._table), "scenes": scenes}
        return heading(self.rules, self._table.names) | now
