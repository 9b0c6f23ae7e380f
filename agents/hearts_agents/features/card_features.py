"""What the card scorer is told: a summary of the table, and a description of each option.

Cards are described by their place among the cards still in play, not by their rank, so what is
learnt about one suit or one trick carries over to the others.
"""

from typing import Any

from hearts_agents.features.counting import follows_later, holding
from hearts_agents.features.writing import (
    amount,
    below_lowest,
    counts,
    describe_holding,
    flags,
    one_hot,
)
from hearts_env.cards import (
    ALL_TWOS,
    N_CARDS,
    N_RANKS,
    QUEEN,
    QUEEN_OF_SPADES,
    SPADES,
    bit,
    count,
    highest,
    parse_cards,
    suit_cards,
)
from hearts_env.compiled import BID, DISCARD, NAME, PASS, PLAY, as_number, pick

_KEY_CARDS = tuple(1 << card for card in parse_cards("QS KS AS QH KH AH"))


def seat_at(view: Any, place: int) -> Any:
    """Features count seats from the viewer, in order of play."""
    seat = view.seat + place
    return seat - view.rules.players * (seat >= view.rules.players)


def highest_led(view: Any) -> Any:
    """Trained networks know this card, cancelled or not."""
    return highest(view.trick_cards & suit_cards(view.led_suit & 3))


def describe_suit(view: Any, out: Any, suit: int) -> None:
    players, mine, unseen = view.rules.players, holding(view.hand, suit), holding(view.unseen, suit)
    describe_holding(out, mine, unseen, 3)
    flags(out, mine == 0, count(mine) == 1, unseen == 0)
    void_followers = 0
    for place in range(1, players):
        void = (view.voids[seat_at(view, place)] >> suit) & 1
        flags(out, void == 1)
        void_followers = void_followers + void * follows_later(view, seat_at(view, place))
    flags(out, view.led_suit == suit)
    given_away, received = holding(view.passed & ~view.gone, suit), holding(view.received, suit)
    counts(out, count(unseen), void_followers * 2, count(given_away) * 2, count(received) * 2)
    for place in range(1, players):
        counts(out, count(holding(view.played[seat_at(view, place)], suit)))
    # Ducking seats shed their high cards first, so their lowest play hints at what they hold.
    for place in range(1, players):
        counts(out, below_lowest(holding(view.played[seat_at(view, place)], suit), unseen))
    if view.rules.auction:
        flags(out, view.penalty_suit == suit)


def describe_trick(view: Any, out: Any) -> None:
    players, best = view.rules.players, highest_led(view)
    one_hot(out, pick(view.phase == PASS, count(view.passed), -1), 3)
    one_hot(out, view.pass_offset, players)
    flags(out, (view.phase == PLAY) & (view.led_suit < 0), view.broken, view.tricks_done == 0)
    for place in range(1, players):
        flags(out, follows_later(view, seat_at(view, place)))
    for place in range(1, players):
        flags(out, (view.trick[seat_at(view, place)] == best) & (best >= 0))
    rivals = (view.unseen & suit_cards(view.led_suit & 3)) * (best >= 0)
    above, below = count(rivals & -bit(best)), count(rivals & (bit(best) - 1))
    counts(out, above)
    counts(out, below)
    flags(out, (best >= 0) & (above == 0))
    flags(out, (best >= 0) & (below == 0))


