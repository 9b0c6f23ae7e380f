"""Card counting, in the compiled dialect: where a card stands among those that are still out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env import Rules
from hearts_env.cards import CLUBS, HEARTS, N_RANKS, ONE_SUIT, bit, count
from hearts_env.compiled import pick

# A card is heavy, like the queen of spades, when it is worth this many ordinary penalty cards.
HEAVY = 4
# A holding's points are looked up in two halves, so that the tables stay in the nearest cache.
HALF = 7
HALVES = 1 << HALF


class Standing(NamedTuple):
    """One card in hand. Holdings are the 13 bits of its suit."""

    card: Any
    suit: Any
    costs_like: Any  # the suit whose points it has
    bit: Any
    mine: Any
    unseen: Any
    unseen_below: Any
    unseen_above: Any
    lower: Any  # how many are unseen below
    higher: Any
    guards: Any  # how many are in hand below
    length: Any


def standing(view: Any, card: Any, penalty_suit: Any) -> Standing:
    suit = card // N_RANKS
    this = 1 << (card - suit * N_RANKS)
    mine, unseen = holding(view.hand, suit), holding(view.unseen, suit)
    below, above = unseen & (this - 1), unseen & -(this << 1)
    return Standing(
        card, suit, costs_like(view, suit, penalty_suit), this, mine, unseen, below, above,
        count(below), count(above), count(mine & (this - 1)), count(mine),
    )  # fmt: skip


def holding(cards: Any, suit: Any) -> Any:
    return (cards >> suit * N_RANKS) & ONE_SUIT


def costs_like(view: Any, suit: Any, penalty_suit: Any) -> Any:
    """In an auction the named suit costs what hearts do, and the others nothing."""
    return pick(suit == penalty_suit, HEARTS, CLUBS) if view.rules.auction else suit


def worth(table: Any, suit: Any, held: Any) -> Any:
    """What a holding adds up to, in one of the `worth_tables`."""
    start = 2 * HALVES * suit
    return table[start + (held & (HALVES - 1))] + table[start + HALVES + (held >> HALF)]


def worth_unseen(view: Any, table: Any, penalty_suit: Any) -> Any:
    found = 0.0
    for suit in range(4):
        found = found + worth(
            table, costs_like(view, suit, penalty_suit), holding(view.unseen, suit)
        )
    return found


def beats(view: Any, card: Any) -> Any:
    """Whether the card would be winning the trick once it is played."""
    higher = (card // N_RANKS == view.led_suit) & (card > view.winning_card)
    return ((view.led_suit < 0) | higher) & ((view.cancelling & bit(card)) == 0)


def follows_later(view: Any, seat: Any) -> Any:
    """Whether a seat plays to this trick after the viewer."""
    return (view.trick[seat] < 0) & (view.hand_sizes[seat] > 0) & (seat != view.seat)


def worth_tables(rules: Rules) -> dict[str, Any]:
    """The points of each half of each holding, in units of an ordinary penalty card."""
    by_kind, unit = points_by_kind(rules), _ordinary_points(rules)
    halves = np.concatenate([np.arange(HALVES), np.arange(HALVES) << HALF])
    has_rank = halves >> np.arange(N_RANKS)[:, None] & 1
    kinds = zip(("light", "heavy", "bonus", "total"), (*by_kind, by_kind.sum(0)), strict=True)
    return {name: points.reshape(4, -1) @ has_rank / unit for name, points in kinds} | {
        "unit": unit
    }


def points_by_kind(rules: Rules) -> NDArray[np.int64]:
    """(3, cards): the points of the light penalty cards, of the heavy ones, and of the bonuses."""
    points = np.array(rules.points)
    heavy = points >= HEAVY * _ordinary_points(rules)
    by_kind: NDArray[np.int64] = points * np.stack([(points > 0) & ~heavy, heavy, points < 0])
    return by_kind


def _ordinary_points(rules: Rules) -> float:
    return float(np.median([each for each in rules.points if each > 0] or [1]))
