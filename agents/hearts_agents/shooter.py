"""A player that goes for the moon. It shows up agents that cannot defend."""

import numpy as np
from numpy.typing import NDArray

from hearts_agents.counting import Count
from hearts_agents.heuristic import HeuristicAgent
from hearts_agents.options import Floats, count
from hearts_env.cards import card_mask

# How many likely losers it accepts in a full hand: before the pass, and when play starts.
LOSERS_BEFORE_PASSING = 6.5
LOSERS_IN_PLAY = 5.5


class ShooterAgent(HeuristicAgent):
    """Goes for the moon on strong hands, and plays like `heuristic` once it is out of reach."""

    cost = 8.0

    def rate(self, c: Count) -> Floats:
        view, rules = c.view, c.view.rules
        cautious = super().rate(c)
        if rules.moon == "none":
            return cautious
        moon_cards = card_mask(rules.moon_cards or ())
        is_moon_card = moon_cards >> c.card & 1 == 1
        # A card is likely to lose unless the cards above it in hand can first draw those out.
        above = c.length - c.guards - 1
        loses = (c.higher > above / 2) & (c.lower + c.higher > 2 * above)
        weakness = loses * (1 + is_moon_card) + c.higher / 20

        at_stake = ((view.trick_cards | view.waiting) & moon_cards != 0).take(c.row)
        led = view.led_suit.take(c.row)
        leading = np.where(is_moon_card & loses, -9, -c.higher - is_moon_card / 2 + c.length / 9)
        last = ~c.to_follow.any(1).take(c.row)
        taking = c.beats * (at_stake | is_moon_card | (c.higher == 0) & ~last) * (9 - c.higher)
        shedding = weakness - 9 * is_moon_card
        playing = np.where(led < 0, leading, np.where(taking > 0, 9 + taking, shedding))
        bold = np.where(view.in_phase("play").take(c.row), playing, weakness)
        return np.where(
            self._trying(c, loses * (1 + is_moon_card), at_stake).take(c.row), bold, cautious
        )

    def _trying(self, c: Count, losers: Floats, at_stake: NDArray[np.bool_]) -> NDArray[np.bool_]:
        view, rows = c.view, np.arange(len(c.view))
        takers = view.took_moon_card
        spoiled = takers.sum(1) > takers[rows, view.seat]
        stake_is_lost = (np.bincount(c.row, at_stake, len(view)) > 0) & (
            np.bincount(c.row, c.beats & c.legal, len(view)) == 0
        )
        cards = count(view.hand) / (view.rules.hand_size or 1)
        accepted = np.where(
            view.in_phase("pass"),
            LOSERS_BEFORE_PASSING - count(view.passed),
            LOSERS_IN_PLAY * cards,
        )
        return ~spoiled & ~stake_is_lost & (np.bincount(c.row, losers, len(view)) <= accepted)
