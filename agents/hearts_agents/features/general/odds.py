"""Where the unseen cards probably lie, from the voids, the hands' sizes and the viewer's pass.

Each card of a suit is taken to fall to a seat by itself, with that seat's share of the suit.
Chances are whole numbers, out of `SURE`, so that both back ends round alike.
"""

from typing import Any

import numpy as np

from hearts_agents.features.card_features import seat_at
from hearts_agents.features.counting import beats, follows_later, holding
from hearts_agents.features.general.order import N_GROUPS, NEXT, in_this_deal
from hearts_agents.features.writing import ONE, amount, flags
from hearts_env.cards import N_CARDS, N_RANKS, ONE_SUIT, bit, count, highest, lowest
from hearts_env.compiled import PLAY, append, as_number, pick, vector

SURE = 1024
SHARES = 32
BALANCING_ROUNDS = 4
# `odds` has each suit's chance that its lowest card would win if led, and then the shares of the
# four suits for each place from the viewer. The viewer's own place stands for a stock or widow.
STUCK, SHARE = 0, 4


def odds_constants() -> dict[str, Any]:
    misses = (1 - np.arange(SHARES + 1)[:, None] / SHARES) ** np.arange(N_RANKS + 1)
    return {"misses": np.rint(SURE * misses).astype(np.int16)}


def read_odds(view: Any, odds: Any) -> None:
    """Scale the shares in turn, until they fill the hands and add up to 1 in each suit."""
    players, playing = view.rules.players, view.phase == PLAY
    free, given = view.unseen & ~view.passed, count(view.unseen & view.passed)
    room, sizes = vector(view.seat, players, np.int64), vector(view.seat, 4, np.int64)
    elsewhere = count(free)
    for place in range(1, players):
        seat = seat_at(view, place)
        held = np.maximum(view.hand_sizes[seat] - given * (view.pass_offset == place), 0)
        room[place], elsewhere = pick(playing, held, N_RANKS), elsewhere - held
        for suit in range(4):
            odds[SHARE + 4 * place + suit] = SURE * (1 - ((view.voids[seat] >> suit) & 1))
    room[0] = np.maximum(elsewhere, 0) * playing
    for suit in range(4):
        odds[SHARE + suit], sizes[suit] = SURE, count(holding(free, suit))
    for _ in range(BALANCING_ROUNDS):
        for place in range(players):
            cards = 1
            for suit in range(4):
                cards = cards + odds[SHARE + 4 * place + suit] * sizes[suit]
            _scale(odds, SHARE + 4 * place, 1, 4, room[place] * SURE, cards)
        for suit in range(4):
            whole = 1
            for place in range(players):
                whole = whole + odds[SHARE + 4 * place + suit]
            _scale(odds, SHARE + suit, 4, players, SURE, whole)


def _scale(odds: Any, start: int, step: int, entries: int, wanted: Any, found: Any) -> None:
    factor = (wanted << 16) // found
    for entry in range(entries):
        odds[start + entry * step] = odds[start + entry * step] * factor >> 16


