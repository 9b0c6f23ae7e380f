"""Intervals, corrections and ratings. The unit is the deal, whose seatings are related."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_arena.tournament.schedule import Ints
from hearts_arena.tournament.tally import UNITS, WHOLE, pairs_of

__all__ = ["LEVEL", "holm"]

LEVEL = 0.95
ELO_PER_LOGIT = 400 / np.log(10)
_BLOCK = 2**16
# Fewer deals than this all agree by luck more often than once in 20.
_FEWEST_DEALS_FOR_ZERO_WIDTH = 6

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """`error` is the standard error. What the data cannot give is None."""

    value: float | None
    error: float | None = None
    deals: int = 0

    @property
    def half_width(self) -> float | None:
        from scipy.special import stdtrit

        if self.error is None:
            return None
        return float(stdtrit(self.deals - 1, (1 + LEVEL) / 2)) * self.error

    @property
    def interval(self) -> list[float] | None:
        """Student's 95% interval."""
        half = self.half_width
        return (
            None if self.value is None or half is None else [self.value - half, self.value + half]
        )

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a true value of 0."""
        from scipy.special import stdtr

        if self.value is None or self.error is None:
            return None
        if self.error == 0:
            return float(self.value == 0)
        return float(2 * stdtr(self.deals - 1, -abs(self.value) / self.error))


def ratio(sums: Ints, counts: Ints, unit: int = 1) -> Estimate:
    """`sums / counts` over all deals. With equal counts it is the plain mean and its error."""
    deals = int(np.count_nonzero(counts))
    if not deals:
        return Estimate(None)
    total = int(counts.sum())
    value = _exact_sum(sums) / total
    scatter = float(np.square(sums - value * counts).sum())
    if deals == 1 or (value and deals < _FEWEST_DEALS_FOR_ZERO_WIDTH and scatter < 1e-6):
        return Estimate(value / unit, None, deals)
    return Estimate(value / unit, (scatter * deals / (deals - 1)) ** 0.5 / total / unit, deals)


def mean(values: Floats) -> Estimate:
    """Of one value for each deal, match or seed."""
    error = float(values.std(ddof=1)) / len(values) ** 0.5 if len(values) > 1 else None
    return Estimate(float(values.mean()), error, len(values))


def rate_interval(hits: Floats, trials: Ints, one_deal: float) -> list[float] | None:
    """For the rate `hits / trials`, of which each deal or match has a share from 0 to 1.

    Each end allows for one more deal, of `one_deal` trials, that goes wholly its way. It is a
    quantile of the beta distribution with the mean and the variance that then result. This is
    close to Clopper and Pearson's interval for rare events, and to Student's for common ones.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    deals, tail = int(np.count_nonzero(trials)), (1 - LEVEL) / 2
    if deals < 2:
        return None
    rate, total = hits.sum() / trials.sum(), trials.sum() + one_deal
    widening = (stdtrit(deals - 1, tail) / ndtri(tail)) ** 2
    ends = []
    for extreme, quantile in ((0.0, tail), (1.0, 1 - tail)):
        mean = (hits.sum() + extreme * one_deal) / total
        scatter = np.square(hits - mean * trials).sum() + ((extreme - mean) * one_deal) ** 2
        if rate == extreme:
            ends.append(extreme)
        else:
            size = max(mean * (1 - mean) * total**2 / scatter / widening, deals)
            ends.append(float(betaincinv(mean * size, (1 - mean) * size, quantile)))
    return ends


def holm(p_values: list[float | None]) -> list[float | None]:
    """Holm's adjusted p-values, which bound the chance of any false claim among the tests."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, index) in enumerate(tested):
        adjusted[index] = highest = max(highest, min(p * (len(tested) - rank), 1.0))
    return adjusted


def ratings(by_pair: Ints, agents: int) -> list[Estimate]:
    """Bradley-Terry ratings on the Elo scale, with a mean of 0.

    Two agents' seats duel in each game: the lower score wins, and a tie is half a win each. The
    errors are sandwich estimates over deals. One tied game for each pair that met keeps an
    unbeaten agent's rating finite.
    """
    from scipy.optimize import root
    from scipy.special import expit

    sides = np.zeros((by_pair.shape[1], agents))
    for index, (a, b) in enumerate(pairs_of(agents)):
        sides[index, [a, b]] = 1, -1
    per_game = np.array([WHOLE, 1, WHOLE * UNITS["duels"]])
    games, _, wins = (by_pair.sum(0) / per_game).T
    games, wins = games + (games > 0), wins + (games > 0) / 2

    def excess_wins(strengths: Floats) -> Floats:
        # Subtracting the sum pins the mean, which the games leave free.
        return (wins - games * expit(sides @ strengths)) @ sides - strengths.sum()

    def information(strengths: Floats) -> Floats:
        chance = expit(sides @ strengths)
        return sides.T * (games * chance * (1 - chance)) @ sides

    fit = root(excess_wins, np.zeros(agents), jac=lambda x: -information(x) - 1, method="lm")
    strengths, deals = fit.x, len(by_pair)
    if deals < 2:
        return [Estimate(float(each * ELO_PER_LOGIT), None, deals) for each in strengths]

    scatter = np.zeros((agents, agents))
    for start in range(0, deals, _BLOCK):
        block = by_pair[start : start + _BLOCK] / per_game
        surprises = (block[..., 2] - block[..., 0] * expit(sides @ strengths)) @ sides
        scatter += surprises.T @ surprises
    inverse = np.linalg.pinv(information(strengths), rcond=1e-10, hermitian=True)
    errors = (np.diag(inverse @ scatter @ inverse).clip(min=0) * deals / (deals - 1)) ** 0.5
    return [
        Estimate(float(strength * ELO_PER_LOGIT), float(error * ELO_PER_LOGIT), deals)
        for strength, error in zip(strengths, errors, strict=True)
    ]


def _exact_sum(values: Ints) -> int:
    """In two halves, which cannot overflow."""
    return (int((values >> 32).sum()) << 32) + int((values & 2**32 - 1).sum())
