"""`Replay`: one recorded game, at any of its moves."""

from functools import lru_cache
from typing import NamedTuple

from hearts_app.web.roster import Roster
from hearts_app.web.watched_table import Json, WatchedTable, heading
from hearts_app.web.wording import deals_from_one, place_among
from hearts_env import FileError, HeartsError, Tables
from hearts_env.records import Record, agents_at, handovers_of, verify
from hearts_env.support.checks import whole_number

# The cards of a pass or of the discards are chosen together, and their order means nothing.
_CHOSEN_TOGETHER = ("pass", "discard")


class Choice(NamedTuple):
    """A card, a call, or a whole pass. `move` counts the deal's actions before it."""

    move: int
    seat: int
    player: str
    phase: str
    actions: list[str]


class Replay:
    """Deals and moves are counted from 0."""

    def __init__(self, record: Record) -> None:
        try:
            verify([record])
        except HeartsError as damage:
            raise FileError(deals_from_one(str(damage), record.deals[0].number)) from None
        self.record, self.rules = record, record.rules
        self.names = record.agents or [f"seat {seat}" for seat in range(self.rules.players)]
        self.handovers = handovers_of(record)
        self._steps = lru_cache(maxsize=32)(self._stepped)

    def deal_number(self, deal: object) -> int:
        return place_among("deal", deal, len(self.record.deals))

    def seat_number(self, seat: object) -> int:
        if type(seat) is not int or not 0 <= seat < self.rules.players:
            raise HeartsError(f"There is no such seat. This game has {self.rules.players} seats.")
        return seat

    def player(self, deal: int, move: int, seat: int) -> str:
        """Who sat in a seat at a move, which changes where the person plays on from a record."""
        return agents_at(self.handovers, deal, move, self.names)[seat]

    def steps(self, deal: object) -> list[WatchedTable]:
        """The table before each action of a deal, and after the last. Copy one to play on it."""
        return self._steps(self.deal_number(deal))

    def choices(self, deal: object) -> list[Choice]:
        index, choices = self.deal_number(deal), list[Choice]()
        actions = self.record.deals[index].actions
        for move, (table, action) in enumerate(zip(self.steps(deal), actions, strict=False)):
            begun = choices and (choices[-1].seat, choices[-1].phase) == (table.seat, table.phase)
            if not (begun and table.phase in _CHOSEN_TOGETHER):
                player = self.player(index, move, table.seat)
                choices.append(Choice(move, table.seat, player, table.phase, []))
            choices[-1].actions.append(self.rules.action_names[action])
        return choices

    def choice_at(self, deal: object, move: object) -> Choice:
        """The choice that is being made at a move."""
        choices = self.choices(deal)
        wanted = whole_number("move", move, 0, len(self.steps(deal)) - 2)
        return next(each for each in reversed(choices) if each.move <= wanted)

    def shown(self, deal: object, seat: object) -> Json:
        """A scene before each action of one deal and one after the last: open, or for one seat."""
        viewer = None if seat is None else self.seat_number(seat)
        steps, choices = self.steps(deal), self.choices(deal)
        moves = [
            None if each.phase in _CHOSEN_TOGETHER and viewer not in (None, each.seat) else action
            for each in choices
            for action in each.actions
        ]
        return heading(self.rules, self.names) | {
            "deals": len(self.record.deals),
            "scenes": [
                each.open_scene() if viewer is None else each.scene(viewer) for each in steps
            ],
            "moves": [*moves, None],
            "choices": [each._asdict() for each in choices if viewer in (None, each.seat)],
        }

    def verdict(self, deal: object, move: object, roster: Roster, agent: object) -> Json:
        """What an agent would have chosen instead, and whether that is the same."""
        choice = self.choice_at(deal, move)
        tables = self.steps(deal)[choice.move].tables
        advice = roster.choice(roster.name(agent), tables, len(choice.actions))
        return advice | {"agrees": sorted(advice["actions"]) == sorted(choice.actions)}

    def overview(self, deal: int) -> Json:
        """All of one deal at a glance: the hands, what each seat chose before play, the tricks."""
        if deal >= len(self.record.deals):
            return {"tricks": [], "hands": None}
        steps, tricks = self.steps(deal), list[Json]()
        for table in steps:
            if table.last_trick and not (tricks and tricks[-1] is table.last_trick):
                tricks.append(table.last_trick)
        return {
            "tricks": tricks,
            "hands": steps[0].open_scene()["hands"],
            "others": [each._asdict() for each in self.choices(deal) if each.phase != "play"],
            "scores": self.record.deals[deal].scores,
            "shooter": self.record.deals[deal].shooter,
        }

    def table_at(self, deal: int, move: int, names: list[str], seed: int | None) -> WatchedTable:
        """A table of its own at that move, whose later deals come from `seed`."""
        deals = self.record.deals[: deal + 1]
        episode = self.record.episode
        tables = Tables(self.rules, seed=seed, episode=episode, autoreset=False, memory=True)
        decks = [each.deck for each in deals]
        tables.reset(seed=seed, decks=decks, first_deal=deals[0].number)
        table = WatchedTable(tables, names)
        for earlier in deals[:-1]:
            table.skip(earlier)
        for action in deals[-1].actions[:move]:
            table.act(action)
        return table

    def _stepped(self, deal: int) -> list[WatchedTable]:
        steps = [self.table_at(deal, 0, self.names, seed=0)]
        for action in self.record.deals[deal].actions:
            steps.append(steps[-1].copy())
            steps[-1].act(action)
        return steps
