"""Rewards that are a researcher's own function of each finished deal."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.engine.backends.batch import Batch, Flags, Ints
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.support.errors import HeartsError


class FinishedDeals(NamedTuple):
    """What a reward function is given: the deals that ended in one step, with a row for each.

    Every array but `terminated` has shape (deals, players), and so must the function's result.

    >>> from hearts_env import Tables
    >>> tables = Tables("standard", seed=0, reward=lambda deals: -deals.tricks)
    >>> float(tables.play_out().rewards.sum())
    -13.0
    """

    scores: NDArray[np.int32]
    """Each seat's score for the deal."""
    totals: NDArray[np.int32]
    """Each seat's total, including this deal."""
    moons: Flags
    """Whether each seat shot the moon."""
    tricks: Ints
    """The number of tricks that each seat won."""
    taken: Ints
    """The cards that each seat took face up, as a mask."""
    terminated: Flags
    """Whether the episode ended with this deal."""
    winners: Flags
    """Whether each seat won the episode, where it ended."""


RewardFunction = Callable[[FinishedDeals], ArrayLike]


def pay_by_function(reward: RewardFunction, batch: Batch, result: StepResult) -> None:
    if not len(rows := np.flatnonzero(result.deal_ended)):
        return
    tricks, taken = (batch[name][rows].astype(np.int64) for name in ("last_tricks", "last_taken"))
    ending = result.terminated[rows], result.winners[rows]
    sheet = result.scores[rows], result.totals[rows], result.moons[rows]
    paid = np.asarray(reward(FinishedDeals(*sheet, tricks, taken, *ending)))
    if paid.shape != tricks.shape or paid.dtype.kind not in "biuf" or not np.isfinite(paid).all():
        raise HeartsError(
            f"The reward function must give finite numbers in the shape (deals, players), here "
            f"{tricks.shape}. It gave {paid.dtype} in the shape {paid.shape}."
        )
    result.rewards[rows] = paid
