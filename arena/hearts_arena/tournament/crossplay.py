"""The figures of cross-play. All teams get the same cards, so they are compared deal by deal."""

from typing import Any

import numpy as np

from hearts_arena.tournament import statistics
from hearts_arena.tournament.plan import Plan
from hearts_arena.tournament.statistics import Floats
from hearts_arena.tournament.tally import Tally, pairs_of


def crossplay(plan: Plan, tally: Tally) -> dict[str, Any]:
    *names, against = (each.name for each in plan.entrants)
    by_deal = np.empty((len(names), len(names), tally.deals))
    for lineup, sums in zip(plan.lineups, tally.by_team.swapaxes(0, 1), strict=True):
        a, b = (plan.numbers.index(lineup.agents[place]) for place in (0, -2))
        by_deal[a, b] = by_deal[b, a] = sums[:, 1] / sums[:, 0]

    alone = np.einsum("aad->ad", by_deal)
    with_others = (by_deal.sum(1) - alone) / (len(names) - 1)
    teams = sorted([*pairs_of(len(names)), *((a, a) for a in range(len(names)))])
    return {
        "against": against,
        "teams": [{"a": names[a], "b": names[b]} | _margin(by_deal[a, b]) for a, b in teams],
        "agents": [
            {"name": name} | _gap(own, others)
            for name, own, others in zip(names, alone, with_others, strict=True)
        ],
    } | _gap(alone.mean(0), with_others.mean(0))


def _gap(self_play: Floats, cross_play: Floats) -> dict[str, Any]:
    by_deal = {"self_play": self_play, "cross_play": cross_play, "gap": self_play - cross_play}
    return {key: _margin(each) for key, each in by_deal.items()}


def _margin(by_deal: Floats) -> dict[str, Any]:
    estimate = statistics.mean(by_deal)
    return {"margin": estimate.value, "ci95": estimate.interval}
