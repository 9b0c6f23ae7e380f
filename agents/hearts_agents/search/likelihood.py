"""How well a model's ratings explain the moves that were made."""

import numpy as np

from hearts_agents.options import Floats, Ints, Options
from hearts_env import View

LARGEST_LOGIT = 30


class Decisions:
    """The options of some moves in one flat list. Cards that are as good as each other are one.

    `logits` are (..., options), and `slips` is the share of moves in which any option is played.
    """

    def __init__(self, view: View, actions: Ints) -> None:
        self.legal, distinct = view.action_mask(), view.distinct_actions()
        self._begins_an_option, self.sizes = distinct[self.legal], distinct.sum(1)
        self._starts = self.sizes.cumsum() - self.sizes
        places = np.arange(len(actions)) * distinct.shape[1] + actions
        self._chosen = np.flatnonzero(distinct).searchsorted(places, "right") - 1

    def gaps(self, ratings: Floats) -> Floats:
        """(options,): each one's rating, less that of the option that was taken."""
        first_cards = np.flatnonzero(self._begins_an_option)
        rated = np.maximum.reduceat(ratings[self.legal], first_cards).clip(-1e9)
        return rated - rated[self._chosen].repeat(self.sizes)

    def log_chances(self, logits: Floats, slips: Floats) -> Floats:
        """(..., moves): of the options that were taken."""
        meant = 1 / np.add.reduceat(_odds(logits), self._starts, -1)
        return np.log((1 - slips) * meant + slips / self.sizes)

    def spared(self, logits: Floats, slips: Floats) -> tuple[Options, Floats]:
        """Each legal action, and the log of the chance that the mover would have passed it over.

        Each is compared only with the options that are no better than the one taken, so that one
        card which should have been played does not excuse another.
        """
        odds = _odds(logits)
        rivals = np.add.reduceat(odds * (odds <= 1), self._starts, -1).repeat(self.sizes, -1)
        log_chances = np.log(slips + (1 - slips) * rivals / (rivals + odds))
        log_chances[..., self._chosen] = 0
        return Options.of(self.legal), log_chances[..., self._begins_an_option.cumsum() - 1]


def _odds(logits: Floats) -> Floats:
    return np.exp(logits.clip(-LARGEST_LOGIT, LARGEST_LOGIT))
