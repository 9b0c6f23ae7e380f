"""Learning to win matches from lone deals, which start from the totals of a match in progress.

A whole match gives one noisy reward for hundreds of decisions. A deal that is paid the change in
the chance of winning teaches the same thing, with far less noise.
"""

from dataclasses import replace

import numpy as np

from hearts_agents.neural import match_rewards
from hearts_env import Tables, Trajectories, View

MOST_EARLIER_DEALS = 12


def shares_in_progress(share: float, rule_sets: int, rng: np.random.Generator) -> list[float]:
    """For each rule set of an update. A few take the whole share, as each needs its own chances."""
    return (share * rule_sets - rng.permutation(rule_sets)).clip(0, 1).tolist()


def in_progress(matches: Tables, share: float, rng: np.random.Generator) -> Tables:
    """Lone deals, of which about `share` follow some that were played at random."""
    earlier = rng.integers(1, MOST_EARLIER_DEALS + 1, len(matches)) * (
        rng.random(len(matches)) < share
    )
    for deal in range(earlier.max()):
        matches.play_out(where=earlier > deal)
        matches.reset(where=matches.done)
    return matches.copy(episode="deal")


def paid_for_winning(played: Trajectories, before: View, after: View) -> Trajectories:
    """Deals that began without totals keep their rewards."""
    in_match, place = before.deals_played[played.table] > 0, (played.table, played.seat)
    if not in_match.any():
        return played
    earned = np.zeros(before.totals.shape, np.float32)
    np.add.at(earned, place, played.rewards)
    paid = match_rewards(before.rules, earned, before.totals, after.totals, before.deals_played)
    change = (paid - earned)[place] * (played.last & in_match)
    return replace(played, rewards=played.rewards + change.astype(np.float32))
