"""The two fixed floors. Published margins rest on them, so their play never changes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.options import Ints
from hearts_env import Agent, View
from hearts_env.cards import HEARTS, N_CARDS, N_RANKS, highest, suit_cards
from hearts_env.compiled import PLAY, Player, as_number, each, pick


class RandomAgent(Agent):
    """Chooses uniformly among the legal actions."""

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        return view.random_actions(rng)

    def chances(self, view: View) -> NDArray[np.float64]:
        mask = view.action_mask()
        return mask / mask.sum(1, keepdims=True).clip(1)


class DuckAgent(Player):
    """Passes high, leads low, loses each trick if it can, and throws points when void.

    Following suit, it plays its highest card below the best so far, or else its lowest. It never
    bids, names hearts, discards as it passes, and adds a moon. Ties go to the lowest action.
    """

    @staticmethod
    def rate(view: Any, ratings: Any, constants: Any) -> None:
        rules, led = view.rules, view.led_suit
        best = highest(view.trick_cards & suit_cards(led & 3))
        for card in each(view.legal_cards):
            suit, rank = card // N_RANKS, card % N_RANKS
            points = (
                as_number(suit == view.penalty_suit) if rules.auction else rules.card_points[card]
            )
            follows = pick(card < best, rank, -1 - rank)
            plays = pick(led < 0, -rank, pick(suit == led, follows, points * N_RANKS + rank))
            ratings[card] = pick(view.phase == PLAY, plays, rank)
        if rules.auction:
            ratings[N_CARDS + rules.max_bid + 1 + HEARTS] = 0
