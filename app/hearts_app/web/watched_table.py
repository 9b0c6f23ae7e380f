"""`WatchedTable`: one table, stepped action by action, with what a person at it would remember."""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Any

from hearts_app.web.endings import ending
from hearts_app.web.news import News, news_between
from hearts_app.web.wording import score_unit, title
from hearts_env import Rules, Tables, View
from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.game import CARDS_PASSED, rules_in_words
from hearts_env.records import Deal, winners_of
from hearts_env.tables import turn_fields

Json = dict[str, Any]


class WatchedTable:
    """After a deal's last action the scene stays on that deal, until `next_deal`."""

    def __init__(self, tables: Tables, names: Sequence[str] = ()) -> None:
        self.tables, self.rules, self.names = tables, tables.rules, list(names)
        self.deals: list[Deal] = []
        self.winners: list[int] | None = None
        self.finished, self.seat, self.phase = False, 0, ""
        self._note_turn()
        self.next_deal()

    @property
    def between_deals(self) -> bool:
        return self._ended is not None

    @property
    def all_deals(self) -> list[Deal]:
        """The finished deals, and the one that is being played."""
        if self.between_deals:
            return self.deals
        deck = self.tables.decks()[0].tolist()
        return [*self.deals, Deal(int(self.tables.deal[0]), deck, self._actions)]

    def next_deal(self) -> None:
        self._ended: Tables | None = None
        self._actions: list[int] = []
        self.last_trick: Json | None = None
        self._news: list[News] = []

    def copy(self) -> "WatchedTable":
        twin = copy.copy(self)
        twin.tables, twin.deals, twin._actions = self.tables.copy(), [*self.deals], [*self._actions]
        return twin

    def skip(self, deal: Deal) -> None:
        """Play a whole recorded deal that another follows."""
        for action in deal.actions:
            self.tables.step([action])
        self.deals.append(deal)
        self._note_turn()

    def act(self, action: int) -> None:
        """Raises the engine's own error for an illegal action, and then changes nothing."""
        lone, before = self.tables.copy(episode="deal"), self.tables.view()
        number, deck = int(self.tables.deal[0]), self.tables.decks()[0].tolist()
        result = self.tables.step([action])
        lone.step([action])
        self._actions.append(action)
        self._note_turn()
        # Only the widow's taker knows all the points, which the news of a pot needs.
        after = lone.view(max(int(before.widow_seat[0]), 0))
        if after.tricks_done[0] > before.tricks_done[0]:
            plays = _plays(self.rules, turn_fields(after)[0]["tricks"][-1])
            won = after.tricks[0] - before.tricks[0]
            self.last_trick = {"plays": plays, "winner": int(won.argmax()) if won.any() else None}
        if result.deal_ended[0]:
            self.deals.append(Deal.scored(number, deck, self._actions, result, 0))
            self._ended, self.finished = lone, bool(self.tables.done[0])
            self.winners = winners_of(result, 0)
        scores = self.deals[-1].scores if self.between_deals else None
        self._news = news_between(before, after, scores)

    def scene(self, seat: int) -> Json:
        """What `seat` sees. Every card in it comes from that seat's `View` or a played trick."""
        scene = scene_of(self._shown.view(seat))
        return scene | {
            "last_trick": self.last_trick,
            "news": self._news,
            "sheet": [{"scores": deal.scores, "shooter": deal.shooter} for deal in self.deals],
            "finished": self.finished,
            "winners": self.winners,
            "ending": self._ending(scene["totals"]) if self.finished else None,
        }

    def open_scene(self) -> Json:
        """The scene with every card face up, for replays."""
        views = [self._shown.view(seat) for seat in range(self.rules.players)]
        scene = self.scene(max(int(views[0].widow_seat[0]), 0))
        spare = [CARD_NAMES[card] for card in self._shown.decks()[0][self.rules.cards_dealt :]]
        return scene | {
            "seat": None,
            "hands": [card_names(view.hand[0], view.hand_twice[0]) for view in views],
            "passes": [card_names(view.passed[0], view.passed_twice[0]) for view in views],
            "receipts": [card_names(view.received[0], view.received_twice[0]) for view in views],
            "stock": spare[len(spare) - scene.get("stock_size", 0) :],
            "widow": spare * (self.rules.widow != "none"),
        }

    def _note_turn(self) -> None:
        self.seat, self.phase = int(self.tables.seat[0]), str(self.tables.view().phase[0])

    def _ending(self, totals: list[int]) -> dict[str, str]:
        return ending(self.rules, self.tables.episode == "match", totals, self.winners, self.names)

    @property
    def _shown(self) -> Tables:
        return self.tables if self._ended is None else self._ended


def heading(rules: Rules, names: Sequence[str]) -> Json:
    """What stays the same throughout a game."""
    return {"names": names, "title": title(rules), "rules": rules_in_words(rules)}


def scene_of(view: View) -> Json:
    """The table as it is in a view of one row."""
    rules, known = view.rules, turn_fields(view)[0]
    del known["tricks"]
    over, spare = known["phase"] == "over", len(rules.deck) - rules.cards_dealt
    return known | {
        "to_act": None if over else int(view.to_act[0]),
        "due": 0 if over else actions_due(view),
        "trick": _plays(rules, known["trick"]),
        "tricks_done": int(view.tricks_done[0]),
        "tricks_won": view.tricks[0].tolist(),
        "broken": bool(view.broken[0]) if rules.must_break_hearts else None,
        "widow_size": spare * (rules.widow != "none"),
        "two_decks": rules.two_decks,
        "unit": score_unit(rules),
        "teams": rules.sides if rules.teams else [],
        "refusals": _refusals(view, known),
    }


def actions_due(view: View) -> int:
    """How many actions make up the seat's move: what is left of a pass, or else one."""
    passed = card_names(view.passed[0], view.passed_twice[0])
    return CARDS_PASSED - len(passed) if view.in_phase("pass")[0] else 1


def _plays(rules: Rules, trick: list[tuple[int, str]]) -> list[Json]:
    """A trick's cards, and which cancel. A test holds this to the engine's winners."""
    kinds = [card[0] if rules.cancel == "rank" else card for _, card in trick]
    equals = Counter(kinds)
    return [
        {"seat": seat, "card": card, "cancelled": equals[kind] > 1}
        for (seat, card), kind in zip(trick, kinds, strict=True)
    ]


def _refusals(view: View, known: Json) -> dict[str, str]:
    illegal = [card for card in known["hand"] if known["legal"] and card not in known["legal"]]
    return {card: view.why_illegal(CARD_NAMES.index(card)) for card in illegal}
