"""For critics alone: a position with every hand face up. Seats count from the one to act.

It knows one deck that is dealt out whole. In the pass, a chosen card is already with its receiver.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_agents.counting import holding, worth, worth_tables
from hearts_agents.options import Ints
from hearts_agents.trained.features import seat_at
from hearts_agents.trained.general.order import order_constants
from hearts_agents.trained.inputs import Bytes, points_unit
from hearts_agents.trained.writing import (
    amount,
    below_lowest,
    counts,
    describe_holding,
    flags,
)
from hearts_env import Rules, Tables
from hearts_env.cards import HEARTS, N_RANKS, bit, card_mask, count, highest, suit_cards
from hearts_env.compiled import PASS, Function, as_number, part, pick, vector

# A position as a row of numbers: these, and then a run with an entry for each seat for each of
# those below.
PASSING, OFFSET, BEST, ON_THE_TABLE, BROKEN, STAKE, TRICKS_DONE, BY_SEAT = range(8)
PLAYED, VOIDS, TAKEN, HANDS, PASSED, RUNS = range(6)
LOSERS, WINNERS, EXITS, HAS_HEAVY, DUCKS, OVERTAKES, DISCARDS, SUMS = range(8)

FOR_A_HOLDING, FOR_A_SUIT, FOR_A_SEAT, FOR_THE_TABLE = 18, 9, 11 + SUMS, 10


class OpenHands(NamedTuple):
    suits: Bytes  # (n, 4, features), the costliest first
    table: Bytes  # (n, features)
    taken: NDArray[np.float32]  # (n, 3, players): the points of light, heavy and bonus cards
    may_shoot: NDArray[np.bool_]  # (n, players)


def open_hands(tables: Tables) -> OpenHands:
    """Features have 16 for 1."""
    n, players, seat = len(tables), tables.rules.players, tables.seat
    write_features, write_taken = _writers(tables.rules)
    rows = _WRITE_PUBLIC(tables.view(), np.empty((n, BY_SEAT + RUNS * players), np.int64))
    passed = np.stack([tables.view(each).passed for each in range(players)], 1)
    around: tuple[Ints, Ints] = np.arange(n)[:, None], (seat[:, None] + range(players)) % players
    rows[:, -2 * players :] = np.hstack([tables.hands()[around], passed[around]])

    in_suits = 4 * (players * FOR_A_HOLDING + FOR_A_SUIT)
    size = in_suits + players * FOR_A_SEAT + FOR_THE_TABLE
    features = write_features(rows, np.empty((n, size), np.int8))
    taken = write_taken(rows, np.empty((n, 4 * players), np.float32)).reshape(n, 4, players)
    suits = features[:, :in_suits].reshape(n, 4, -1)
    return OpenHands(suits, features[:, in_suits:], taken[:, :3], taken[:, 3] > 0)


def _write_public(view: Any, row: Any, _: Any) -> None:
    row[PASSING], row[OFFSET], row[BEST] = view.phase == PASS, view.pass_offset, view.winning_card
    row[ON_THE_TABLE], row[BROKEN] = view.trick_cards, view.broken
    row[STAKE], row[TRICKS_DONE] = view.stake, view.tricks_done
    players = view.rules.players
    for place in range(players):
        seat = seat_at(view, place)
        row[BY_SEAT + PLAYED * players + place] = view.trick[seat]
        row[BY_SEAT + VOIDS * players + place] = view.voids[seat]
        row[BY_SEAT + TAKEN * players + place] = view.taken[seat]


def _of(row: Any, run: int, place: Any, c: Any) -> Any:
    return row[BY_SEAT + run * c.players + place]


def _received(row: Any, place: int, c: Any) -> Any:
    giver = place - row[OFFSET]
    return _of(row, PASSED, giver + c.players * (giver < 0), c)


def _may_shoot(row: Any, place: int, c: Any) -> Any:
    taken = 0
    for other in range(c.players):
        taken = taken | _of(row, TAKEN, other, c)
    return ((taken & ~_of(row, TAKEN, place, c) & c.moon_cards) == 0) & (c.moon_cards != 0)


def _points(table: Any, cards: Any, c: Any) -> Any:
    found = 0.0
    for suit in range(4):
        found = found + worth(table, suit, holding(cards, suit))
    return found * c.unit


def _write_taken(row: Any, out: Any, c: Any) -> None:
    for place in range(c.players):
        taken = _of(row, TAKEN, place, c)
        out[place] = _points(c.light, taken, c)
        out[c.players + place] = _points(c.heavy, taken, c)
        out[2 * c.players + place] = _points(c.bonus, taken, c)
        out[3 * c.players + place] = _may_shoot(row, place, c)


def _write_features(row: Any, out: Any, c: Any) -> None:
    like, size = row[BEST], c.players * FOR_A_HOLDING + FOR_A_SUIT
    hands, sums = vector(like, c.players, np.int64), vector(like, c.players * SUMS, np.int64)
    live, keys = 0, vector(like, 4, np.int64)
    for place in range(c.players):
        hands[place] = _of(row, HANDS, place, c) | _received(row, place, c) * row[PASSING]
        live = live | hands[place]
    for suit in range(4):
        led = as_number(row[BEST] // N_RANKS == suit)
        keys[suit] = ((c.suit_rank[suit] * 2 + led) * 16 + count(holding(live, suit))) * 4 + suit
    for suit in range(4):
        block, start = vector(like, size, np.int8), 0
        _describe_suit(row, block, suit, hands, holding(live, suit), sums, c)
        for other in range(4):
            start = start + size * as_number(keys[other] > keys[suit])
        for entry in range(size):
            out[start + entry] = block[entry]
    _describe_table(row, part(out, 4 * size, len(out) - 4 * size), hands, live, sums, c)


def _describe_suit(row: Any, out: Any, suit: int, hands: Any, live: Any, sums: Any, c: Any) -> None:
    led, best = row[BEST] // N_RANKS == suit, 1 << row[BEST] % N_RANKS
    heavy, bonus = live & holding(c.heavy_cards, suit), live & holding(c.bonus_cards, suit)
    key = pick(heavy != 0, heavy & -heavy, bonus & -bonus)
    for place in range(c.players):
        mine, longest = holding(hands[place], suit), 0
        for other in range(c.players):
            longest = np.maximum(longest, count(holding(hands[other], suit)) * (other != place))
        others, to_follow = live & ~mine, led & (_of(row, PLAYED, place, c) < 0)
        winners, exits = count(mine >> highest(others) + 1), below_lowest(others, mine)
        losers = (count(mine) - winners) * (winners < longest)
        ducks, overtakes = to_follow & (mine & (best - 1) != 0), to_follow & (mine >= best)
        describe_holding(out, mine, others, 3)
        flags(out, mine == 0, count(mine) == 1, (_of(row, VOIDS, place, c) >> suit) & 1 == 1)
        flags(out, (mine & key) != 0, ducks, overtakes)
        counts(out, winners * 2, exits * 2, losers, count(mine & -(key << 1)) * 4)
        counts(out, count(mine & holding(_received(row, place, c), suit)) * 2)

        start = place * SUMS
        sums[start + LOSERS] += losers
        sums[start + WINNERS] += winners
        sums[start + EXITS] += exits * 2
        sums[start + HAS_HEAVY] += count(mine & heavy) * 4
        sums[start + DUCKS] += ducks * 4
        sums[start + OVERTAKES] += overtakes * 4
        sums[start + DISCARDS] += (to_follow & (mine == 0)) * 4
    flags(out, worth(c.light, suit, live) > 0, heavy != 0, bonus != 0)
    flags(out, led, (row[BROKEN] == 0) & (suit == HEARTS))
    counts(out, count(live & -best) * led, count(row[ON_THE_TABLE]) * led * 2)
    amount(out, 6.0, count(live))
    amount(out, 8.0, row[TRICKS_DONE])


def _describe_table(row: Any, out: Any, hands: Any, live: Any, sums: Any, c: Any) -> None:
    best, passing, anyone_may, moon_taken = row[BEST], row[PASSING], 0, 0
    for place in range(c.players):
        taken, may_shoot = _of(row, TAKEN, place, c), _may_shoot(row, place, c)
        played, has_taken = _of(row, PLAYED, place, c), (taken & c.moon_cards) != 0
        winning = (played == best) & (best >= 0)
        flags(out, has_taken, may_shoot, may_shoot & has_taken)
        flags(out, winning, winning & (row[STAKE] > 0), played >= 0)
        flags(out, row[OFFSET] == place, (passing != 0) & (hands[place] & live & -live != 0))
        amount(out, c.scale * 1.5, _points(c.total, taken, c))
        counts(out, (3 - count(_of(row, PASSED, place, c))) * passing * 2)
        amount(out, 8.0, count(hands[place]))
        for entry in range(SUMS):
            counts(out, sums[place * SUMS + entry])
        anyone_may, moon_taken = anyone_may | as_number(may_shoot), moon_taken | taken
    trick, led = row[ON_THE_TABLE], suit_cards(best // N_RANKS & 3) * (best >= 0) & live
    flags(out, (moon_taken & c.moon_cards) == 0, anyone_may != 0, passing != 0)
    flags(out, row[TRICKS_DONE] == 0, (live & c.heavy_cards) != 0, row[BROKEN] != 0)
    flags(out, (trick & c.heavy_cards) != 0, (led & c.heavy_cards & (bit(best) - 1)) != 0)
    amount(out, c.scale / 4, _points(c.light, trick, c))
    flags(out, (trick & c.bonus_cards) != 0)


_WRITE_PUBLIC = Function(_write_public, cost=0.1)
_WRITE_FEATURES, _WRITE_TAKEN = Function(_write_features, cost=1), Function(_write_taken, cost=0.1)


@lru_cache(maxsize=16)
def _writers(rules: Rules) -> tuple[Function, Function]:
    constants = worth_tables(rules) | order_constants(rules)
    constants |= {"players": rules.players, "scale": points_unit(rules)}
    constants["moon_cards"] = card_mask(rules.moon_cards or ()) * (rules.moon != "none")
    return _WRITE_FEATURES.using(constants), _WRITE_TAKEN.using(constants)
