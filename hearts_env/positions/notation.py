"""The parts of a position as people write them: cards, moves and totals."""

import re
from collections.abc import Iterable
from typing import Any

from hearts_env.cards import CARD_NAMES, parse_cards
from hearts_env.game.rules import Rules
from hearts_env.support.checks import brief
from hearts_env.support.errors import HeartsError
from hearts_env.support.options import Kind, errors_of, whole

MAX_CHARACTERS = 10_000
MAX_TOTAL = 10**8

_ENTRY = re.compile(r"(?:(?:no|bid|name|moon) +)?[^\s,/|]+", re.IGNORECASE)
_DRAW = re.compile(r"\+[1-9][0-9]?")


def cards_drawn(move: str) -> int:
    """How many cards a move such as `+2` draws, or 0 for any other move."""
    return int(move) if _DRAW.fullmatch(move) else 0


def move_names(rules: Rules, moves: Iterable[Any]) -> tuple[str, ...]:
    """Each move in its one proper spelling, which has no space."""
    return tuple(_move_name(rules, move) for move in moves)


def _move_name(rules: Rules, move: Any) -> str:
    if isinstance(move, str) and cards_drawn(move):
        return move
    try:
        return rules.action_names[rules.parse_action(move)].replace(" ", "-")
    except HeartsError:
        others = ", a call such as no-bid, bid-3 or name-H" if rules.auction else ""
        if rules.stock == "draw_to_follow":
            others += ", a draw such as +2"
        raise HeartsError(
            f"Unknown move {brief(move)} in plays. Write a card such as 2C, TD or QS{others}."
        ) from None


def _entries(name: str, value: object) -> tuple[Any, ...]:
    if isinstance(value, str):
        if len(value) > MAX_CHARACTERS:
            raise HeartsError(f"{name} may hold {MAX_CHARACTERS:,} characters.")
        return tuple(_ENTRY.findall(value))
    if not isinstance(value, Iterable):
        raise HeartsError(f"{name} must be text or a list, not {brief(value)}.")
    return tuple(value)


def _cards(name: str, value: object) -> tuple[str, ...]:
    entries = _entries(name, value)
    with errors_of(name):
        cards = parse_cards(" ".join(entries) if isinstance(value, str) else entries)
    return tuple(CARD_NAMES[card] for card in sorted(cards))


def _totals(name: str, value: object) -> tuple[int, ...]:
    total, entries = whole(-MAX_TOTAL, MAX_TOTAL), _entries(name, value)
    numbers = (total.from_text(each) if isinstance(each, str) else each for each in entries)
    return tuple(total.parse(f"Each of {name}", each) for each in numbers)


CARDS = Kind(_cards, "cards", from_text=str)
MOVES = Kind(_entries, "moves", from_text=str)
TOTALS = Kind(_totals, "a number for each seat", from_text=str)
