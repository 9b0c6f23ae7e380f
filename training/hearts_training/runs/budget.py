"""`Budget`: how far a run has come, and how much it may play and evaluate next."""

import math
from dataclasses import dataclass

from hearts_training.settings import Settings

FEWEST_UPDATES = 20
SMALLEST_SHARE_OF_TABLES = 1 / 16


@dataclass
class Spent:
    updates: int = 0
    deals: int = 0
    seconds: float = 0.0
    evaluations: int = 0


class Budget:
    """A match is many deals long, so under a budget in time, matches are paced by the clock."""

    def __init__(self, settings: Settings, spent: Spent, processes: int) -> None:
        self.settings, self.spent, self.processes = settings, spent, processes
        self.seconds = 60 * (settings.minutes or 0)
        self.paced = settings.episode == "match" and settings.deals is None
        # A longer budget moves the evaluations that are still to come.
        spent.evaluations = min(spent.evaluations, self._evaluations_passed())
        self._episodes_per_second = self._trained_since_evaluation = 0.0
        self._evaluation_seconds: float | None = None

    @property
    def progress(self) -> float:
        if self.settings.deals is not None:
            return _share(self.spent.deals, self.settings.deals)
        return _share(self.spent.seconds, self.seconds)

    def episodes(self, deals_in_hand: int = 0) -> int:
        """How many to play next, after some deals that are played but not yet learnt from."""
        tables, deals = self.settings.tables, self.settings.deals
        if deals is not None:
            left = deals - self.spent.deals - deals_in_hand
            return min(tables, math.ceil(left / self.processes))
        if not self.paced:
            return tables
        seconds = min(self.seconds / FEWEST_UPDATES, self.seconds - self.spent.seconds)
        fitting = max(seconds * self._episodes_per_second, tables * SMALLEST_SHARE_OF_TABLES)
        return min(tables, math.ceil(fitting))

    def record_update(self, episodes: int, seconds: float) -> None:
        self._episodes_per_second = episodes / seconds
        self._trained_since_evaluation += seconds
        if self._evaluation_seconds is None:
            # Until one is timed: a few matches take about as long against each baseline.
            self._evaluation_seconds = seconds * len(self.settings.evaluate_against)

    def evaluation_due(self) -> bool:
        """When paced, one waits until training has had twice the time that it will take."""
        waits = self._trained_since_evaluation < 2 * (self._evaluation_seconds or 0)
        if self.paced and waits and self.progress < 1:
            return False
        return self._evaluations_passed() > self.spent.evaluations

    def too_short_to_evaluate_matches(self) -> bool:
        """Whether the run's only evaluation would take more than half of its time."""
        slow = 2 * (self._evaluation_seconds or 0) > self.seconds
        return self.paced and slow and not self.spent.evaluations

    def record_evaluation(self, seconds: float) -> None:
        self.spent.evaluations = self._evaluations_passed()
        self._evaluation_seconds, self._trained_since_evaluation = seconds, 0.0

    def _evaluations_passed(self) -> int:
        return math.floor(self.progress * self.settings.evaluations)


def _share(part: float, whole: float) -> float:
    return min(part / whole, 1.0) if whole else 1.0
