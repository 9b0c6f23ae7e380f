"""What a seat may know: hiding the rest of a table, and the facts that views offer."""

from collections.abc import Callable
from typing import Any

from hearts_env.cards import N_CARDS, NO_CARD, SUITS
from hearts_env.engine.dialect import erase, pick, zero_like
from hearts_env.engine.rules.seats import ALL_SUITS, left_of
from hearts_env.engine.rules.tricks import equals_played, trick_cards, winning_card
from hearts_env.engine.rules.widow import secret_cards
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import (
    EVENT_SEAT_SHIFT,
    FIELDS,
    GIVER_AND_RECEIVER,
    LEAD,
    NAME,
    NO_ONE,
    NO_SUIT,
    OWN_SEAT,
    PASS,
    SEAT_TO_ACT,
    WIDOW_TAKER,
    Bool,
    Int,
    Table,
)

N_SUITS = len(SUITS)


def hide(r: Spec, t: Table, seat: Int) -> None:
    """Erase all that `seat` may not know from a copy of a table."""
    giver = giver_to(r, t, seat)
    for other in range(r.players):
        own = seat == other
        erase(t, OWN_SEAT, own, other)
        erase(t, GIVER_AND_RECEIVER, own | ((giver == other) & (t.phase != PASS)), other)
    erase(t, SEAT_TO_ACT, t.seat == seat, 0)
    erase(t, WIDOW_TAKER, t.widow_seat == seat, 0)
    erase(t, NO_ONE, False, 0)


def giver_to(r: Spec, t: Table, seat: Int) -> Int:
    return left_of(r, seat, r.players - t.pass_offset)


def unseen(r: Spec, t: Table, seat: Int) -> Int:
    saw_widow, hand, gone = t.widow_seat == seat, t.hand[seat], t.gone
    widow = (t.widow | t.discards) * saw_widow if r.widow else 0
    if not r.two_decks:
        return r.deck_mask & ~(hand | gone | widow)
    twice = t.hand_twice[seat] | t.gone_twice | t.widow_twice * saw_widow
    return r.deck_mask & ~(twice | (hand & gone) | ((hand | gone) & widow))


def distinct_cards(r: Spec, t: Table, seat: Int) -> Int:
    legal, alike = t.legal_cards * (t.seat == seat), r.like_the_card_below
    if r.two_decks:
        return legal
    dead = alike & ~(t.hand[seat] | unseen(r, t, seat) | t.pile)
    # Adding carries each legal card up through the dead ones, to the next live card.
    return legal & ~((((legal << 1) & alike) + dead) & alike)


def known_moon_takers(r: Spec, t: Table, seat: Int) -> Int:
    if not r.widow:
        return t.moon_takers
    secretly = (t.widow_seat == seat) & ((secret_cards(r, t) & r.moon_cards) != 0)
    return t.moon_takers | secretly << seat


def known_points(r: Spec, t: Table, seat: Int, other: Int) -> Int:
    return t.points[other] + t.secret_points * ((other == seat) & (t.widow_seat == seat))


def play_at(view: Any, index: Int) -> tuple[Int, Int, Bool]:
    """Return an event of the deal as its seat, the card played or -1, and whether it was a lead."""
    event = view.events[index]
    action = event & (LEAD - 1)
    is_play = (index < view.event_count) & (action < N_CARDS)
    seat = pick(index < view.event_count, event >> EVENT_SEAT_SHIFT, 0)
    return seat, pick(is_play, action, NO_CARD), is_play & ((event & LEAD) != 0)


def _seen_part(name: str, seen_by: str) -> Callable[..., Int] | None:
    """What a seat sees of a field that is neither public nor wholly hidden."""
    return {
        OWN_SEAT: lambda r, t, seat: getattr(t, name)[seat],
        GIVER_AND_RECEIVER: lambda r, t, seat: getattr(t, name)[seat],
        SEAT_TO_ACT: lambda r, t, seat: getattr(t, name) * (t.seat == seat),
        WIDOW_TAKER: lambda r, t, seat: getattr(t, name) * (t.widow_seat == seat),
    }.get(seen_by)


def _received(name: str) -> Callable[..., Int]:
    return lambda r, t, seat: getattr(t, name)[giver_to(r, t, seat)] * (t.phase != PASS)


# A view offers these, and the fields that all may see.
FACTS: dict[str, Callable[..., Any]] = {
    **{name: part for name, each in FIELDS.items() if (part := _seen_part(name, each.seen_by))},
    "seat": lambda r, t, seat: seat,
    "to_act": lambda r, t, seat: t.seat,
    "received": _received("passed"),
    "received_twice": _received("passed_twice"),
    "unseen": unseen,
    "distinct_cards": distinct_cards,
    "moon_takers": known_moon_takers,
    "broken": lambda r, t, seat: t.unbroken == 0,
    "penalty_suit": lambda r, t, seat: pick((t.phase <= NAME) & r.auction, NO_SUIT, t.penalty_suit),
    "trick_cards": lambda r, t, seat: trick_cards(r, t),
    "winning_card": lambda r, t, seat: winning_card(r, t),
    "cancelling": lambda r, t, seat: equals_played(r, t)[0] if r.two_decks else zero_like(seat),
}
CONDITIONS = ("broken",)  # The other facts are whole numbers.
FACTS_BY_SEAT: dict[str, Callable[..., Any]] = {
    "points": known_points,
    "voids": lambda r, t, seat, other: (t.voids >> N_SUITS * other) & ALL_SUITS,
}
