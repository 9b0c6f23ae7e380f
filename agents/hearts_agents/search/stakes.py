"""What a deal is worth in a match: mostly its change in the chance of winning."""

from hearts_agents.features.inputs import points_unit
from hearts_agents.options import Floats, Ints
from hearts_agents.search.chances import Totals, lowest_chances, surviving_chances
from hearts_env import Rules
from hearts_env.tables import check_partners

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
