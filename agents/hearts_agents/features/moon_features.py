"""More features for the card scorer: how far each suit runs from the top, and any moon in the air.

A network does not learn to count these by itself, and without them it throws certain moons away.
"""

from typing import Any, NamedTuple

import numpy as np

from hearts_agents.features.card_features import highest_led
from hearts_agents.features.counting import holding
from hearts_agents.features.writing import amount, below_lowest, counts, describe_holding, flags
from hearts_env.cards import N_CARDS, N_RANKS, bit, count, highest, lowest
from hearts_env.compiled import PLAY, as_number, vector

TABLE_FEATURES, OPTION_FEATURES = 36, 20
# A suit's run: its top winners, and the cards that are then left as losers in three cases.
# Those are: one seat holds all the others, they lie evenly, and their highest is gone.
TOP, AT_WORST, EVENLY, BUT_ONE = range(4)


class Moon(NamedTuple):
    runs: Any  # entry 4 * case + suit
    holders: Any  # by suit: the other seats that may hold it
    may_shoot: Any
    threat: Any
    shooter_wins: Any


def describe_moon(view: Any, out: Any, runs: Any, holders: Any) -> Moon:
    """Fills `runs` and `holders`, which are zeros, for `describe_moon_option`."""
    for suit in range(4):
        for seat in range(view.rules.players):
            holders[suit] += as_number(
                (((view.voids[seat] >> suit) & 1) == 0) & (seat != view.seat)
            )
        run = run_suit(holding(view.hand, suit), holding(view.unseen, suit), holders[suit])
        for case in range(4):
            runs[4 * case + suit] = run[case]
    for entry in range(16):
        counts(out, runs[entry])
    for suit in range(4):
        counts(out, below_lowest(holding(view.unseen, suit), holding(view.hand, suit)))
    for suit in range(4):
        counts(out, holders[suit])

    others, in_all = view.moon_takers & ~bit(view.seat), vector(view.seat, 4, np.int64)
    for entry in range(16):
        in_all[entry // 4] += runs[entry]
    threat, best = (others != 0) & (count(view.moon_takers) == 1), highest_led(view)
    shooters_card = view.trick[lowest(others)]
    shooter_wins = threat & (shooters_card == best) & (best >= 0)
    describe_hand(out, in_all, others == 0)
    flags(out, threat, threat & (shooters_card < 0), shooter_wins)
    return Moon(runs, holders, others == 0, threat, shooter_wins)


def describe_moon_option(view: Any, out: Any, action: Any, moon: Moon) -> None:
    card, led, runs = action % N_CARDS, view.led_suit, moon.runs
    suit = card // N_RANKS
    this = 1 << (card - suit * N_RANKS)
    left, rivals = holding(view.hand, suit) & ~this, holding(view.unseen, suit)
    after, in_all = run_suit(left, rivals, moon.holders[suit]), vector(card, 4, np.int64)
    for case in range(4):
        before = runs[4 * case] + runs[4 * case + 1] + runs[4 * case + 2] + runs[4 * case + 3]
        in_all[case] = before - runs[4 * case + suit] + after[case]
    played = 0
    for seat in range(view.rules.players):
        played = played + as_number(view.trick[seat] >= 0)
    beats = (led < 0) | ((suit == led) & (card > highest_led(view)))
    takes = beats & ((played == view.rules.players - 1) | (this > rivals)) & (view.phase == PLAY)
    costly = view.rules.card_points[card] > 0

    describe_holding(out, left, rivals, 1)
    counts(out, after[TOP], after[AT_WORST], after[EVENLY], after[BUT_ONE])
    describe_hand(out, in_all, moon.may_shoot & takes)
    flags(out, takes, moon.may_shoot & ~takes & (costly | (view.stake > 0)), moon.threat & beats)
    flags(out, moon.shooter_wins & ~beats & costly)


def run_suit(mine: Any, others: Any, holders: Any) -> tuple[Any, Any, Any, Any]:
    size, out, best = count(mine), count(others), highest(others)
    top, second = count(mine >> best + 1), count(mine >> highest(others ^ bit(best)) + 1)
    at_worst, evenly = (size - top) * (top < out), (size - top) * (top * holders < out)
    return top, at_worst, evenly, (size - second) * (second * holders < out - 1)


def describe_hand(out: Any, in_all: Any, may_shoot: Any) -> None:
    for case in range(4):
        amount(out, 6.0, in_all[case])
    evenly = in_all[EVENLY]
    flags(out, may_shoot)
    flags(out, may_shoot & (in_all[AT_WORST] == 0))
    flags(out, may_shoot & (evenly <= 0), may_shoot & (evenly <= 1), may_shoot & (evenly <= 3))
