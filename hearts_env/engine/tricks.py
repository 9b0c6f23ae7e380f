"""Playing cards: which are legal, who wins a trick, and who leads next."""

from hearts_env.cards import ALL_CARDS, ALL_TWOS, N_RANKS, NO_CARD, SPADES
from hearts_env.engine.lanes import bit, count, fill, highest, pick, rule, when
from hearts_env.engine.leftovers import (
    draw_after_trick,
    draw_to_follow,
    must_draw,
    take_leftovers,
    take_widow,
)
from hearts_env.engine.seats import announce, card_points, eldest, give_up, left_of, suit_cards
from hearts_env.engine.spec import QUEEN, Spec
from hearts_env.engine.table import LEAD, NO_SUIT, NOBODY, PLAY, SCORING, Bool, Int, Table

ALL_SUITS = 0b1111


@rule
def open_play(r: Spec, t: Table) -> None:
    leader = eldest(r, t)
    if r.club_opens:
        for seat in range(r.players):
            leader = pick((t.hand[seat] & r.lowest_club) != 0, seat, leader)
    lead_from(t, leader)


@rule
def lead_from(t: Table, seat: Int) -> None:
    t.phase = PLAY
    t.leader = seat
    t.seat = seat


@rule
def legal_plays(r: Spec, t: Table) -> Int:
    """Each limit applies in turn, and one that would leave no card is dropped."""
    hand = t.hand[t.seat]
    cards = narrowed(hand, called_for(r, t))
    cards = narrowed(cards, ~barred_on_first_trick(r, t))
    return narrowed(cards, ~barred_until_broken(r, t, hand))


@rule
def narrowed(cards: Int, allowed: Int) -> Int:
    kept = cards & allowed
    return pick(kept != 0, kept, cards)


@rule
def called_for(r: Spec, t: Table) -> Int:
    """A follower must play the led suit, and the first lead may have to be a club."""
    led = t.led_suit
    leads = pick(t.tricks_done == 0, r.opening_cards, ALL_CARDS)
    return pick(led == NO_SUIT, leads, suit_cards(led & 3))


@rule
def barred_on_first_trick(r: Spec, t: Table) -> Int:
    barred = suit_cards(t.penalty_suit) if r.auction else r.barred_cards
    return pick((t.tricks_done == 0) & r.first_trick_ban, barred, 0)


@rule
def barred_until_broken(r: Spec, t: Table, hand: Int) -> Int:
    penalty = suit_cards(t.penalty_suit)
    barred = (t.led_suit == NO_SUIT) & ~is_broken(r, t) & r.must_break
    if r.hearts_instead_of_queen:
        barred = barred & ((hand & ~(penalty | QUEEN)) != 0)
    return pick(barred, penalty, 0)


@rule
def is_broken(r: Spec, t: Table) -> Bool:
    return (t.gone & (suit_cards(t.penalty_suit) | r.queen_breaks)) != 0


