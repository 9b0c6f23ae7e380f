"""Playing deals to their ends, and what the policy and the critic are to learn from them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices, OpenHands
from hearts_env import Agent, Seating, Tables
from hearts_training.lookahead.critic import Positions
from hearts_training.lookahead.decisions import Decisions, Explorer, turned
from hearts_training.lookahead.outcomes import PARTS, Floats, Ints, Payoffs, Stakes


class Lessons(NamedTuple):
    """For `n` decisions under one set of rules, with the `m` options that were valued."""

    choices: Choices
    logits: Tensor  # (m,): as they were in play
    values: Tensor  # (m,): the critic's, for the seat that chose
    corrections: Tensor  # (m,): the policy gradient of what the critic did not foresee
    positions: Positions  # (n,): after the move that was made
    outcomes: Tensor  # (n, 5, players): what the critic should foresee there


class Played(NamedTuple):
    lessons: Lessons | None
    payoffs: Payoffs
    deals: int
    moons: int
    engine_seconds: float

    @property
    def episodes(self) -> int:
        return self.deals


def play(
    tables: Tables,
    explorer: Explorer,
    opponents: Sequence[Agent],
    seats: Ints,
    gae_lambda: float,
    rng: np.random.Generator,
) -> Played:
    """`seats` has -1 for the learner, and otherwise a place in `opponents`."""
    seating, stakes = Seating(tables, opponents, seats), Stakes(tables.view())
    scores, moons = np.zeros(seats.shape, np.int64), np.zeros(seats.shape, bool)
    steps, actions, engine_seconds = list[Decisions](), None, 0.0
    while True:
        started = time.perf_counter()
        for result in seating.play(rng, actions):
            scores, moons = scores + result.scores, moons | result.moons
        engine_seconds += time.perf_counter() - started
        if tables.done.all():
            break
        actions, decisions = explorer.act(tables, stakes, rng)
        steps += [decisions] if decisions else []
    outcomes = stakes.payoffs.outcomes(
        turned(OpenHands.of(tables).taken, tables.seat), moons, scores
    )
    endings = stakes.forecasts(outcomes, np.arange(len(tables)))
    # Returns pass through the decisions of all the learner's seats, and lambda is for a round.
    traces = gae_lambda ** (1 / (seats < 0).sum(1, dtype=np.float32))
    lessons = _lessons(steps, endings, traces) if steps else None
    return Played(lessons, stakes.payoffs, len(tables), int(moons.sum()), engine_seconds)


def _lessons(steps: list[Decisions], returns: Floats, traces: Floats) -> Lessons:
    """Returns by expected SARSA(lambda), which takes out the luck of the moves that were drawn."""
    corrections, outcomes = list[Floats](), list[Floats]()
    for step in reversed(steps):
        unforeseen = returns[step.tables] - step.forecast
        own = unforeseen[np.arange(len(unforeseen)), -1, step.seats]
        corrections.append(own[step.choices.row.numpy()] * step.surprise)
        outcomes.append(turned(returns[step.tables, :PARTS], -step.next_seats))
        returns[step.tables] = step.expected + traces[step.tables, None, None] * unforeseen
    return Lessons(
        Choices.join([step.choices for step in steps]),
        torch.from_numpy(np.concatenate([step.logits for step in steps])),
        torch.from_numpy(np.concatenate([step.values for step in steps])),
        torch.from_numpy(np.concatenate(corrections[::-1])),
        Positions.join(step.positions for step in steps),
        torch.from_numpy(np.concatenate(outcomes[::-1])),
    )
