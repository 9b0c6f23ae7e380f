"""What each group of seats has shown, and where it stands in the deal and in the match."""

from typing import Any

import numpy as np

from hearts_agents.features.card_features import seat_at
from hearts_agents.features.counting import follows_later
from hearts_agents.features.general.order import N_GROUPS, OWN
from hearts_agents.features.partners import on_one_team
from hearts_agents.features.writing import amount, counts, flags
from hearts_env.cards import N_RANKS, bit, suit_cards
from hearts_env.compiled import anywhere, append, as_number, pick, play_at, vector, zero_like

# Entry `what + group` of `shown` is a mask. A seat that ducks seldom holds a higher card that would
# have ducked too, which are SPARED, and one that overtakes seldom holds any of those UNDER.
PLAYED, LED, THROWN, SPARED, UNDER, VOIDS = range(0, 6 * N_GROUPS, N_GROUPS)
SHOWN_SIZE = 6 * N_GROUPS


def read_history(view: Any, shown: Any, c: Any) -> None:
    for place in range(view.rules.players):
        shown[PLAYED + c.group_of[place]] |= view.played[seat_at(view, place)]
        shown[VOIDS + c.group_of[place]] |= view.voids[seat_at(view, place)]
    index = best = zero_like(view.seat)
    while anywhere(index < view.event_count):
        seat, card, leads = play_at(view, index)
        best, this = pick(leads, card, best), bit(card)
        suit = suit_cards(best // N_RANKS)
        place = seat - view.seat
        group = c.group_of[place + view.rules.players * (place < 0)]
        follows = (this & suit) != 0
        shown[LED + group] |= this * leads
        shown[THROWN + group] |= this & ~suit
        shown[SPARED + group] |= (bit(best) - 2 * this) * (follows & (card < best))
        shown[UNDER + group] |= (suit & (bit(best) - 1)) * (follows & (card > best))
        best, index = pick(follows & (card > best), card, best), index + 1


def describe_groups(view: Any, out: Any, c: Any) -> None:
    """Of several seats in one group, each feature is the largest."""
    groups = vector(view.seat, N_GROUPS * c.seat_size, np.int8)
    for place in range(view.rules.players):
        one, start = vector(view.seat, c.seat_size, np.int8), c.group_of[place] * c.seat_size
        describe_seat(view, one, place, c)
        for entry in range(c.seat_size):
            groups[start + entry] = np.maximum(groups[start + entry], one[entry])
    for entry in range(N_GROUPS * c.seat_size):
        append(out, groups[entry])


def describe_seat(view: Any, out: Any, place: int, c: Any) -> None:
    """No feature is below 0."""
    rules, seat, playing = view.rules, seat_at(view, place), in_a_match(view)
    points, behind = view.points[seat], view.totals[seat] - view.totals[view.seat]
    winning = (view.trick[seat] == view.winning_card) & (view.winning_card >= 0)
    receives, gives = view.pass_offset == place, view.pass_offset == rules.players - place
    flags(out, follows_later(view, seat), winning, receives)
    flags(out, gives, (view.moon_takers & bit(seat)) != 0, view.moon_takers == bit(seat))
    flags(out, view.tricks[seat] == 0, points == 0, view.widow_seat == seat)
    flags(out, is_partner(view, seat) & (place != OWN))
    amount(out, c.unit, np.maximum(points, 0))
    amount(out, c.unit, np.maximum(-points, 0))
    amount(out, 4.0, view.tricks[seat])
    amount(out, 8.0, view.hand_sizes[seat] * rules.stock)
    amount(out, 4.0, (view.bids[seat] + 1) * rules.auction)
    amount(out, 3 * c.unit, np.maximum(behind, 0))
    amount(out, 3 * c.unit, np.maximum(-behind, 0))
    room = rules.target - view.totals[seat] - points
    amount(out, 2 * c.unit, np.maximum(4 * c.unit - room, 0) * (playing & (rules.target > 0)))


def describe_match(view: Any, out: Any, c: Any) -> None:
    """All zeros before a first deal is scored, so that a lone deal looks the same in any match."""
    rules, playing, own = view.rules, in_a_match(view), view.totals[view.seat]
    best, worst, ahead = own + 2**20, own, 0
    for seat in range(rules.players):
        rival, total = ~is_partner(view, seat), view.totals[seat]
        best, worst = pick(rival, np.minimum(best, total), best), np.maximum(worst, total)
        ahead = ahead + as_number(total < own)
    flags(out, playing, playing & (ahead == 0), playing & (own == worst))
    counts(out, ahead * 2)
    amount(out, 3 * c.unit, own - best)
    amount(out, 12 * c.unit, (rules.target - worst) * (playing & (rules.target > 0)))
    left = rules.deals - view.deals_played
    amount(out, 4.0, left * (playing & (rules.deals > 0)))
    flags(out, playing & (left == 1))
    ends, wins = moon_outcome(view, as_number(rules.moon_subtract) + zero_like(own))
    flags(out, playing & ends & wins, playing & ends & ~wins)


def moon_outcome(view: Any, subtracted: Any) -> tuple[Any, Any]:
    """Whether the viewer's moon would end the match, and whether it would then be lowest."""
    rules = view.rules
    best = worst = own = view.totals[view.seat] - rules.moon_value * subtracted
    for seat in range(rules.players):
        total = pick(
            is_partner(view, seat), own, view.totals[seat] + rules.moon_value * (1 - subtracted)
        )
        best, worst = np.minimum(best, total), np.maximum(worst, total)
    ends = ((worst >= rules.target) & (rules.target > 0)) | (view.deals_played + 1 == rules.deals)
    return ends & rules.moon, own == best


def is_partner(view: Any, seat: Any) -> Any:
    """The viewer counts as its own."""
    return on_one_team(view, seat, view.seat) if view.rules.teams else seat == view.seat


def in_a_match(view: Any) -> Any:
    playing = view.deals_played > 0
    for seat in range(view.rules.players):
        playing = playing | (view.totals[seat] != 0)
    return playing
