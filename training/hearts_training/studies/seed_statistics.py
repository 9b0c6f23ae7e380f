"""Intervals for margins that vary with both the training seed and the deal.

A group's margins are a table, (seeds, deals): a mean, plus an effect of the seed, plus an effect
of the deal, plus noise. The spread of the seeds' means holds the first and the noise, but not the
luck of the deals that all of them share. That is estimated apart, and added.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_arena.tournament.statistics import LEVEL

__all__ = ["difference", "mean"]

Numbers = NDArray[np.float64]


class Estimate(NamedTuple):
    """One seed or one deal says nothing of the spread, so it gives no interval and no `p`."""

    value: float
    interval: list[float] | None = None
    p: float | None = None
    """Two-sided, against a true value of 0."""


def mean(margins: Numbers) -> Estimate:
    return _sum([margins])


def difference(first: Numbers, second: Numbers) -> Estimate:
    """Of two groups that played the same deals. Their seeds count as independent."""
    return _sum([first, -second])


def _sum(groups: list[Numbers]) -> Estimate:
    """Student's t, with Satterthwaite's degrees of freedom."""
    from scipy.special import stdtr, stdtrit

    by_deal = np.sum([each.mean(0) for each in groups], axis=0)
    value, deals = float(by_deal.mean()), len(by_deal)
    if min(deals, *map(len, groups)) < 2:
        return Estimate(value)
    noise = sum(_noise_variance(each) / len(each) for each in groups)
    from_deals = max(by_deal.var(ddof=1) - noise, 0) / deals
    from_seeds = [each.mean(1).var(ddof=1) / len(each) for each in groups]
    parts = np.array([from_deals, *from_seeds])
    freedoms = np.array([deals, *map(len, groups)]) - 1
    error = np.sqrt(parts.sum())
    if error < 1e-9:
        return Estimate(value, [value, value], float(abs(value) < 1e-9))
    freedom = parts.sum() ** 2 / (parts**2 / freedoms).sum()
    half = float(stdtrit(freedom, (1 + LEVEL) / 2) * error)
    p = float(2 * stdtr(freedom, -abs(value) / error))
    return Estimate(value, [value - half, value + half], p)


def _noise_variance(margins: Numbers) -> float:
    seeds, deals = margins.shape
    rest = margins - margins.mean(0) - margins.mean(1, keepdims=True) + margins.mean()
    return float(np.square(rest).sum()) / ((seeds - 1) * (deals - 1))


def half_widths(values: Numbers) -> Numbers:
    """Of the interval of each column's mean, where the rows are independent seeds."""
    from scipy import stats

    return stats.t.ppf((1 + LEVEL) / 2, len(values) - 1) * stats.sem(values)
