"""`GameSource`: the games of each update, which depend only on the seed and the update's number."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hearts_env import Agent, Rules, Tables
from hearts_env.support.seeds import derive_rng
from hearts_training.games.games import Games
from hearts_training.games.mid_match import in_progress, shares_in_progress
from hearts_training.games.mix import draw_rules
from hearts_training.games.seats import LEARNER, POOL, seat_opponents, seat_teams


@dataclass(frozen=True, kw_only=True)
class GameSource:
    """The fields are the run's settings of the same names."""

    seed: int
    rules: Rules
    mix: tuple[str, ...]
    mid_match: float
    episode: str
    reward: str | Callable[[Any], Any]
    opponents: tuple[str, ...]
    partners: tuple[str, ...]
    threads: int
    memory: bool
    """Whether the learner reads the earlier deals of its match."""
    agents: dict[str, Agent]
    """Each of the opponents and partners but `self` and `pool`."""

    def games(
        self, update: int, episodes: int, past: Agent | None, rng: np.random.Generator
    ) -> Iterator[Games]:
        """A batch for each rule set. `past` plays for the pool. Without it, the learner does."""
        # Under torchrun all processes draw the same rules, so that they train the same critics.
        shared = derive_rng(self.seed, "rules", update)
        rule_sets = [draw_rules(entry, shared) for entry in self.mix] or [self.rules]
        sizes = map(len, np.array_split(range(episodes), len(rule_sets)))
        shares = shares_in_progress(self.mid_match, len(rule_sets), rng)
        plans = zip(rule_sets, sizes, shares, strict=True)
        batches = [self._tables(rules, size, share, rng) for rules, size, share in plans if size]

        others = self.agents | ({POOL: past} if past else {})
        numbers = {spec: number for number, spec in enumerate(others, 1)}
        opponents, partners = (
            [numbers.get(spec, LEARNER) for spec in specs]
            for specs in (self.opponents, self.partners)
        )
        for tables in batches:
            if partners and tables.rules.teams:
                seats = seat_teams(partners, opponents, len(tables), tables.rules, rng)
            else:
                seats = seat_opponents(opponents, len(tables), tables.rules.players, rng)
            yield Games(tables, list(others.values()), seats)

    def _tables(self, rules: Rules, size: int, share: float, rng: np.random.Generator) -> Tables:
        tables = Tables(
            rules,
            size,
            seed=int(rng.integers(2**63)),
            episode="match" if self.mid_match else self.episode,
            reward=self.reward,
            autoreset=False,
            threads=self.threads,
            memory=self.memory,
        )
        return in_progress(tables, share, rng) if self.mid_match else tables
