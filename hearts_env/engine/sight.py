"""What a seat may know: hiding the rest of a table, and writing the default observation.

`observe` gives the same result before and after `hide`, which is what keeps observations honest.
"""

from hearts_env.engine.lanes import bit, fill, rule
from hearts_env.engine.layout import (
    DIGIT_BITS,
    LARGEST_DIGIT,
    POINTS_DIGITS,
    TOTAL_DIGITS,
    Offsets,
)
from hearts_env.engine.leftovers import secret_cards
from hearts_env.engine.seats import left_of, places_from
from hearts_env.engine.spec import Spec
from hearts_env.engine.table import (
    NAME,
    NO_SUIT,
    NOBODY,
    PASS,
    SCORING,
    Bool,
    Int,
    Table,
    Vector,
)
from hearts_env.engine.tricks import is_broken


@rule
def hide(r: Spec, t: Table, seat: Int) -> None:
    """Erase all that `seat` may not know from a copy of a table."""
    t.index = t.key = t.episode = t.action = 0
    fill(t.deck, 0)
    t.legal_cards *= t.seat == seat
    t.legal_calls *= t.seat == seat
    giver = giver_to(r, t, seat)
    for other in range(r.players):
        own = seat == other
        sees_pass = own | ((giver == other) & (t.phase != PASS))
        t.hand[other] *= own
        t.passed[other] *= sees_pass
        if r.stock:
            t.drawn[other] *= own
        if r.two_decks:
            t.hand_twice[other] *= own
            t.passed_twice[other] *= sees_pass
    if r.widow:
        saw_widow = t.widow_seat == seat
        t.widow *= saw_widow
        t.widow_twice *= saw_widow
        t.discards *= saw_widow
        t.secret_points *= saw_widow


@rule
def giver_to(r: Spec, t: Table, seat: Int) -> Int:
    return left_of(r, seat, r.players - t.pass_offset)


@rule
def observe(r: Spec, at: Offsets, t: Table, seat: Int, planes: Vector, facts: Vector) -> None:
    """Write masks into `planes` and small numbers into `facts`, which starts as zeros.

    Seats are counted from `seat`, going left.
    """
    giver, exchanged = giver_to(r, t, seat), t.phase != PASS
    planes[at.hand] = t.hand[seat]
    planes[at.passed] = t.passed[seat]
    planes[at.received] = t.passed[giver] * exchanged

    mark(facts, at.phase, t.phase, t.phase < SCORING)
    mark(facts, at.to_act, places_from(r, seat, t.seat), t.phase < SCORING)
    mark(facts, at.leader, places_from(r, seat, t.leader), t.leader != NOBODY)
    mark(facts, at.led_suit, t.led_suit, t.led_suit != NO_SUIT)
    facts[at.pass_offset + t.pass_offset] = 1
    facts[at.broken] = is_broken(r, t)

    moon_takers = t.moon_takers
    for place in range(r.players):
        other = left_of(r, seat, place)
        planes[at.played + place] = t.played[other]
        planes[at.trick + place] = bit(t.trick[other])
        voids = t.voids[other]
        for suit in range(4):
            facts[at.voids + 4 * place + suit] = (voids >> suit) & 1
        facts[at.took_moon_card + place] = (moon_takers >> other) & 1
        facts[at.hand_sizes + place] = t.hand_sizes[other]
        facts[at.tricks + place] = t.tricks[other]
        write_digits(facts, at.points + POINTS_DIGITS * place, POINTS_DIGITS, t.points[other])
        if r.match:
            write_digits(facts, at.totals + TOTAL_DIGITS * place, TOTAL_DIGITS, t.totals[other])
    if r.match:
        write_digits(facts, at.deals_played, POINTS_DIGITS, t.deals_played)

    if r.stock:
        observe_stock(r, at, t, seat, planes, facts)
    if r.widow:
        observe_widow(r, at, t, seat, planes, facts)
    if r.pot:
        write_digits(facts, at.pot, TOTAL_DIGITS, t.pot)
    if r.auction:
        observe_auction(r, at, t, seat, facts)
    if r.two_decks:
        planes[at.waiting] = t.waiting
        planes[at.hand_twice] = t.hand_twice[seat]
        planes[at.played_twice] = t.gone_twice
        planes[at.waiting_twice] = t.waiting_twice
        planes[at.widow_twice] = t.widow_twice * (t.widow_seat == seat)
        if r.passes:
            planes[at.passed_twice] = t.passed_twice[seat]
            planes[at.received_twice] = t.passed_twice[giver] * exchanged


@rule
def observe_stock(r: Spec, at: Offsets, t: Table, seat: Int, planes: Vector, facts: Vector) -> None:
    planes[at.drawn] = t.drawn[seat]
    facts[at.stock_size] = t.stock_size
    for place in range(r.players):
        facts[at.cards_drawn + place] = t.draws[left_of(r, seat, place)]


@rule
def observe_widow(r: Spec, at: Offsets, t: Table, seat: Int, planes: Vector, facts: Vector) -> None:
    saw_widow = t.widow_seat == seat
    planes[at.widow] = t.widow * saw_widow
    if r.exchanges_widow:
        planes[at.discards] = t.discards * saw_widow
    mark(facts, at.widow_seat, places_from(r, seat, t.widow_seat), t.widow_seat != NOBODY)
    write_digits(facts, at.points, POINTS_DIGITS, t.points[seat] + t.secret_points * saw_widow)
    facts[at.took_moon_card] |= saw_widow & ((secret_cards(r, t) & r.moon_cards) != 0)


@rule
def observe_auction(r: Spec, at: Offsets, t: Table, seat: Int, facts: Vector) -> None:
    mark(facts, at.penalty_suit, t.penalty_suit, t.phase > NAME)
    mark(facts, at.bidder, places_from(r, seat, t.bidder), t.bidder != NOBODY)
    for place in range(r.players):
        facts[at.bids + place] = t.bids[left_of(r, seat, place)]


@rule
def mark(facts: Vector, start: int, index: Int, present: Bool) -> None:
    """Write a one-hot part, or leave it empty."""
    facts[start + index * present] = present


@rule
def write_digits(facts: Vector, start: int, digits: int, value: Int) -> None:
    """Write a number in base 128, lowest digit first, with its sign on every digit."""
    sign = 1 - 2 * (value < 0)
    size = value * sign
    for digit in range(digits):
        facts[start + digit] = sign * ((size >> (DIGIT_BITS * digit)) & LARGEST_DIGIT)
