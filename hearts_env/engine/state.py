"""The state of one table: each field's type and shape, who may see it, and how a deal starts it."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from hearts_env.cards import ALL_HEARTS, HEARTS, N_CARDS, NO_CARD

# Each is one value under Numba and JAX, and an array with a value for each table under NumPy.
Int: TypeAlias = Any
Bool: TypeAlias = Any
# Several entries, indexed by an `Int`.
Vector: TypeAlias = Any

# The phases. A seat acts in those below SCORING. SCORING and SCORED last only within a step.
PASS, BID, NAME, DISCARD, PLAY, MOON, SCORING, SCORED, OVER = range(9)
PHASE_NAMES = ("pass", "bid", "name", "discard", "play", "moon", "scoring", "scored", "over")

NOBODY = NO_SUIT = NOT_BID = NO_ACTION = -1
RUNNING, TERMINATED, TRUNCATED = range(3)

# An event is `seat << EVENT_SEAT_SHIFT | code`. The code is an action, LEAD plus the card that
# opens a trick, or DRAW plus a number of cards.
EVENT_SEAT_SHIFT = 9
DRAW = 128
LEAD = 256

MAX_DECK = 2 * N_CARDS
MAX_EVENTS = MAX_DECK + 1

# Who may see a field. `sight.hide` erases it for everyone else.
AUDIENCES = ("all", "no one", "seat to act", "widow's taker", "own seat", "giver and receiver")
ALL, NO_ONE, SEAT_TO_ACT, WIDOW_TAKER, OWN_SEAT, GIVER_AND_RECEIVER = AUDIENCES

_MASK, _WORD, _LARGE, _POINTS, _SMALL = "i8", "i8", "i4", "i2", "i1"


@dataclass(frozen=True)
class Field:
    """One value, or an entry for each `seat`, `card` or `event`. Each deal sets it to `fresh`."""

    dtype: str
    seen_by: str
    each: str | None = None
    fresh: int | None = None

    @property
    def seen_by_entry(self) -> bool:
        """Whether each seat's entry has an audience of its own."""
        return self.seen_by in (OWN_SEAT, GIVER_AND_RECEIVER)

    def shape(self, seats: int, cards: int, events: int) -> tuple[int, ...]:
        return {None: (), "seat": (seats,), "card": (cards,), "event": (events,)}[self.each]


_field: Any = Field


