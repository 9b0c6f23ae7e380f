"""For critics: the hidden hands, with suits and seats in the same order as the policy has them."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features.counting import holding
from hearts_agents.features.general.order import (
    N_GROUPS,
    NEXT,
    in_this_deal,
    order_constants,
    place_of_suit,
)
from hearts_agents.features.writing import counts, describe_holding, flags
from hearts_agents.options import Ints
from hearts_env import Rules, Tables
from hearts_env.cards import HEARTS, count
from hearts_env.compiled import Function, part, vector

FOR_A_HOLDING = 10
FOR_A_SUIT = (N_GROUPS - 1) * FOR_A_HOLDING


def _write_hands(row: Any, out: Any, c: Any) -> None:
    """`row` is the penalty suit, and then the hands in order from the viewer."""
    penalty_suit, hand = row[0], row[1]
    groups, held = vector(hand, N_GROUPS, np.int64), hand
    for place in range(len(row) - 1):
        groups[c.group_of[place]] |= row[1 + place]
        held = held | row[1 + place]
    keys = in_this_deal(c.heavy_cards, penalty_suit, c) | c.bonus_cards
    for suit in range(4):
        block = vector(hand, FOR_A_SUIT, np.int8)
        key = holding(keys & held, suit)
        for group in range(NEXT, N_GROUPS):
            theirs, written = (
                holding(groups[group], suit),
                part(block, (group - NEXT) * FOR_A_HOLDING, FOR_A_HOLDING),
            )
            describe_holding(written, theirs, holding(held, suit) & ~theirs, 2)
            flags(written, theirs == 0, count(theirs) == 1, (theirs & key) != 0)
            lowest_key = key & -key
            counts(
                written,
                count(theirs & -(lowest_key << 1)) * 2,
                count(theirs & (lowest_key - 1)) * (key != 0),
            )
        start = FOR_A_SUIT * place_of_suit(hand, suit, penalty_suit, c)
        for entry in range(FOR_A_SUIT):
            out[start + entry] = block[entry]


_WRITE_HANDS = Function(_write_hands, cost=0.4)


@lru_cache(maxsize=64)
def _writer(rules: Rules) -> Function:
    return _WRITE_HANDS.using(order_constants(rules))


def hidden_hands(tables: Tables, seat: Ints) -> NDArray[np.int8]:
    rules, n = tables.rules, len(tables)
    places = (seat[:, None] + np.arange(rules.players)) % rules.players
    penalty_suit = tables.view().penalty_suit if rules.auction else np.full(n, HEARTS)
    rows = np.column_stack([penalty_suit, tables.hands()[np.arange(n)[:, None], places]])
    return _writer(rules)(rows, np.empty((n, 4 * FOR_A_SUIT), np.int8))
