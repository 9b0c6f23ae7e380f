"""Moons that are certain from what a seat knows, however the hidden cards lie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features.counting import beats, follows_later, holding
from hearts_agents.features.partners import takers_outside_team
from hearts_env import View
from hearts_env.cards import N_RANKS, bit, count, highest, suit_cards
from hearts_env.compiled import PLAY, Player, as_number, each, pick

KEEPS_THE_MOON = 1.0


class SureShooter(Player):
    """Makes a moon that is certain. It rates the cards that keep it so, and knows nothing else."""

    @staticmethod
    def rate(view: Any, ratings: Any, c: Any) -> None:
        if view.rules.moon and not view.rules.two_decks:
            for card in each(view.legal_cards * _may_shoot(view)):
                is_sure = _surely_wins(view, card) & _can_collect_the_rest(view, card)
                ratings[card] = KEEPS_THE_MOON * as_number(is_sure)


SURE_SHOOTER = SureShooter()


def sure_moon_actions(view: View) -> NDArray[np.bool_]:
    """(n, actions): the cards after which the seat can take every moon card, whatever happens."""
    return SURE_SHOOTER.ratings(view) == KEEPS_THE_MOON


def _may_shoot(view: Any) -> Any:
    """Whether the moon is open to the seat and not yet made, with no cards still to be drawn."""
    spoiled = (view.moon_takers & ~bit(view.seat)) != 0
    if view.rules.teams:
        spoiled = takers_outside_team(view, view.seat)
    if view.rules.widow:
        spoiled = spoiled | (view.widow_seat != view.seat)
    at_large = (view.hand | view.unseen | view.trick_cards) & view.rules.moon_cards
    return (view.phase == PLAY) & (view.stock_size == 0) & (at_large != 0) & ~spoiled


def _surely_wins(view: Any, card: Any) -> Any:
    suit, threatened = card // N_RANKS, card < 0
    higher_out = (view.unseen & suit_cards(suit)) > bit(card)
    for seat in range(view.rules.players):
        may_follow = (view.voids[seat] & bit(suit)) == 0
        threatened = threatened | (follows_later(view, seat) & may_follow)
    return beats(view, card) & ~(higher_out & threatened)


def _can_collect_the_rest(view: Any, card: Any) -> Any:
    """Whether, on lead after this trick, its winners would draw out all the moon cards."""
    hand, winners, drawn = view.hand & ~bit(card), 0 * card, 0 * card
    for suit in range(4):
        mine, out = holding(hand, suit), holding(view.unseen, suit)
        # At worst one seat holds all that is out, and gives up its lowest card to each lead.
        rounds = count(out) - as_number((view.led_suit < 0) & (card // N_RANKS == suit))
        tops = pick(out == 0, mine, mine & -bit(highest(out)))
        exhausts = count(tops) >= rounds
        winners = winners | pick(exhausts, mine, tops) << suit * N_RANKS
        drawn = drawn | pick(exhausts, out, 0) << suit * N_RANKS
    # With a loser in hand, the rules may forbid it to lead the winners that it needs.
    leads_freely = view.broken | (view.rules.must_break_hearts == 0)
    missed = (hand | view.unseen) & view.rules.moon_cards & ~(winners | drawn)
    return (winners == hand) | (leads_freely & (missed == 0))