class Table:
    """One table. Fields that every decision touches come first, to share cache lines.

    A field named `x_twice` holds the cards that are in `x` twice, which needs two decks.
    """

    legal_cards: Int = _field(_MASK, SEAT_TO_ACT)
    legal_calls: Int = _field(_MASK, SEAT_TO_ACT)  # bit 0 is the first action after the cards
    gone: Int = _field(_MASK, ALL, fresh=0)  # played in this deal
    pile: Int = _field(_MASK, ALL, fresh=0)  # played, and not yet taken
    unbroken: Int = _field(_MASK, ALL, fresh=ALL_HEARTS)  # the penalty suit until it is broken
    voids: Int = _field(_MASK, ALL, fresh=0)  # bit 4 * seat + suit: the seat lacks the suit
    stake: Int = _field(_POINTS, ALL, fresh=0)  # what the pile is worth
    phase: Int = _field(_SMALL, ALL)
    seat: Int = _field(_SMALL, ALL)  # to act
    action: Int = _field(_SMALL, NO_ONE)  # being applied
    leader: Int = _field(_SMALL, ALL, fresh=NOBODY)
    led_suit: Int = _field(_SMALL, ALL, fresh=NO_SUIT)
    penalty_suit: Int = _field(_SMALL, ALL, fresh=HEARTS)
    pass_offset: Int = _field(_SMALL, ALL)  # seats to the left, from 0 to players - 1
    tricks_done: Int = _field(_SMALL, ALL, fresh=0)
    event_count: Int = _field(_SMALL, ALL, fresh=0)
    widow_seat: Int = _field(_SMALL, ALL, fresh=NOBODY)  # who has taken the widow
    trick: Vector = _field(_SMALL, ALL, "seat", NO_CARD)  # the card that each has played to it
    hand_sizes: Vector = _field(_SMALL, ALL, "seat")
    tricks: Vector = _field(_SMALL, ALL, "seat", 0)  # how many the seat has won
    points: Vector = _field(_POINTS, ALL, "seat", 0)  # of the cards taken face up
    secret_points: Int = _field(_POINTS, WIDOW_TAKER, fresh=0)  # of those taken face down
    moon_takers: Int = _field(_POINTS, ALL, fresh=0)  # a bit for each that took one face up
    hand: Vector = _field(_MASK, OWN_SEAT, "seat")
    played: Vector = _field(_MASK, ALL, "seat", 0)
    passed: Vector = _field(_MASK, GIVER_AND_RECEIVER, "seat", 0)
    taken: Vector = _field(_MASK, ALL, "seat", 0)  # face up
    events: Vector = _field(_POINTS, ALL, "event")  # those past the count are stale

    deal: Int = _field(_LARGE, ALL)
    deals_played: Int = _field(_POINTS, ALL)
    totals: Vector = _field(_LARGE, ALL, "seat")
    scores: Vector = _field(_LARGE, ALL, "seat", 0)
    paid: Vector = _field(_POINTS, ALL, "seat", 0)  # points of this deal that rewards have covered
    shooter: Int = _field(_SMALL, ALL, fresh=NOBODY)
    ending: Int = _field(_SMALL, ALL)
    winners: Int = _field(_POINTS, ALL)  # a bit for each seat

    last_tricks: Vector = _field(_SMALL, NO_ONE, "seat")  # of the last deal, for reward functions
    last_taken: Vector = _field(_MASK, NO_ONE, "seat")

    index: Int = _field(_WORD, NO_ONE)  # the table's row in the batch
    key: Int = _field(_WORD, NO_ONE)  # of the seed and the stream
    episode: Int = _field(_WORD, NO_ONE)
    deck: Vector = _field(_SMALL, NO_ONE, "card")

    stock_size: Int = _field(_SMALL, ALL)  # the stock is the end of the deck
    just_drew: Int = _field(_SMALL, ALL, fresh=0)  # cards that the seat to act drew to follow
    draws: Vector = _field(_SMALL, ALL, "seat", 0)  # how many cards the seat has drawn
    drawn: Vector = _field(_MASK, OWN_SEAT, "seat", 0)
    widow: Int = _field(_MASK, WIDOW_TAKER)
    discards: Int = _field(_MASK, WIDOW_TAKER, fresh=0)

    pot: Int = _field(_LARGE, ALL)
    bidder: Int = _field(_SMALL, ALL)  # who has bid highest, or still holds the right to name
    high_bid: Int = _field(_SMALL, ALL, fresh=0)
    bids: Vector = _field(_SMALL, ALL, "seat")

    waiting: Int = _field(_MASK, ALL, fresh=0)  # the part of the pile that cancelled tricks left
    waiting_twice: Int = _field(_MASK, ALL, fresh=0)
    gone_twice: Int = _field(_MASK, ALL, fresh=0)
    pile_twice: Int = _field(_MASK, ALL, fresh=0)
    widow_twice: Int = _field(_MASK, WIDOW_TAKER)
    hand_twice: Vector = _field(_MASK, OWN_SEAT, "seat")
    passed_twice: Vector = _field(_MASK, GIVER_AND_RECEIVER, "seat", 0)
    taken_twice: Vector = _field(_MASK, ALL, "seat", 0)


def fields_of(table: type) -> dict[str, Field]:
    fields: dict[str, Any] = {name: vars(table).get(name) for name in table.__annotations__}
    for name, field in fields.items():
        if getattr(field, "seen_by", None) not in AUDIENCES:
            raise TypeError(f"The field {name} must say who may see it: one of {AUDIENCES}.")
        if field.seen_by_entry and field.each != "seat":
            raise TypeError(f"The field {name} needs an entry for each seat to be seen that way.")
    return fields


FIELDS = fields_of(Table)