def _chance_of_lacking(view: Any, odds: Any, place: int, suit: Any, ranks: Any, c: Any) -> Any:
    """The chance that the seat at `place` holds none of a suit's `ranks`."""
    wanted, given = holding(view.unseen, suit) & ranks, holding(view.passed, suit)
    share = (odds[SHARE + 4 * place + suit] * SHARES + SURE // 2) // SURE
    known = ((wanted & given) != 0) & (view.pass_offset == place)
    return c.misses[share * (N_RANKS + 1) + count(wanted & ~given)] * ~known


def _chance_of_keeping_the_lead(view: Any, odds: Any, suit: Any, mine: Any, c: Any) -> Any:
    """The chance that no seat would have to overtake, if the lowest of `mine` were led."""
    chance, lower = SURE, (mine & -mine) - 1
    for place in range(1, view.rules.players):
        void = _chance_of_lacking(view, odds, place, suit, ONE_SUIT, c)
        chance = (
            chance * (SURE + void - _chance_of_lacking(view, odds, place, suit, lower, c)) >> 10
        )
    return pick(mine != 0, chance, SURE)


def describe_suit_odds(view: Any, out: Any, suit: int, key: Any, odds: Any, c: Any) -> None:
    """Of several seats in one group, each feature is the largest."""
    mine, unseen = holding(view.hand, suit), holding(view.unseen, suit)
    given, all_follow = holding(view.passed, suit) & unseen, SURE
    groups = vector(view.seat, 3 * N_GROUPS, np.int64)
    for place in range(1, view.rules.players):
        void, start = (
            _chance_of_lacking(view, odds, place, suit, ONE_SUIT, c),
            3 * c.group_of[place],
        )
        length = odds[SHARE + 4 * place + suit] * count(unseen & ~given)
        length = length + SURE * count(given) * (view.pass_offset == place)
        has_key = SURE - _chance_of_lacking(view, odds, place, suit, key, c)
        groups[start] = np.maximum(groups[start], void)
        groups[start + 1] = np.maximum(groups[start + 1], length // 4)
        groups[start + 2] = np.maximum(groups[start + 2], has_key)
        all_follow = all_follow * (SURE - void) >> 10
    for entry in range(3 * NEXT, 3 * N_GROUPS):
        _chance(out, groups[entry])
    odds[STUCK + suit] = _chance_of_keeping_the_lead(view, odds, suit, mine, c)
    _chance(out, odds[STUCK + suit] * (mine != 0))
    _chance(out, SURE - all_follow)
    flags(out, count(unseen) == 1, count(unseen) == 2, count(mine) == 2)
    _describe_ends(out, mine, unseen, 4)


def describe_option_odds(view: Any, out: Any, card: Any, odds: Any, c: Any) -> None:
    """How the trick would go, and whether the viewer could then give up the lead."""
    suit, wins = card // N_RANKS, beats(view, card) & (view.phase == PLAY)
    led = pick(view.led_suit < 0, suit, view.led_suit)
    best = 1 << pick(wins, card, np.maximum(view.winning_card, 0)) % N_RANKS
    heavy = view.unseen & in_this_deal(c.heavy_cards, view.penalty_suit, c)
    threat = lowest(heavy | bit(N_CARDS - 1))
    threat_suit, threat_rank = threat // N_RANKS, (1 << threat % N_RANKS) * (heavy != 0)

    kept = unbeaten = SURE * as_number(wins)
    voids = dropped = 0
    for place in range(1, view.rules.players):
        later = follows_later(view, seat_at(view, place)) & (view.phase == PLAY)
        void = _chance_of_lacking(view, odds, place, led, ONE_SUIT, c)
        must_overtake = _chance_of_lacking(view, odds, place, led, best - 1, c) - void
        may_overtake = SURE - _chance_of_lacking(view, odds, place, led, -best, c)
        kept = kept * (SURE - must_overtake * later) >> 10
        unbeaten = unbeaten * (SURE - may_overtake * later) >> 10
        may_drop = pick(threat_suit == led, SURE * as_number(threat_rank < best), void)
        holds = SURE - _chance_of_lacking(view, odds, place, threat_suit, threat_rank, c)
        voids, dropped = voids + void * later, dropped + (holds * may_drop >> 10) * later
    _chance(out, kept)
    _chance(out, unbeaten)
    _chance(out, voids)
    _chance(out, dropped)
    _chance(out, 2 * dropped * kept >> 10)
    _chance(out, voids * kept >> 10)

    left = holding(view.hand & ~bit(card), suit)
    stuck_here, stuck, exits = _chance_of_keeping_the_lead(view, odds, suit, left, c), SURE, 0
    for other in range(4):
        chance = pick(suit == other, stuck_here, odds[STUCK + other])
        stuck, exits = stuck * chance >> 10, exits + SURE - chance
    _chance(out, stuck_here * (left != 0))
    _chance(out, stuck)
    _chance(out, exits // 2)
    _chance(out, stuck * kept >> 10)
    _describe_ends(out, left, holding(view.unseen, suit), 3)


def _describe_ends(out: Any, mine: Any, others: Any, depth: int) -> None:
    """Which of a suit's lowest and highest live cards are the viewer's."""
    rising = falling = mine | others
    for _ in range(depth):
        low, high = rising & -rising, bit(highest(falling))
        append(out, ((mine & low) != 0) * ONE)
        append(out, ((mine & high) != 0) * ONE)
        rising, falling = rising ^ low, falling ^ high


def _chance(out: Any, chance: Any) -> None:
    amount(out, 1.0 * SURE, chance)
