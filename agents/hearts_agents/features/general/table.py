"""The summary of the table: its suits, the trick, the seats, the rules and any moon in the air."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import costs_like, follows_later, holding, worth
from hearts_agents.features.general import seats
from hearts_agents.features.general.odds import describe_suit_odds, read_odds
from hearts_agents.features.general.order import N_GROUPS, NEXT, in_this_deal, place_of_suit
from hearts_agents.features.moon_features import Moon, describe_hand, run_suit
from hearts_agents.features.writing import (
    amount,
    below_lowest,
    counts,
    describe_holding,
    flags,
    one_hot,
)
from hearts_env.cards import bit, count, lowest, suit_cards
from hearts_env.compiled import (
    BID,
    DISCARD,
    MOON,
    NAME,
    PASS,
    PLAY,
    append,
    as_number,
    part,
    pick,
    vector,
)

# `notes` has four numbers for each suit's run, and then these parts.
HOLDERS, ODDS = 16, 20


def write_table(view: Any, out: Any, suits: Any, notes: Any, c: Any) -> tuple[Moon, Any]:
    """The other vectors are zeros, and are filled for `write_option`."""
    shown, in_order = vector(view.seat, seats.SHOWN_SIZE, np.int64), vector(view.seat, 4, np.int64)
    runs, holders = part(notes, 0, HOLDERS), part(notes, HOLDERS, ODDS - HOLDERS)
    odds = part(notes, ODDS, len(notes) - ODDS)
    seats.read_history(view, shown, c)
    read_odds(view, odds)
    for suit in range(4):
        block = part(suits, suit * c.suit_size, c.suit_size)
        describe_suit(view, block, suit, shown, runs, holders, c)
        describe_suit_odds(view, block, suit, key_card(view, suit, c), odds, c)
        in_order[place_of_suit(view.hand, suit, view.penalty_suit, c)] = suit
    for place in range(4):
        start = in_order[place] * c.suit_size
        for entry in range(c.suit_size):
            append(out, suits[start + entry])
    _describe_trick(view, out, c)
    seats.describe_groups(view, out, c)
    seats.describe_match(view, out, c)
    _describe_rules(view, out, c)
    return _describe_moon(view, out, runs, holders), odds


def key_card(view: Any, suit: Any, c: Any) -> Any:
    """The bit of a suit's lowest heavy card that is still to be played, or else of its bonus."""
    live = holding(view.hand | view.unseen, suit)
    heavy = live & holding(in_this_deal(c.heavy_cards, view.penalty_suit, c), suit)
    keys = pick(heavy != 0, heavy, live & holding(c.bonus_cards, suit))
    return keys & -keys


def describe_suit(
    view: Any, out: Any, suit: int, shown: Any, runs: Any, holders: Any, c: Any
) -> None:
    rules, mine, unseen = view.rules, holding(view.hand, suit), holding(view.unseen, suit)
    void_followers = may_hold = 0
    for seat in range(rules.players):
        void = (view.voids[seat] >> suit) & 1
        void_followers = void_followers + void * follows_later(view, seat)
        may_hold = may_hold + (1 - void) * (seat != view.seat)
    holders[suit], run = may_hold, run_suit(mine, unseen, may_hold)
    for case in range(4):
        runs[4 * case + suit] = run[case]
        counts(out, run[case])

    given_away, received = holding(view.passed & ~view.gone, suit), holding(view.received, suit)
    both_out = unseen & ~holding(view.hand | view.gone, suit) if rules.two_decks else mine & 0
    describe_holding(out, mine, unseen, 3)
    flags(out, mine == 0, count(mine) == 1, unseen == 0)
    flags(
        out,
        view.led_suit == suit,
        (view.penalty_suit == suit) & ~view.broken & rules.must_break_hearts,
    )
    counts(out, count(unseen), void_followers * 2, count(given_away) * 2, count(received) * 2)
    counts(
        out,
        may_hold,
        below_lowest(unseen, mine),
        count(both_out),
        count(holding(view.hand_twice, suit)) * 2,
    )

    like, key = costs_like(view, suit, view.penalty_suit), key_card(view, suit, c)
    for held in (mine, unseen):
        amount(out, c.ordinary_cards / 2, worth(c.light, like, held))
        amount(out, c.ordinary_cards, worth(c.heavy, like, held))
        amount(out, c.ordinary_cards, -worth(c.bonus, like, held))
        counts(out, count(held & -(key << 1)) * 2, count(held & (key - 1)) * (key != 0))
    flags(out, (given_away & key) != 0)
    flags(out, ((mine | unseen) & holding(rules.moon_cards, suit)) != 0)

    for group in range(NEXT, N_GROUPS):
        played = holding(shown[seats.PLAYED + group], suit)
        flags(out, ((shown[seats.VOIDS + group] >> suit) & 1) == 1)
        counts(out, count(played), below_lowest(played, unseen))
        for manner in (seats.LED, seats.THROWN):
            counts(out, count(holding(shown[manner + group], suit)) * 2)
        for manner in (seats.SPARED, seats.UNDER):
            counts(out, count(holding(shown[manner + group], suit) & unseen))


def _describe_trick(view: Any, out: Any, c: Any) -> None:
    phase, best, followers = view.phase, view.winning_card, 0
    for seat in range(view.rules.players):
        followers = followers + as_number(follows_later(view, seat))
    one_hot(out, pick(phase == PASS, count(view.passed), -1), 3)
    flags(out, phase == BID, phase == NAME, phase == DISCARD)
    flags(out, phase == MOON, (phase == PLAY) & (view.led_suit < 0), view.tricks_done == 0)
    rivals = (view.unseen & suit_cards(view.led_suit & 3)) * (best >= 0)
    above, below = count(rivals & -bit(best)), count(rivals & (bit(best) - 1))
    counts(out, above, below, followers)
    flags(out, (best >= 0) & (above == 0), (best >= 0) & (below == 0), followers == 0)
    flags(out, (view.pile & view.rules.moon_cards) != 0, view.waiting != 0, view.stake == 0)
    amount(out, c.unit, view.stake)
    amount(out, 8.0, count(view.hand))
    amount(out, 24.0, count(view.unseen))
    amount(out, 8.0, view.stock_size * view.rules.stock)
    amount(out, 3 * c.unit, view.pot)
    amount(out, 4.0, view.high_bid)


def _describe_rules(view: Any, out: Any, c: Any) -> None:
    for entry in range(len(c.rule_features)):
        append(out, c.rule_features[entry])


def _describe_moon(view: Any, out: Any, runs: Any, holders: Any) -> Moon:
    rivals, in_all = view.seat & 0, vector(view.seat, 4, np.int64)
    for seat in range(view.rules.players):
        rivals = rivals | view.moon_takers & bit(seat) * ~seats.is_partner(view, seat)
    for entry in range(16):
        in_all[entry // 4] += runs[entry]
    together = count(rivals) == 1 if view.rules.teams != 2 else rivals != 0
    may_shoot, threat = (rivals == 0) & view.rules.moon, together & (rivals == view.moon_takers)
    shooters_card = view.trick[lowest(rivals)]
    shooter_wins = threat & (shooters_card == view.winning_card) & (shooters_card >= 0)
    describe_hand(out, in_all, may_shoot)
    flags(out, threat, threat & (shooters_card < 0), shooter_wins)
    flags(out, view.moon_takers == 0, may_shoot & (view.moon_takers != 0))
    return Moon(runs, holders, may_shoot, threat, shooter_wins)