@rule
def play_card(r: Spec, t: Table) -> None:
    seat, card = t.seat, t.action
    note_voids(r, t, seat, card // N_RANKS)
    give_up(r, t, seat, card)
    announce(t, seat, card + LEAD * (seat == t.leader))
    played = bit(card)
    if r.two_decks:
        t.gone_twice |= t.gone & played
        t.pile_twice |= t.pile & played
    t.gone |= played
    t.pile |= played
    t.played[seat] |= played
    t.trick[seat] = card
    t.stake += card_points(r, t, card)

    follower = next_follower(r, t, seat)
    complete = follower == t.leader
    t.seat = pick(complete, seat, follower)
    if r.draws_to_follow:
        t.just_drew = 0
        for u in when(t, ~complete & must_draw(t)):
            draw_to_follow(r, u)
    for u in when(t, complete):
        finish_trick(r, u)


@rule
def note_voids(r: Spec, t: Table, seat: Int, suit: Int) -> None:
    """Set the led suit, and record what playing this suit shows about the hand."""
    leads = t.led_suit == NO_SUIT
    led = pick(leads, suit, t.led_suit)
    t.led_suit = led
    lacks_led = suit != led
    if r.draws_to_follow:
        lacks_led = lacks_led | (t.just_drew > 0)
    t.voids[seat] |= pick(lacks_led, bit(led), 0)
    if r.must_break:
        # Whoever leads the unbroken penalty suit holds nothing else, except perhaps the queen.
        unknown = bit(SPADES) if r.hearts_instead_of_queen else 0
        for u in when(t, leads & (suit == t.penalty_suit) & ~is_broken(r, t) & (t.tricks_done > 0)):
            u.voids[u.seat] |= ALL_SUITS & ~bit(u.penalty_suit) & ~unknown


@rule
def next_follower(r: Spec, t: Table, seat: Int) -> Int:
    """The next seat that plays to this trick, or the leader if there is none."""
    follower = left_of(r, seat, 1)
    if r.stock:
        for _ in range(r.players - 2):
            out = (t.hand_sizes[follower] == 0) & (follower != t.leader)
            follower = left_of(r, follower, out * 1)
    return follower


@rule
def winning_seat(r: Spec, t: Table) -> Int:
    """Who has played the highest uncancelled card of the led suit, or NOBODY."""
    best = highest((uncancelled(r, t) if r.two_decks else t.pile) & suit_cards(t.led_suit & 3))
    winner = best | NOBODY
    for seat in range(r.players):
        winner = pick(t.trick[seat] == best, seat, winner)
    return pick(best == NO_CARD, NOBODY, winner)


@rule
def uncancelled(r: Spec, t: Table) -> Int:
    cards = matched = cancelled = t.pile & 0
    for seat in range(r.players):
        card = t.trick[seat]
        equals = bit(card % N_RANKS) * ALL_TWOS * (card != NO_CARD) if r.cancels_rank else bit(card)
        cards = cards | bit(card)
        cancelled = cancelled | (matched & equals)
        matched = matched | equals
    return cards & ~cancelled


@rule
def finish_trick(r: Spec, t: Table) -> None:
    winner = winning_seat(r, t)
    t.tricks_done += 1
    t.led_suit = NO_SUIT
    fill(t.trick, NO_CARD)
    last_trick = t.tricks_done == r.hand_size
    if r.two_decks:
        # Without a winner the pile waits and the leader stays, who takes it after the last trick.
        t.leader = pick(winner == NOBODY, t.leader, winner)
        for u in when(t, (winner != NOBODY) | last_trick):
            take_pile(r, u)
        t.waiting, t.waiting_twice = t.pile, t.pile_twice
    else:
        t.leader = winner
        take_pile(r, t)
    if r.stock:
        go_on_with_stock(r, t)
    else:
        t.seat = t.leader
        t.phase = pick(last_trick, SCORING, t.phase)


@rule
def take_pile(r: Spec, t: Table) -> None:
    winner = t.leader
    t.points[winner] += t.stake
    t.tricks[winner] += 1
    t.moon_takers |= pick((t.pile & r.moon_cards) != 0, bit(winner), 0)
    if r.two_decks:
        t.taken_twice[winner] |= t.pile_twice | (t.pile & t.taken[winner])
        t.pile_twice = 0
    t.taken[winner] |= t.pile
    t.pile = t.stake = 0
    if r.widow:
        for u in when(t, t.widow_seat == NOBODY):
            take_widow(r, u)


@rule
def go_on_with_stock(r: Spec, t: Table) -> None:
    """A seat without cards is out. The deal ends when fewer than two are in."""
    if r.draws_after_trick:
        draw_after_trick(r, t)
    holders = t.pile & 0
    for seat in range(r.players):
        holders = holders | pick(t.hand_sizes[seat] > 0, bit(seat), 0)
    for _ in range(r.players - 1):
        t.leader = left_of(r, t.leader, 1 - ((holders >> t.leader) & 1))
    # With nobody in, the turn stays with the seat that played last, and so does the stock.
    t.seat = pick(holders != 0, t.leader, t.seat)
    for u in when(t, count(holders) < 2):
        take_leftovers(r, u, u.seat)
        u.phase = SCORING
