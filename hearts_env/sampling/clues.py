"""What a view says about where each card of the deck may lie.

An item is one copy of a card. A slot is one place for an item: a place in a hand after the pass, a
place in the stock, or a place in the widow. Times count half events, and the deal is at time -1.
"""

from dataclasses import dataclass

import numpy as np

from hearts_env.cards import ALL_CARDS, N_CARDS, N_RANKS, QUEEN, SUIT_MASKS
from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.tricks import first_trick_limit, lead_limit, suit_limit
from hearts_env.engine.state import NO_SUIT, NOBODY
from hearts_env.tables.view import View

NEVER = 10**6
DEALT, NOT_BANNED = -1, -2


@dataclass(frozen=True)
class Clues:
    """Arrays are by row, and then by slot or by item."""

    allowed: Flags  # (n, slots, items)
    settled: Flags  # items whose every allowed slot is like every other
    holder: Ints  # the seat that each slot's card went to, or NOBODY
    discarded: Flags  # slots whose cards the widow's taker has discarded
    first_trick: Flags  # items played to the first trick
    not_dealt_to_taker: Flags  # items that the widow's taker can only have got from the widow
    passed_by_viewer: Flags  # items
    received_by_viewer: Flags  # items
    owner: Ints  # the seat that each item is known to have gone to, or NOBODY
    last_ban: Ints  # (n, players, items): when each seat last showed that it lacked each item


