"""Where each part of the default observation lies. `rules/observation.py` fills them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import starmap
from types import SimpleNamespace
from typing import Any

from hearts_env.cards import N_CARDS, SUITS
from hearts_env.engine.state import SCORING
from hearts_env.game.rules import MAX_BID, Rules

DIGIT_BITS = 7
LARGEST_DIGIT = 2**DIGIT_BITS - 1
POINTS_DIGITS = 2
TOTAL_DIGITS = 3

# The first mask or number of each part, by the part's name.
Offsets = Any


@dataclass(frozen=True)
class Part:
    """A named slice of an observation, with its length and the bounds of its values."""

    name: str
    size: int
    low: int = 0
    high: int = 1


@dataclass(frozen=True, eq=False)
class Layout:
    """An observation is masks, spread out to a byte for each bit, and then small numbers.

    The first `planes` masks are sets of cards. Each of the others is one part's flags.
    """

    parts: tuple[Part, ...]
    planes: int
    widths: tuple[int, ...]  # the bits of each mask
    numbers: int
    offsets: Offsets

    @cached_property
    def bits(self) -> int:
        return sum(self.widths)

    @cached_property
    def size(self) -> int:
        return self.bits + self.numbers


@lru_cache(maxsize=256)
def layout_of(rules: Rules) -> Layout:
    """The layout under `rules`. A part that their mechanisms do not need has no room."""
    planes, flags, numbers = _plane_counts(rules), _flag_widths(rules), _number_parts(rules)
    masks = planes | {name: int(width > 0) for name, width in flags.items()}
    sizes = {name: count * N_CARDS for name, count in planes.items()} | flags
    return Layout(
        tuple(part for part in (*starmap(Part, sizes.items()), *numbers) if part.size),
        sum(planes.values()),
        (N_CARDS,) * sum(planes.values()) + tuple(filter(None, flags.values())),
        sum(part.size for part in numbers),
        SimpleNamespace(**_starts(masks), **_starts({part.name: part.size for part in numbers})),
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


def _flag_widths(rules: Rules) -> dict[str, int]:
    seats, suits = rules.players, len(SUITS)
    return {
        "phase": SCORING,
        "to_act": seats,
        "leader": seats,
        "led_suit": suits,
        "pass_offset": seats,
        "broken": 1,
        "voids": seats * suits,
        "took_moon_card": seats,
        "widow_seat": seats * (rules.widow != "none"),
        "penalty_suit": suits * rules.auction,
        "bidder": seats * rules.auction,
    }


def _number_parts(rules: Rules) -> list[Part]:
    seats = rules.players

    def digits(name: str, size: int) -> Part:
        return Part(name, size, -LARGEST_DIGIT, LARGEST_DIGIT)

    return [
        Part("hand_sizes", seats, high=N_CARDS),
        Part("tricks", seats, high=N_CARDS),
        digits("points", seats * POINTS_DIGITS),
        digits("totals", seats * TOTAL_DIGITS),
        digits("deals_played", POINTS_DIGITS),
        Part("stock_size", int(rules.stock != "none"), high=N_CARDS),
        Part("cards_drawn", seats * (rules.stock != "none"), high=N_CARDS),
        digits("pot", TOTAL_DIGITS * (rules.pot != "none")),
        Part("bids", seats * rules.auction, -1, MAX_BID),
    ]


def _starts(sizes: dict[str, int]) -> dict[str, int]:
    starts, position = {}, 0
    for name, size in sizes.items():
        starts[name] = position
        position += size
    return starts
