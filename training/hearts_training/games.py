"""`Games`: what is played for an update, which depends only on its `Order` and the settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hearts_agents.neural import Checkpoint, Network, NeuralAgent, points_unit
from hearts_env import Agent, Rules, Tables
from hearts_env.support.seeds import derive_rng
from hearts_training.collection import LEARNER, Experience, Ints, play, seat_opponents
from hearts_training.lookahead import collection as lookahead
from hearts_training.lookahead.critic import OutcomeCritic
from hearts_training.mid_match import in_progress, paid_for_winning, shares_in_progress
from hearts_training.mix import draw_rules
from hearts_training.settings import POOL, Settings


class Order(NamedTuple):
    update: int
    episodes: int
    networks: list[Network]  # the learner's, and then a past copy if the pool has any
    critic: OutcomeCritic | None  # when looking ahead
    progress: float


@dataclass(frozen=True)
class Games:
    settings: Settings
    start: Checkpoint
    opponents: dict[str, Agent]
    reward: Callable[[Any], Any] | None
    rank: int
    threads: int
    bfloat16: bool

    def play(self, order: Order) -> list[Any]:
        """The games under each set of rules."""
        settings = self.settings
        rng = derive_rng(settings.seed, "play", order.update, self.rank)
        rule_sets = [draw_rules(entry, rng) for entry in settings.mix] or [self.start.rules]
        sizes = map(len, np.array_split(range(order.episodes), len(rule_sets)))
        plans = zip(rule_sets, sizes, shares_in_progress(settings, rng), strict=True)
        batches = [self._tables(rules, size, share, rng) for rules, size, share in plans if size]
        learner, *past = (
            replace(self.start, network=each).sampler(self.bfloat16, batches[0].backend)
            for each in order.networks
        )
        others = self.opponents | dict(zip([POOL], past, strict=False))
        if order.critic:
            temperature = settings.entropy_at(order.progress)
            explorer = lookahead.Explorer(learner, order.critic, settings.lookahead, temperature)
            seats, opponents = self._seats(batches[0], others, rng) - 1, list(others.values())
            return [
                lookahead.play(batches[0], explorer, opponents, seats, settings.gae_lambda, rng)
            ]
        return [self._play_at(tables, learner, others, rng) for tables in batches]

    def _seats(self, tables: Tables, others: dict[str, Agent], rng: np.random.Generator) -> Ints:
        specs = self.settings.opponents
        kinds = [list(others).index(s) + 1 if s in others else LEARNER for s in specs]
        return seat_opponents(kinds, len(tables), tables.rules.players, rng)

    def _tables(self, rules: Rules, size: int, share: float, rng: np.random.Generator) -> Tables:
        settings = self.settings
        tables = Tables(
            rules,
            size,
            seed=int(rng.integers(2**63)),
            episode="match" if settings.mid_match else settings.episode,
            reward=self.reward or settings.reward,
            autoreset=False,
            threads=self.threads,
        )
        return in_progress(tables, share, rng) if settings.mid_match else tables

    def _play_at(
        self,
        tables: Tables,
        learner: NeuralAgent,
        others: dict[str, Agent],
        rng: np.random.Generator,
    ) -> Experience:
        """Rewards come back in units of about one."""
        settings, before = self.settings, tables.view()
        seats = self._seats(tables, others, rng)
        experience = play(tables, learner, list(others.values()), seats, rng)
        played = experience.trajectories
        if settings.mid_match:
            played = paid_for_winning(played, before, tables.view())
        if tables.reward in ("relative", "points"):
            played = replace(played, rewards=played.rewards / np.float32(points_unit(tables.rules)))
        return experience._replace(trajectories=played)