def read_clues(view: View) -> Clues:
    rules, rows = view.rules, np.arange(len(view))[:, None]
    cards, viewer = np.array(rules.deck), view.seat[:, None]
    play = _Play(view)
    holder, acquired, suit_drawn_for, discarded = _slots(view, play)

    def items_of(mask: Ints, twice: Ints, after: Flags | bool = False) -> Flags:
        """The items that stand for these cards: first copies, unless `after` has taken them."""
        once, both = (each[:, None] >> cards & 1 == 1 for each in (mask, twice))
        taken = np.broadcast_to(after, once.shape)
        first_is_taken = np.roll(taken, 1, axis=1) & play.second_copy
        return ~taken & np.where(play.second_copy, both | (once & first_is_taken), once)

    played = play.time < NEVER
    held = items_of(view.hand, view.hand_twice, played)
    hidden_from_others = view.discards if rules.widow == "exchange" else view.widow
    face_down = items_of(hidden_from_others, view.widow_twice, played | held)
    owner = np.where(held, viewer, play.seat)

    # While passing, the cards chosen still count as the viewer's. Later they are the receiver's.
    passing = view.in_phase("pass")[:, None]
    receiver = np.where(passing, viewer, (viewer + view.pass_offset[:, None]) % rules.players)
    seen_played, unplaced = ~passing & (play.seat == receiver), ~(played | held | face_down)
    passed = _pick_copies(view.passed, view.passed_twice, play, seen_played, unplaced)
    owner = np.where(passed, receiver, owner)
    received = _pick_copies(view.received, view.received_twice, play, owner == viewer, face_down)

    # When a deal with a stock ends early, the last seat in takes its own hand and the stock. So at
    # the choice of a moon, cards that the viewer neither holds nor played may have been its own.
    took_the_rest = (view.taken[rows, viewer] & ~view.gone[:, None] != 0) & (rules.stock != "none")
    owner = np.where(took_the_rest & received, viewer, owner)

    slot_holder, item_owner = holder[:, :, None], owner[:, None, :]
    in_hand_since, drawn_for = acquired[:, :, None], suit_drawn_for[:, :, None]
    unbanned = in_hand_since > play.last_ban[rows, holder]
    takes_unknown_cards = (slot_holder != viewer[:, None]) | took_the_rest[:, None]
    allowed = np.where(item_owner == NOBODY, takes_unknown_cards, slot_holder == item_owner)
    allowed &= (slot_holder == NOBODY) | discarded[:, :, None] | unbanned
    allowed &= (in_hand_since < play.time[:, None]) | (rules.stock == "none")
    allowed &= ~(discarded[:, :, None] & (played | held)[:, None])
    allowed &= (drawn_for < 0) | (drawn_for == cards // N_RANKS)
    allowed &= ~((passed | received)[:, None] & (in_hand_since >= 0) & (rules.stock != "none"))
    if rules.stock != "none":
        drawn = items_of(view.drawn, 0 * view.drawn)
        # A position may leave out which cards the viewer drew.
        told = (slot_holder == viewer[:, None]) & (view.drawn != 0)[:, None, None]
        allowed &= ~told | ((in_hand_since >= 0) == drawn[:, None])
    if rules.widow != "none":
        saw = (view.widow_seat == view.seat)[:, None, None]
        place = discarded if rules.widow == "exchange" else holder == NOBODY
        allowed = np.where(
            saw & (place[:, :, None] | face_down[:, None]),
            place[:, :, None] & face_down[:, None],
            allowed,
        )
    if rules.first_lead != "eldest":
        opener = np.where(view.events.leads[:, 0], view.events.seats[:, 0], view.leader)[:, None]
        allowed[:, :, 0] &= (opener == NOBODY) | (holder == opener)

    drew = view.draws[rows, owner] > 0
    may_be_discarded = (
        ~played & ~held & (owner == view.widow_seat[:, None]) & (rules.widow == "exchange")
    )
    settled = face_down | ((owner != NOBODY) & ~drew & ~may_be_discarded)
    from_widow = play.banned_at_first[rows[:, 0], view.widow_seat] | (
        view.widow[:, None] >> cards & 1 == 1
    )
    by_item = play.in_first_trick, from_widow, passed, received, owner
    return Clues(allowed, settled, holder, discarded, *by_item, play.last_ban)


def _pick_copies(
    mask: Ints, twice: Ints, play: "_Play", preferred: Flags, possible: Flags
) -> Flags:
    """An item for each of some cards: a preferred copy if there is one, or else a possible one."""
    cards, second = play.cards, play.second_copy
    once, both = (each[:, None] >> cards & 1 == 1 for each in (mask, twice))
    merit = np.where(preferred, 2, possible.astype(int))
    twin = np.where(second, np.roll(merit, 1, 1), np.roll(np.where(second, merit, -1), -1, 1))
    return both | (once & (merit > twin - ~second))


class _Play:
    """Who played each item and when, and when each seat last showed that it lacked each item."""

    def __init__(self, view: View) -> None:
        rules, spec, n = view.rules, view._batch.spec, len(view)
        seat, card, draws, leads = view.events
        self.cards = cards = np.array(rules.deck)
        self.second_copy = np.diff(cards, prepend=-1) == 0

        plays = (card >= 0) & (card < N_CARDS)
        played, first = plays << card * plays, leads.cumsum(1) == 1
        last_lead = np.maximum.accumulate(leads * np.arange(leads.shape[1]), 1)
        self.led_suit = np.take_along_axis(card, last_lead, 1) // N_RANKS & 3
        led, penalty_suit = np.where(leads, NO_SUIT, self.led_suit), view.penalty_suit[:, None]
        breaks = played & (SUIT_MASKS[penalty_suit] | spec.queen_breaks) != 0
        unbroken = SUIT_MASKS[penalty_suit] * (breaks.cumsum(1) == breaks)

        # A card that breaks a limit shows that the hand had nothing left that kept to it.
        remaining, lacks = np.full_like(played, ALL_CARDS), np.zeros_like(played)
        for within, exempt in (
            (suit_limit(spec, led, first), 0),
            (first_trick_limit(spec, penalty_suit, first), 0),
            (lead_limit(spec, led, unbroken), QUEEN * rules.hearts_instead_of_queen),
        ):
            kept = within & played != 0
            lacks |= remaining & within & ~exempt * (plays & ~kept)
            remaining = np.where(kept, remaining & within, remaining)
        if rules.stock == "draw_to_follow":
            lacks |= SUIT_MASKS[self.led_suit] * (draws > 0)

        self.seat, self.time = np.full((n, len(cards)), NOBODY), np.full((n, len(cards)), NEVER)
        self.in_first_trick = np.zeros((n, len(cards)), bool)
        row, event = at = plays.nonzero()
        again = np.bitwise_xor.accumulate(played, 1)[at] & played[at] == 0
        item = row, cards.searchsorted(card[at]) + again
        self.seat[item], self.time[item], self.in_first_trick[item] = seat[at], 2 * event, first[at]

        self.last_ban = np.full((n, rules.players, len(cards)), NOT_BANNED)
        self.banned_at_first = np.zeros(self.last_ban.shape, bool)
        row, event = at = lacks.nonzero()
        unplayed = self.time[row] >= 2 * event[:, None]
        ban, banned = ((lacks[at][:, None] >> cards & 1 == 1) & unplayed).nonzero()
        places = (row * rules.players + seat[at])[ban] * len(cards) + banned
        np.maximum.at(self.last_ban.reshape(-1), places, 2 * event[ban])
        self.banned_at_first.reshape(-1)[places[first[at][ban]]] = True


def _slots(view: View, play: _Play) -> tuple[Ints, Ints, Ints, Flags]:
    """Each slot's holder, when it got the card, the suit it must be, and whether discarded."""
    rules, n = view.rules, len(view)
    slots, spare = np.arange(len(rules.deck)), len(rules.deck) - rules.cards_dealt
    holder = np.tile(
        np.where(slots < rules.cards_dealt, slots // (rules.hand_size or 1), NOBODY), (n, 1)
    )
    acquired, suit = np.full(holder.shape, DEALT), np.full(holder.shape, -1)
    discarded = np.zeros(holder.shape, bool)

    if rules.stock != "none":
        drawn_so_far = view.events.draws.cumsum(1)
        for place in range(spare):
            rows = np.flatnonzero(drawn_so_far[:, -1] > place)
            event, slot = (drawn_so_far[rows] > place).argmax(1), rules.cards_dealt + place
            # A draw shows that the hand lacked the suit until its last card, which is of the suit.
            last = drawn_so_far[rows, event] == place + 1
            holder[rows, slot] = view.events.seats[rows, event]
            acquired[rows, slot] = 2 * event - 1 + 2 * last
            if rules.stock == "draw_to_follow" and place < spare - 1:
                suit[rows, slot] = np.where(last, play.led_suit[rows, event], -1)

    if rules.widow == "exchange":
        # The taker's cards form one pool. Which came from the widow is drawn afterwards.
        taker, rows = view.widow_seat[:, None], np.arange(n)
        holder[:, rules.cards_dealt :] = taker
        pool = (holder == taker) & (taker != NOBODY)
        acquired[pool] = 2 * rules.players - 1
        in_hand_or_played = view.hand_sizes[rows, view.widow_seat] + (play.seat == taker).sum(1)
        discarded = pool & (pool.cumsum(1) > in_hand_or_played[:, None])
    return holder, acquired, suit, discarded
