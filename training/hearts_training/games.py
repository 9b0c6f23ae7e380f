"""`Games`: what is played for an update, which depends only on its `Order`, size and settings."""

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
from hearts_training.lookahead.decisions import Explorer
from hearts_training.mid_match import in_progress, paid_for_winning, shares_in_progress
from hearts_training.mix import draw_rules
from hearts_training.settings import POOL, Settings

# The games under one set of rules, as either way of learning wants them.
Collected = Experience | lookahead.Played

# With this share of the entropy setting as its temperature, a policy explores about as PPO's does.
TEMPERATURE, COLDEST = 0.5, 1e-4


class Order(NamedTuple):
    update: int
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

    def play(self, order: Order, episodes: int) -> list[Collected]:
        """The games under each set of rules."""
        settings = self.settings
        rng = derive_rng(settings.seed, "play", order.update, self.rank)
        # Under torchrun all processes draw the same rules, so that they train the same critics.
        shared = derive_rng(settings.seed, "rules", order.update)
        rule_sets = [draw_rules(entry, shared) for entry in settings.mix] or [self.start.rules]
        sizes = map(len, np.array_split(range(episodes), len(rule_sets)))
        plans = zip(rule_sets, sizes, shares_in_progress(settings, rng), strict=True)
        batches = [self._tables(rules, size, share, rng) for rules, size, share in plans if size]
        learner, *past = (
            replace(self.start, network=each).sampler(self.bfloat16, batches[0].backend)
            for each in order.networks
        )
        others = self.opponents | dict(zip([POOL], past, strict=False))
        if order.critic:
            temperature = max(TEMPERATURE * settings.entropy_at(order.progress), COLDEST)
            explorer = Explorer(learner, order.critic, settings.valued_options, temperature)
            return [self._look_ahead_at(tables, explorer, others, rng) for tables in batches]
        return [self._play_at(tables, learner, others, rng) for tables in batches]

    def _look_ahead_at(
        self, tables: Tables, explorer: Explorer, others: dict[str, Agent], rng: np.random.Generator
    ) -> lookahead.Played:
        seats, opponents = self._seats(tables, others, rng) - 1, list(others.values())
        return lookahead.play(tables, explorer, opponents, seats, self.settings.gae_lambda, rng)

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
