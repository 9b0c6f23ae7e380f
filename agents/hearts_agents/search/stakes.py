"""What a deal is worth in a match: mostly its change in the chance of winning."""

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features.inputs import points_unit
from hearts_agents.options import Floats, Ints
from hearts_agents.search.chances import Totals, lowest_chances, surviving_chances
from hearts_env import Rules, View
from hearts_env.cards import unpack
from hearts_env.tables import check_partners, match_winners

# Early in a match, `points_unit` is worth about this much of the chance.
CHANCE_UNIT = 0.1
# Points still count a little, so that a seat whose match is decided goes on playing sensibly.
SHARE_OF_POINTS = 0.15


def match_rewards(
    rules: Rules, rewards: Floats, before: Ints, after: Totals, deals_played: Ints
) -> Floats:
    """A deal's `rewards` when it takes the totals from `before` to `after`, still in points.

    `rules.winner` says what winning is. All the arrays are (..., players), except `deals_played`,
    which is (...) and leaves this deal out.
    """
    check_partners(rules, before)
    chances = lowest_chances if rules.winner == "lowest" else surviving_chances
    gain = chances(rules, after, deals_played + 1) - chances(rules, before, deals_played)
    for_winning = gain * points_unit(rules) / CHANCE_UNIT
    return SHARE_OF_POINTS * rewards + (1 - SHARE_OF_POINTS) * for_winning


def match_is_lost(rules: Rules, totals: Ints, deals_played: Ints) -> NDArray[np.bool_]:
    """Like `totals`, (..., players): whether the match has ended without that seat as a winner."""
    ended = (totals.max(-1) >= (rules.target or np.inf)) | (deals_played >= (rules.deals or np.inf))
    return ended[..., None] & ~match_winners(rules, totals)


def match_may_end(view: View) -> NDArray[np.bool_]:
    """(n,): whether this deal could be the last, given the points that are still to be taken."""
    rules = view.rules
    if not view.whole_match:
        return np.zeros(len(view), bool)
    penalties = np.array(rules.points).clip(0)
    taken = unpack(view.taken) @ penalties
    # A seat can get every point that no other has taken, or be charged for a moon.
    most = penalties[list(rules.deck)].sum() - (taken.sum(1)[:, None] - taken) * (not rules.teams)
    moon_is_open = view.took_moon_card.sum(1, keepdims=True) <= len(rules.sides[0])
    most = np.maximum(most + view.bids.clip(0), (rules.moon_value or 0) * moon_is_open)
    reaches = (view.totals + most).max(1) >= (rules.target or np.inf)
    return reaches | (view.deals_played + 1 >= (rules.deals or np.inf))
