"""The versions of a chunk's file, and what the older ones lack."""

from typing import Any

import numpy as np

from hearts_arena.tournament.games import Chunk
from hearts_arena.tournament.plan import Plan
from hearts_arena.tournament.schedule import Ints
from hearts_arena.tournament.tally import AGENT_SUMS, UNKNOWN_WINS, Tally, lowest_wins
from hearts_env.game import MAX_DEALS

CHUNK_VERSION = 3

Arrays = dict[str, Any]


def upgraded(saved: Arrays, plan: Plan, chunk: Chunk) -> Arrays:
    """The arrays of a chunk's file, as the newest version has them."""
    if saved["version"] <= 2:
        empty = Tally.empty(*saved["by_agent"].shape[:2])
        saved = saved | {"illegal": empty.illegal, "by_team": empty.by_team}
        saved["by_agent"] = _with_wins(saved["by_agent"], plan)
    if saved["version"] == 1:
        saved = saved | _missing_from_version_1(saved, plan, chunk)
    return saved


def _with_wins(by_agent: Ints, plan: Plan) -> Ints:
    """Versions 1 and 2 counted only the lowest totals, which do not tell who survived a match."""
    lowest = by_agent[..., [AGENT_SUMS.index("lowest")]]
    known = lowest_wins(plan.rules, plan.episode)
    return np.concatenate([by_agent, lowest if known else np.full_like(lowest, UNKNOWN_WINS)], -1)


def _missing_from_version_1(saved: Arrays, plan: Plan, chunk: Chunk) -> Arrays:
    """What its sums tell. They show a match as cut off only if it was so in every seating."""
    sums = dict(zip(AGENT_SUMS, saved["by_agent"].T, strict=True))
    lineup, points = plan.lineups[chunk.lineup], sums["points"].sum(1, keepdims=True)
    always_together = len(lineup.agents) <= lineup.players
    at_the_limit = (sums["deals"] == MAX_DEALS * sums["games"]).all(0).sum()
    return {
        "points_with": points * np.full(len(points), 1 if always_together else np.nan, float),
        "cut_off": at_the_limit * lineup.games_per_deal * (plan.rules.deals != MAX_DEALS),
    }
