"""`Games`: a batch of tables with the opponents seated, for a method to play to the end."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices, NeuralAgent, points_unit
from hearts_env import Agent, Seating, StepResult, Tables, Trajectories, View, collect
from hearts_training.games.mid_match import paid_for_winning
from hearts_training.games.seats import LEARNER, Ints

__all__ = ["Games", "Rollout"]

Observer = Callable[[Tables, Ints], Any]


class Rollout(NamedTuple):
    """The learner's `n` decisions that had more than one option. Its tensors are on the device."""

    trajectories: Trajectories
    """The rewards, and what `observe` gave for each decision."""
    choices: Choices
    """What the policy read."""
    chosen: Tensor
    """(n,): the place of the action that was taken among its decision's options."""
    log_probability: Tensor
    """(n,): of that action, under the policy that played."""


class Tally(NamedTuple):
    """What was played, for the budget and the metrics."""

    episodes: int
    deals: int
    moons: int
    engine_seconds: float


class Games:
    """Play them with `rollout`, with `collect`, or move by move with `step`.

    Attributes:
        tables: the `Tables`, under one set of rules. They do not reset when they finish.
        learner_seats: (tables, players), true where the learner sits.
    """

    def __init__(self, tables: Tables, opponents: Sequence[Agent], seats: Ints) -> None:
        self.tables, self.learner_seats = tables, seats == LEARNER
        self._opponents, self._seats = opponents, seats
        self._deals, self._moons, self._engine_seconds = 0, 0, 0.0

    @property
    def tally(self) -> Tally:
        return Tally(len(self.tables), self._deals, self._moons, self._engine_seconds)

    def rollout(
        self,
        agent: NeuralAgent,
        rng: np.random.Generator,
        *,
        choose: Callable[[Any, np.random.Generator], Ints] | None = None,
        observe: Observer = lambda tables, seat: np.empty((len(tables), 0)),
    ) -> Rollout | None:
        """Play with a network, and keep what it read. Gives None if every move was forced.

        `choose` is as for `NeuralAgent.decide`, and `observe` as for `collect`.
        """
        read: list[Choices] = []

        def policy(view: View, rng: np.random.Generator) -> tuple[Ints, dict[str, Any]]:
            decision = agent.decide(view, rng, choose)
            rows, (number, chosen) = decision.rows, np.full((2, len(view)), -1)
            log_probability = np.zeros(len(view), np.float32)
            if decision.choices is not None:
                number[rows] = sum(map(len, read)) + np.arange(len(rows))
                chosen[rows], log_probability[rows] = decision.chosen, decision.log_probability
                read.append(decision.choices)
            extras = {"number": number, "chosen": chosen, "log_probability": log_probability}
            return decision.actions, extras

        played = self.collect(policy, rng, observe=observe)
        if not read:
            return None
        played, choices = played.keep(played.extras["number"] >= 0), Choices.join(read)
        order, chosen, log_probability = (
            torch.from_numpy(each).to(choices.sizes.device) for each in played.extras.values()
        )
        return Rollout(replace(played, extras={}), choices.take(order), chosen, log_probability)

    def collect(
        self,
        policy: Callable[[View, np.random.Generator], Any],
        rng: np.random.Generator,
        *,
        observe: Observer = Tables.observe,
    ) -> Trajectories:
        """Play with any function of a view, as `hearts_env.collect` does, and keep all its moves.

        Rewards that are in points come divided by `points_unit`, so that they are of about size 1.
        """

        def untimed_policy(view: View, rng: np.random.Generator) -> Any:
            asked = time.perf_counter()
            answer = policy(view, rng)
            self._engine_seconds -= time.perf_counter() - asked
            return answer

        tables, before, started = self.tables, self.tables.view(), time.perf_counter()
        players: list[Any] = [untimed_policy, *self._opponents]
        played = collect(tables, players, rng, seats=self._seats, record=[LEARNER], observe=observe)
        self._engine_seconds += time.perf_counter() - started
        self._deals, self._moons = self._deals + played.deals, self._moons + played.moons
        played = paid_for_winning(played, before, tables.view())
        if tables.reward in ("relative", "points"):
            played = replace(played, rewards=played.rewards / np.float32(points_unit(tables.rules)))
        return played

    def step(self, actions: Ints | None, rng: np.random.Generator) -> list[StepResult]:
        """Make the learner's moves, and then the opponents' until it is to act or the game is over.

        Begin with None for `actions`, and go on until `tables.done.all()`.
        """
        started = time.perf_counter()
        results = list(self._seating.play(rng, actions))
        self._engine_seconds += time.perf_counter() - started
        for result in results:
            self._deals += int(np.count_nonzero(result.deal_ended))
            self._moons += int(np.count_nonzero(result.moons))
        return results

    @cached_property
    def _seating(self) -> Seating:
        return Seating(self.tables, self._opponents, self._seats - 1)
