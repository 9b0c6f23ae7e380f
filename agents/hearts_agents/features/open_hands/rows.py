"""A whole position as a row of numbers, since a compiled function of a view sees no hidden card.

In an auction the named suit and hearts change places, so that the penalties always lie in hearts.
"""

from typing import Any

import numpy as np

from hearts_agents.features.card_features import seat_at
from hearts_agents.options import Ints
from hearts_env import Tables
from hearts_env.cards import HEARTS, N_RANKS
from hearts_env.compiled import PASS, Function, pick

# A row starts with these. From `BEST` on they are masks.
PHASE, OFFSET, BROKEN, STAKE, TRICKS_DONE, POT, HIGH_BID, BIDDER, WIDOW_TAKER, NAMED = range(10)
BEST, ON_THE_TABLE, WAITING, UNDEALT, BY_SEAT = range(10, 15)
# Then comes a run for each of these, with an entry for each seat. From `PLAYED` on they are masks.
TRICKS, VOIDS, PLAYED, TAKEN, HANDS, PASSED, TAKEN_TWICE, HANDS_TWICE, RUNS = range(9)


def position_rows(tables: Tables) -> Ints:
    rules, view, n = tables.rules, tables.view(), len(tables)
    rows = _WRITE_PUBLIC(view, np.zeros((n, BY_SEAT + RUNS * rules.players), np.int64))
    runs = rows[:, BY_SEAT:].reshape(n, RUNS, rules.players)
    around = np.arange(n)[:, None], (view.seat[:, None] + range(rules.players)) % rules.players
    own_views = [tables.view(seat) for seat in range(rules.players)]
    runs[:, HANDS] = tables.hands()[around]
    runs[:, PASSED] = np.stack([each.passed for each in own_views], 1)[around]
    if rules.two_decks:
        runs[:, TAKEN_TWICE] = view.taken_twice[around]
        runs[:, HANDS_TWICE] = np.stack([each.hand_twice for each in own_views], 1)[around]

    on_their_way = runs[:, PASSED] * (rows[:, PHASE, None] == PASS)
    dealt = np.bitwise_or.reduce(runs[:, HANDS] | on_their_way, 1) | view.gone
    rows[:, UNDEALT] = rules.deck_mask & ~dealt
    if rules.widow != "none":
        takes_widow = rows[:, WIDOW_TAKER, None] == np.arange(rules.players)
        runs[:, TAKEN] |= rows[:, UNDEALT, None] * takes_widow
    if rules.auction:
        named = np.where(rows[:, NAMED] < 0, HEARTS, rows[:, NAMED])[:, None]
        rows[:, BEST:BY_SEAT] = _swapped(rows[:, BEST:BY_SEAT], named, N_RANKS)
        runs[:, VOIDS] = _swapped(runs[:, VOIDS], named, 1)
        runs[:, PLAYED:] = _swapped(runs[:, PLAYED:], named[:, None], N_RANKS)
    return rows


def _swapped(masks: Ints, suit: Ints, width: int) -> Ints:
    """With the `width` bits of a suit and those of hearts changing places."""
    differences = (masks >> suit * width ^ masks >> HEARTS * width) & (1 << width) - 1
    return masks ^ differences << suit * width ^ differences << HEARTS * width


def _write_public(view: Any, row: Any, _: Any) -> None:
    row[PHASE], row[OFFSET], row[BROKEN] = view.phase, view.pass_offset, view.broken
    row[STAKE], row[TRICKS_DONE], row[NAMED] = view.stake, view.tricks_done, view.penalty_suit
    row[POT], row[HIGH_BID] = view.pot, view.high_bid
    row[BIDDER], row[WIDOW_TAKER] = _place(view, view.bidder), _place(view, view.widow_seat)
    row[BEST], row[ON_THE_TABLE] = _mask(view.winning_card), view.trick_cards
    row[WAITING], players = view.waiting, view.rules.players
    for place in range(players):
        seat = seat_at(view, place)
        row[BY_SEAT + TRICKS * players + place] = view.tricks[seat]
        row[BY_SEAT + VOIDS * players + place] = view.voids[seat]
        row[BY_SEAT + PLAYED * players + place] = _mask(view.trick[seat])
        row[BY_SEAT + TAKEN * players + place] = view.taken[seat]


def _place(view: Any, seat: Any) -> Any:
    """Nobody stays -1."""
    return pick(seat < 0, -1, (seat - view.seat + view.rules.players) % view.rules.players)


def _mask(card: Any) -> Any:
    return (1 << (card & 63)) * (card >= 0)


_WRITE_PUBLIC = Function(_write_public, cost=0.1)
