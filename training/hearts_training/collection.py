"""The learner's games: who sits where, and what the update needs of each decision."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hearts_agents.neural import Choices, NeuralAgent
from hearts_env import Agent, Tables, Trajectories, View, collect

LEARNER = 0

Ints = NDArray[np.int64]


class Experience(NamedTuple):
    """The learner's real decisions under one set of rules. It observes the hidden hands."""

    trajectories: Trajectories
    choices: Choices | None
    episodes: int
    engine_seconds: float

    @property
    def deals(self) -> int:
        return self.trajectories.deals

    @property
    def moons(self) -> int:
        return self.trajectories.moons


def seat_opponents(
    kinds: Sequence[int], tables: int, players: int, rng: np.random.Generator
) -> Ints:
    """(tables, players): LEARNER, or an opponent's number from 1. Each table draws one of `kinds`.

    The opponent takes a random set of seats, neither none nor all, as in a tournament.
    """
    seats = rng.integers(1, 2**players - 1, tables)[:, None] >> np.arange(players) & 1
    return np.where(seats, rng.choice(kinds, tables)[:, None], LEARNER)


def play(
    tables: Tables,
    learner: NeuralAgent,
    opponents: Sequence[Agent],
    seats: Ints,
    rng: np.random.Generator,
) -> Experience:
    explorer, started = _Explorer(learner), time.perf_counter()
    found = collect(
        tables,
        [explorer, *opponents],
        rng,
        seats=seats,
        record=[LEARNER],
        observe=learner.network.hidden,
    )
    engine_seconds = time.perf_counter() - started - explorer.seconds
    found = found.keep(found.extras["decision"] >= 0)
    if not len(found):
        return Experience(found, None, len(tables), engine_seconds)
    choices = Choices.join(explorer.choices)
    order: Tensor = torch.from_numpy(found.extras["decision"]).to(choices.sizes.device)
    return Experience(found, choices.take(order), len(tables), engine_seconds)


class _Explorer:
    """Keeps the network's inputs, and numbers its decisions. A forced move gets -1."""

    def __init__(self, learner: NeuralAgent) -> None:
        self.learner, self.choices, self.made, self.seconds = learner, list[Choices](), 0, 0.0

    def __call__(self, view: View, rng: np.random.Generator) -> tuple[Ints, dict[str, Any]]:
        started = time.perf_counter()
        decision = self.learner.decide(view, rng)
        rows, (number, chosen) = decision.rows, np.full((2, len(view)), -1)
        log_probability = np.zeros(len(view), np.float32)
        if decision.choices is not None:
            self.choices.append(decision.choices)
            number[rows], chosen[rows] = self.made + np.arange(len(rows)), decision.chosen
            log_probability[rows], self.made = decision.log_probability, self.made + len(rows)
        self.seconds += time.perf_counter() - started
        extras = {"decision": number, "chosen": chosen, "log_probability": log_probability}
        return decision.actions, extras