def describe_scores(view: Any, out: Any, c: Any) -> None:
    rules, takers = view.rules, view.moon_takers
    for place in range(rules.players):
        flags(out, (takers & bit(seat_at(view, place))) != 0)
    for place in range(rules.players):
        flags(out, takers == bit(seat_at(view, place)))
    flags(out, takers == 0)
    flags(out, count(takers) > 1)
    for place in range(rules.players):
        amount(out, c.unit, view.points[seat_at(view, place)])
    amount(out, c.unit, view.stake)
    amount(out, 8.0, count(view.hand))
    _amounts_by_seat(view, out, 4.0, view.tricks)
    for cards in (view.hand, view.unseen, view.passed & ~view.gone):
        for key_card in _KEY_CARDS:
            flags(out, (cards & key_card) != 0)
        flags(out, (cards & c.bonus_cards) != 0)
    _amounts_by_seat(view, out, (rules.target or 100) / 2, view.totals)
    for place in range(1, rules.players):
        amount(out, 4 * c.unit, view.totals[seat_at(view, place)] - view.totals[view.seat])
    amount(out, (rules.deals or 20) / 2, view.deals_played)


def describe_mechanisms(view: Any, out: Any, c: Any) -> None:
    if view.rules.stock:
        amount(out, 8.0, view.stock_size)
        _amounts_by_seat(view, out, 8.0, view.hand_sizes)
    if view.rules.widow:
        flags(out, view.widow_seat < 0, view.widow_seat == view.seat, view.phase == DISCARD)
    if view.rules.pot:
        amount(out, 4 * c.unit, view.pot)
    if view.rules.auction:
        _amounts_by_seat(view, out, 8.0, view.bids)
        flags(out, view.phase == BID, view.phase == NAME, view.bidder == view.seat)


def card_for(view: Any, action: Any) -> Any:
    """Naming a suit is described like that suit's two, and other calls like the two of clubs."""
    named = action - (N_CARDS + view.rules.max_bid + 1)
    return pick(
        action < N_CARDS, action, pick(view.rules.auction & (named >= 0), named * N_RANKS, 0)
    )


def describe_option(view: Any, out: Any, action: Any, c: Any) -> None:
    rules, card, led = view.rules, card_for(view, action), view.led_suit
    suit, this = card // N_RANKS, 1 << card
    lower, higher = suit_cards(suit) & (this - 1), suit_cards(suit) & -(this << 1)
    below, above = count(view.unseen & lower), count(view.unseen & higher)
    given_away = view.passed & ~view.gone
    one_hot(out, suit, 4)
    amount(out, 12.0, card - suit * N_RANKS)
    counts(out, below, above, count(view.hand & lower), count(view.hand & higher))
    counts(out, count(given_away & lower) * 2)
    counts(out, count(given_away & higher) * 2)
    flags(out, below == 0, below == 1, above == 0)
    flags(out, above == 1, (view.hand & lower) == 0, (view.hand & higher) == 0)

    followers = 0
    for seat in range(rules.players):
        followers = followers + as_number(follows_later(view, seat))
    playing, follows = view.phase == PLAY, suit == led
    wins, over_queen = (
        follows & (card > highest_led(view)),
        (suit == SPADES) & (card > QUEEN_OF_SPADES),
    )
    flags(out, ~playing, playing & (led < 0), wins)
    flags(out, follows & ~wins, (led >= 0) & ~follows, wins & (followers == 0))
    flags(out, card == QUEEN_OF_SPADES, over_queen, over_queen & ((view.unseen & QUEEN) != 0))
    flags(out, (view.received & this) != 0)
    points = as_number(suit == view.penalty_suit) if rules.auction else rules.card_points[card]
    amount(out, c.unit, points)
    amount(out, c.unit, wins * (view.stake + points))

    if rules.two_decks:
        flags(out, (view.trick_cards & (ALL_TWOS << card % N_RANKS)) != 0)
        flags(
            out,
            (view.trick_cards & this) != 0,
            (view.hand_twice & this) != 0,
            (view.unseen & this) != 0,
        )
    if rules.auction or rules.moon_choose:
        call = action - N_CARDS
        flags(out, call == 0)
        flags(out, call > 0)
        amount(out, 4.0, call * ((call > 0) & (call <= rules.max_bid)))


def _amounts_by_seat(view: Any, out: Any, unit: float, by_seat: Any) -> None:
    for place in range(view.rules.players):
        amount(out, unit, by_seat[seat_at(view, place)])
