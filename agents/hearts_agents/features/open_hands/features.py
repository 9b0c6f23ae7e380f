"""What a critic is told of a position's row. In the pass, a chosen card is with its receiver."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import holding, worth
from hearts_agents.features.open_hands.rows import (
    BEST,
    BIDDER,
    BROKEN,
    BY_SEAT,
    HANDS,
    HANDS_TWICE,
    HIGH_BID,
    OFFSET,
    ON_THE_TABLE,
    PASSED,
    PHASE,
    PLAYED,
    POT,
    STAKE,
    TAKEN,
    TAKEN_TWICE,
    TRICKS,
    TRICKS_DONE,
    UNDEALT,
    VOIDS,
    WAITING,
    WIDOW_TAKER,
)
from hearts_agents.features.writing import amount, below_lowest, counts, describe_holding, flags
from hearts_env.cards import HEARTS, N_RANKS, count, highest, suit_cards
from hearts_env.compiled import BID, DISCARD, NAME, PASS, append, as_number, part, pick, vector

# What each seat's four holdings add up to.
LOSERS, WINNERS, EXITS, HAS_HEAVY, DUCKS, OVERTAKES, DISCARDS, CANCELS, SUMS = range(9)
FOR_A_HOLDING, FOR_A_SUIT, FOR_A_SEAT, FOR_THE_TABLE = 19, 11, 14 + SUMS, 41


def write_taken(row: Any, out: Any, c: Any) -> None:
    for place in range(c.players):
        out[place] = _points_taken(row, c.light, place, c)
        out[c.players + place] = _points_taken(row, c.heavy, place, c)
        out[2 * c.players + place] = _points_taken(row, c.bonus, place, c)
        out[3 * c.players + place] = _may_shoot(row, place, c)


def write_features(row: Any, out: Any, c: Any) -> None:
    like, size = row[BEST], c.players * FOR_A_HOLDING + FOR_A_SUIT
    hands, sums = vector(like, c.players, np.int64), vector(like, c.players * SUMS, np.int64)
    live, keys = row[UNDEALT] * c.has_stock, vector(like, 4, np.int64)
    for place in range(c.players):
        hands[place] = _of(row, HANDS, place, c) | _received(row, place, c) * (row[PHASE] == PASS)
        live = live | hands[place]
    for suit in range(4):
        led = as_number(holding(row[BEST], suit) != 0)
        keys[suit] = ((c.suit_rank[suit] * 2 + led) * 16 + count(holding(live, suit))) * 4 + suit
    for suit in range(4):
        block, start = vector(like, size, np.int8), 0
        _describe_suit(row, block, suit, hands, holding(live, suit), sums, c)
        for other in range(4):
            start = start + size * as_number(keys[other] > keys[suit])
        for entry in range(size):
            out[start + entry] = block[entry]
    rest = part(out, 4 * size, len(out) - 4 * size)
    for place in range(c.players):
        _describe_seat(row, rest, place, hands[place], live, c)
        for entry in range(SUMS):
            counts(rest, sums[place * SUMS + entry])
    _describe_table(row, rest, live, c)


def _describe_suit(row: Any, out: Any, suit: int, hands: Any, live: Any, sums: Any, c: Any) -> None:
    best, undealt = holding(row[BEST], suit), holding(row[UNDEALT], suit)
    heavy, bonus = live & holding(c.heavy_cards, suit), live & holding(c.bonus_cards, suit)
    key, led = pick(heavy != 0, heavy & -heavy, bonus & -bonus), best != 0
    for place in range(c.players):
        mine, longest, others = holding(hands[place], suit), 0, undealt * c.has_stock
        for other in range(c.players):
            theirs = holding(hands[other], suit) * (other != place)
            longest, others = np.maximum(longest, count(theirs)), others | theirs
        to_follow = led & (_of(row, PLAYED, place, c) == 0)
        winners, exits = count(mine >> highest(others) + 1), below_lowest(others, mine)
        losers = (count(mine) - winners) * (winners < longest)
        ducks, overtakes = to_follow & (mine & (best - 1) != 0), to_follow & (mine >= best)
        describe_holding(out, mine, others, 3)
        flags(out, mine == 0, count(mine) == 1, (_of(row, VOIDS, place, c) >> suit) & 1 == 1)
        flags(out, (mine & key) != 0, ducks, overtakes)
        counts(out, winners * 2, exits * 2, losers, count(mine & -(key << 1)) * 4)
        counts(out, count(mine & holding(_received(row, place, c), suit)) * 2)
        counts(out, count(holding(_of(row, HANDS_TWICE, place, c), suit)))

        start = place * SUMS
        sums[start + LOSERS] += losers
        sums[start + WINNERS] += winners
        sums[start + EXITS] += exits * 2
        sums[start + HAS_HEAVY] += count(mine & heavy) * 4
        sums[start + DUCKS] += ducks * 4
        sums[start + OVERTAKES] += overtakes * 4
        sums[start + DISCARDS] += (to_follow & (mine == 0)) * 4
        sums[start + CANCELS] += (to_follow & (mine & best != 0)) * 4
    flags(out, worth(c.light, suit, live) > 0, heavy != 0, bonus != 0)
    flags(out, led, (row[BROKEN] == 0) & (suit == HEARTS))
    counts(out, count(live & -best), count(row[ON_THE_TABLE]) * led * 2)
    amount(out, 6.0, count(live))
    amount(out, 8.0, row[TRICKS_DONE])
    counts(out, count(undealt), count(undealt & holding(c.heavy_cards, suit)) * 4)


def _describe_seat(row: Any, out: Any, place: int, hand: Any, live: Any, c: Any) -> None:
    played, passing = _of(row, PLAYED, place, c), row[PHASE] == PASS
    has_taken, may_shoot = _of(row, TAKEN, place, c) & c.moon_cards != 0, _may_shoot(row, place, c)
    winning = played & row[BEST] != 0
    flags(out, has_taken, may_shoot, may_shoot & has_taken)
    flags(out, winning, winning & (row[STAKE] > 0), played != 0)
    flags(out, row[OFFSET] == place, passing & (hand & live & -live != 0))
    amount(out, c.unit * 1.5, _points_taken(row, c.total, place, c))
    counts(out, (3 - count(_of(row, PASSED, place, c))) * passing * 2)
    amount(out, 8.0, count(hand))
    flags(out, _of(row, TRICKS, place, c) == 0, row[BIDDER] == place, row[WIDOW_TAKER] == place)


def _describe_table(row: Any, out: Any, live: Any, c: Any) -> None:
    best, trick, phase, anyone_may, taken = row[BEST], row[ON_THE_TABLE], row[PHASE], 0, 0
    for place in range(c.players):
        anyone_may = anyone_may | as_number(_may_shoot(row, place, c))
        taken = taken | _of(row, TAKEN, place, c)
    under_the_best = suit_cards(highest(best) // N_RANKS & 3) * (best != 0) & (best - 1)
    flags(out, (taken & c.moon_cards) == 0, anyone_may != 0, phase == PASS)
    flags(out, row[TRICKS_DONE] == 0, (live & c.heavy_cards) != 0, row[BROKEN] != 0)
    flags(out, (trick & c.heavy_cards) != 0, (under_the_best & live & c.heavy_cards) != 0)
    amount(out, c.unit / 4, _points(c.light, trick, c))
    flags(out, (trick & c.bonus_cards) != 0)

    flags(out, phase == BID, phase == NAME, phase == DISCARD, (trick != 0) & (best == 0))
    amount(out, c.unit, _points(c.total, row[WAITING], c))
    amount(out, 3 * c.unit, row[POT])
    amount(out, 4.0, row[HIGH_BID])
    amount(out, 8.0, count(row[UNDEALT]))
    for entry in range(len(c.rule_features)):
        append(out, c.rule_features[entry])


def _of(row: Any, run: int, place: Any, c: Any) -> Any:
    return row[BY_SEAT + run * c.players + place]


def _received(row: Any, place: int, c: Any) -> Any:
    giver = place - row[OFFSET]
    return _of(row, PASSED, giver + c.players * (giver < 0), c)


def _may_shoot(row: Any, place: int, c: Any) -> Any:
    by_rivals = 0
    for other in range(c.players):
        by_rivals = by_rivals | _of(row, TAKEN, other, c) * (other % c.sides != place % c.sides)
    return ((by_rivals & c.moon_cards) == 0) & (c.moon_cards != 0)


def _points_taken(row: Any, table: Any, place: int, c: Any) -> Any:
    once = _points(table, _of(row, TAKEN, place, c), c)
    return once + _points(table, _of(row, TAKEN_TWICE, place, c), c) if c.two_decks else once


def _points(table: Any, cards: Any, c: Any) -> Any:
    found = 0.0
    for suit in range(4):
        found = found + worth(table, suit, holding(cards, suit))
    return found * c.card_unit
