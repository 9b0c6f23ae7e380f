"""A player that goes for the moon. It shows up agents that cannot defend."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import beats, follows_later, standing
from hearts_agents.features.partners import takers_outside_team
from hearts_agents.scripted.heuristic import HeuristicAgent, moon_at_stake, rate_like_a_club_player
from hearts_env.cards import N_CARDS, bit, count
from hearts_env.compiled import PASS, PLAY, as_number, each, pick, total, vector

# How many likely losers it accepts in a full hand: before the pass, and when play starts.
LOSERS_BEFORE_PASSING = 6.5
LOSERS_IN_PLAY = 5.5


class ShooterAgent(HeuristicAgent):
    """Goes for the moon on strong hands, and plays like `heuristic` once it is out of reach."""

    cost = 8.0

    @staticmethod
    def rate(view: Any, ratings: Any, c: Any) -> None:
        rate_like_a_club_player(view, ratings, c)
        if view.rules.moon:
            rate_boldly(view, ratings, LOSERS_BEFORE_PASSING, LOSERS_IN_PLAY)


def rate_boldly(view: Any, ratings: Any, before_passing: float, at_the_start: float) -> None:
    """Rate for the moon wherever the hand has no more likely losers than these numbers allow."""
    bold = vector(view.seat, N_CARDS, np.float64)
    losers, beating = vector(view.seat, N_CARDS, np.int64), vector(view.seat, N_CARDS, np.int64)
    followed = view.seat < 0
    for seat in range(view.rules.players):
        followed = followed | follows_later(view, seat)

    for card in each(view.hand):
        s, is_moon_card = (
            standing(view, card, view.penalty_suit),
            (view.rules.moon_cards & bit(card)) != 0,
        )
        # A card is likely to lose unless the cards above it in hand can first draw those out.
        above = s.length - s.guards - 1
        loses = (2 * s.higher > above) & (s.lower + s.higher > 2 * above)
        losers[card], beating[card] = loses * (1 + is_moon_card), as_number(beats(view, card))
        weakness = losers[card] + s.higher / 20
        leading = pick(is_moon_card & loses, -9, -s.higher - is_moon_card / 2 + s.length / 9)
        wanted = moon_at_stake(view) | is_moon_card | ((s.higher == 0) & followed)
        taking = beating[card] * wanted * (9 - s.higher)
        following = pick(taking > 0, 9 + taking, weakness - 9 * is_moon_card)
        bold[card] = pick(view.phase == PLAY, pick(view.led_suit < 0, leading, following), weakness)

    spoiled = (view.moon_takers & ~bit(view.seat)) != 0
    if view.rules.teams:
        spoiled = takers_outside_team(view, view.seat)
    stake_is_lost = moon_at_stake(view) & (total(beating, view.legal_cards) == 0)
    in_play = at_the_start * (count(view.hand) / view.rules.hand_size)
    accepted = pick(view.phase == PASS, before_passing - count(view.passed), in_play)
    trying = ~spoiled & ~stake_is_lost & (total(losers, view.hand) <= accepted)
    for card in each(view.legal_cards * trying):
        ratings[card] = bold[card]
