"""Entering a position. The page holds its line of text, and sends what has been changed."""

from collections import Counter
from dataclasses import replace
from typing import Any

from hearts_app.web.choosing import chosen_rules, form_of
from hearts_app.web.endings import YOU
from hearts_app.web.roster import Roster
from hearts_app.web.watched_table import Json, heading, scene_of
from hearts_app.web.wording import in_page_words
from hearts_env import HeartsError, Position, View, variant
from hearts_env.cards import CARD_NAMES, card_names, parse_cards
from hearts_env.support.checks import brief, one_of, whole_number
from hearts_env.support.options import options_of
from hearts_env.tables import turn_fields

_MOST_DEALS = 10**6
_HELP = {
    "deal": "The deal's number from 1, which sets the pass and the first lead. The line counts "
    "from 0. By default, the first that fits.",
    "seat": "Your seat, where the first deal's eldest is seat 0. By default, the lowest that fits.",
    "pass_to": "Left, right, across or nobody. By default, to whoever has played a passed card, "
    "or as in the first deal.",
}


def edited(asked: Json, roster: Roster) -> Json:
    """The position in `line`, with any other `rules` or `facts`. It may not be possible yet.

    `mine` names plays that came from the person's hand. A line alone does not say who made each
    play, so without them a list that lacks one can pass for another seat's position.
    """
    try:
        position = _changed(Position.parse(asked.get("line", "")), asked)
        mine = [CARD_NAMES[card] for card in parse_cards(str(asked.get("mine", "")))]
    except HeartsError as refusal:
        raise HeartsError(in_page_words(refusal)) from None
    rules = variant(position.rules)
    found = {
        "line": str(position),
        "form": form_of(rules),
        "facts": {name: _text(position, name) for name in options_of(Position)},
        "engines": roster.engines(rules),
        "deck": card_names(rules.deck_mask),
        "copies": len(rules.deck) // len(set(rules.deck)),
    }
    try:
        view = position.view()
        own_plays = _own_plays(view, mine)
    except HeartsError as refusal:
        return found | heading(rules, []) | {"refusal": in_page_words(refusal)}
    names = [YOU if seat == view.seat[0] else f"seat {seat}" for seat in range(rules.players)]
    return found | heading(rules, names) | {"scene": scene_of(view), "own_plays": own_plays}


def position_fields() -> list[Json]:
    declared = options_of(Position)
    return [{"name": name, "help": _HELP.get(name, each.help)} for name, each in declared.items()]


def _changed(position: Position, asked: Json) -> Position:
    declared, changes = options_of(Position), dict[str, Any]()
    if "rules" in asked:
        changes["rules"] = chosen_rules(_table(asked["rules"]))
    for key, text in _table(asked.get("facts", {})).items():
        fact = declared[one_of("part of a position", key, declared)]
        changes[fact.name] = fact.kind.from_text(str(text)) if str(text).strip() else fact.default
    if changes.get("deal") is not None:
        changes["deal"] = whole_number("deal", changes["deal"], 1, _MOST_DEALS) - 1
    return replace(position, **changes)


def _own_plays(view: View, claimed: list[str]) -> list[str]:
    """The cards that the seat to act has played, which must include the `claimed` ones."""
    seat, tricks = int(view.seat[0]), turn_fields(view)[0]["tricks"]
    own = [card for trick in tricks for player, card in trick if player == seat]
    elsewhere = Counter(claimed) - Counter(own)
    for number, trick in reversed(list(enumerate(tricks, 1))):
        for player, card in trick:
            if player != seat and card in elsewhere:
                raise HeartsError(
                    f"You played {card} to trick {number}, but by this list it is now the turn of "
                    "another seat. Add the plays up to your turn, or look for one that is missing, "
                    "extra or out of order."
                )
    return own


def _table(value: object) -> Json:
    if not isinstance(value, dict):
        raise HeartsError(f"Send a JSON object, not {brief(value)}.")
    return value


def _text(position: Position, name: str) -> str:
    value = getattr(position, name)
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    if value is None:
        return ""
    return str(value + 1 if name == "deal" else value)
