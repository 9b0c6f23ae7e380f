"""Putting suits and seats in an order that does not depend on the variant."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import holding, points_by_kind
from hearts_env import Rules
from hearts_env.cards import HEARTS, N_RANKS, card_mask, count, suit_cards
from hearts_env.compiled import as_number

# The viewer, the seat after it, all that lie between, and the seat before it.
OWN, NEXT, BETWEEN, PREVIOUS = GROUPS = range(4)
N_GROUPS = len(GROUPS)


def order_constants(rules: Rules) -> dict[str, Any]:
    _, heavy, bonus = by_kind = points_by_kind(rules)
    kinds = np.abs(by_kind).reshape(3, 4, -1).sum(2).T.tolist()
    between = [BETWEEN] * (rules.players - 3)
    return {
        "suit_rank": np.array([sum(other < kind for other in kinds) for kind in kinds]),
        "group_of": np.array([OWN, NEXT, *between, PREVIOUS][: rules.players]),
        "heavy_cards": card_mask(np.flatnonzero(heavy).tolist()),
        "bonus_cards": card_mask(np.flatnonzero(bonus).tolist()),
        "auction": rules.auction,
    }


def place_of_suit(hand: Any, suit: Any, penalty_suit: Any, c: Any) -> Any:
    """From 0 to 3: the suit of penalties, then that of a heavy card, a bonus, and the longest."""
    own, place = _suit_key(hand, suit, penalty_suit, c), 0
    for other in range(4):
        place = place + as_number(_suit_key(hand, other, penalty_suit, c) > own)
    return place


def in_this_deal(cards: Any, penalty_suit: Any, c: Any) -> Any:
    """A mask from the rules. In an auction, what they say of hearts holds for the named suit."""
    if c.auction:
        named = (holding(cards, HEARTS) << N_RANKS * (penalty_suit & 3)) & suit_cards(
            penalty_suit & 3
        )
        return named * (penalty_suit >= 0)
    return cards


def _suit_key(hand: Any, suit: Any, penalty_suit: Any, c: Any) -> Any:
    mine = holding(hand, suit)
    rank = as_number(suit == penalty_suit) if c.auction else c.suit_rank[suit]
    return (((rank << 4 | count(mine)) << N_RANKS | mine) << 2) | suit
