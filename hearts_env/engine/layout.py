"""Where each part of the default observation lies. `sight.observe` fills them."""

from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from hearts_env.cards import N_CARDS, SUITS
from hearts_env.engine.table import SCORING
from hearts_env.rules import MAX_BID, Rules

DIGIT_BITS = 7
LARGEST_DIGIT = 2**DIGIT_BITS - 1
POINTS_DIGITS = 2
TOTAL_DIGITS = 3

# The first plane or fact of each part, by the part's name.
Offsets = Any


@dataclass(frozen=True)
class Part:
    """A named stretch of an observation, and the least and the most that its values can be."""

    name: str
    size: int
    low: int = 0
    high: int = 1


@dataclass(frozen=True)
class Layout:
    """An observation is planes of 52 cards, and then single facts."""

    parts: tuple[Part, ...]
    planes: int
    facts: int
    offsets: Offsets

    @property
    def size(self) -> int:
        return self.planes * N_CARDS + self.facts


@lru_cache(maxsize=256)
def layout_of(rules: Rules) -> Layout:
    """The layout under `rules`. A part that their mechanisms do not need has no room."""
    planes, facts = _plane_counts(rules), _fact_parts(rules)
    offsets = _starts(planes) | _starts({part.name: part.size for part in facts})
    parts = [Part(name, count * N_CARDS) for name, count in planes.items()] + facts
    return Layout(
        tuple(part for part in parts if part.size),
        sum(planes.values()),
        sum(part.size for part in facts),
        SimpleNamespace(**offsets),
    )


def _plane_counts(rules: Rules) -> dict[str, int]:
    two_decks = int(rules.two_decks)
    return {
        "hand": 1,
        "passed": 1,
        "received": 1,
        "played": rules.players,
        "trick": rules.players,
        "drawn": int(rules.stock != "none"),
        "widow": int(rules.widow != "none"),
        "discards": int(rules.widow == "exchange"),
        "waiting": two_decks,
        "hand_twice": two_decks,
        "played_twice": two_decks,
        "waiting_twice": two_decks,
        "widow_twice": two_decks,
        "passed_twice": two_decks * (rules.passing != "none"),
        "received_twice": two_decks * (rules.passing != "none"),
    }


def _fact_parts(rules: Rules) -> list[Part]:
    seats, suits = rules.players, len(SUITS)

    def digits(name: str, size: int) -> Part:
        return Part(name, size, -LARGEST_DIGIT, LARGEST_DIGIT)

    return [
        Part("phase", SCORING),
        Part("to_act", seats),
        Part("leader", seats),
        Part("led_suit", suits),
        Part("pass_offset", seats),
        Part("broken", 1),
        Part("voids", seats * suits),
        Part("took_moon_card", seats),
        Part("hand_sizes", seats, high=N_CARDS),
        Part("tricks", seats, high=N_CARDS),
        digits("points", seats * POINTS_DIGITS),
        digits("totals", seats * TOTAL_DIGITS),
        digits("deals_played", POINTS_DIGITS),
        Part("stock_size", int(rules.stock != "none"), high=N_CARDS),
        Part("cards_drawn", seats * (rules.stock != "none"), high=N_CARDS),
        Part("widow_seat", seats * (rules.widow != "none")),
        digits("pot", TOTAL_DIGITS * (rules.pot != "none")),
        Part("penalty_suit", suits * rules.auction),
        Part("bidder", seats * rules.auction),
        Part("bids", seats * rules.auction, -1, MAX_BID),
    ]


def _starts(sizes: dict[str, int]) -> dict[str, int]:
    starts, position = {}, 0
    for name, size in sizes.items():
        starts[name] = position
        position += size
    return starts
