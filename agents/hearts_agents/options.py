"""The legal actions of a batch as one flat list, so that agents rate only what they can play."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env import Rules, View
from hearts_env.cards import ALL_CARDS, CARD_NAMES, N_CARDS, QUEEN_OF_SPADES, RANK_OF, unpack

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]


class Options(NamedTuple):
    """Option `i` is `action[i]` in row `row[i]`. Rows ascend, and so do the actions in a row."""

    row: Ints
    action: Ints

    @classmethod
    def of(cls, mask: NDArray[np.bool_]) -> "Options":
        flat = np.flatnonzero(mask)
        row = flat // mask.shape[1]
        return cls(row, flat - row * mask.shape[1])

    def best(self, scores: NDArray[Any]) -> Ints:
        """The action with the highest score in each row that has any. Ties go to the lowest."""
        starts = np.flatnonzero(np.diff(self.row, prepend=-1))
        sizes = np.diff(starts, append=len(self.row))
        tops = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(sizes))
        return self.action[tops[np.diff(self.row[tops], prepend=-1) != 0]]


def distinct_actions(view: View) -> NDArray[np.bool_]:
    """The action mask, keeping only the lowest of any cards that are as good as each other.

    Such cards have the same suit and worth, and no card that is still in play lies between them.
    """
    mask = view.action_mask()
    if not view.rules.two_decks:
        alike = _like_the_card_below(view.rules)
        dead = alike & ~(view.hand | view.unseen | view.trick_cards)
        # Adding carries each legal card up through the dead ones, to the next live card.
        next_up = ((view.legal_cards << 1) & alike) + dead
        mask[:, :N_CARDS] = unpack(view.legal_cards & ~(next_up & alike))
    return mask


def count(masks: Any) -> NDArray[np.int8]:
    """How many cards each mask holds."""
    return np.bitwise_count(masks).view(np.int8)


def from_viewer(view: View, by_seat: NDArray[Any]) -> NDArray[Any]:
    """An array that is by seat, with the viewer first and the others in order of play."""
    players = view.rules.players
    around = (np.arange(players)[:, None] + np.arange(players)) % players
    index = around.take(view.seat, 0) + players * np.arange(len(view))[:, None]
    return by_seat.reshape(-1, *by_seat.shape[2:]).take(index, 0)


@lru_cache(maxsize=64)
def _like_the_card_below(rules: Rules) -> int:
    def kind(card: int) -> tuple[int, bool, bool]:
        opens = rules.first_lead != "eldest" and card == rules.deck[0]
        in_moon = CARD_NAMES[card] in (rules.moon_cards or ())
        return rules.points[card], in_moon, opens or card == QUEEN_OF_SPADES

    alike = [card for card in range(N_CARDS) if RANK_OF[card] and kind(card) == kind(card - 1)]
    return sum(1 << card for card in alike) & ALL_CARDS
