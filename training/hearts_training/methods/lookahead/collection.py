"""Playing deals to their ends, and what the policy and the critic are to learn from them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices, OpenHands
from hearts_training.games.games import Games
from hearts_training.methods.lookahead.critic import Positions
from hearts_training.methods.lookahead.decisions import Decisions, Explorer, turned
from hearts_training.methods.lookahead.outcomes import PARTS, Floats, Payoffs, Stakes


class Lessons(NamedTuple):
    """For `n` decisions under one set of rules, with the `m` options that were valued."""

    choices: Choices
    logits: Tensor  # (m,): as they were in play
    values: Tensor  # (m,): the critic's, for the seat that chose
    corrections: Tensor  # (m,): the policy gradient of what the critic did not foresee
    positions: Positions  # (n,): after the move that was made
    outcomes: Tensor  # (n, 5, players): what the critic should foresee there
    payoffs: Payoffs


def play(
    games: Games, explorer: Explorer, gae_lambda: float, rng: np.random.Generator
) -> Lessons | None:
    """None if the learner never had a choice."""
    tables, seats = games.tables, games.learner_seats
    stakes, steps, actions = Stakes(tables.view()), list[Decisions](), None
    scores, moons = np.zeros(seats.shape, np.int64), np.zeros(seats.shape, bool)
    while True:
        for result in games.step(actions, rng):
            scores, moons = scores + result.scores, moons | result.moons
        if tables.done.all():
            break
        actions, decisions = explorer.act(tables, stakes, rng)
        steps += [decisions] if decisions else []
    taken = turned(OpenHands.of(tables).taken, tables.seat)
    endings = stakes.forecasts(
        stakes.payoffs.outcomes(taken, moons, scores), np.arange(len(tables))
    )
    # Returns pass through the decisions of all the learner's seats, and lambda is for a round.
    traces = gae_lambda ** (1 / seats.sum(1, dtype=np.float32))
    return _lessons(steps, endings, traces, stakes.payoffs, explorer.device) if steps else None


def _lessons(
    steps: list[Decisions], returns: Floats, traces: Floats, payoffs: Payoffs, device: torch.device
) -> Lessons:
    """Returns by expected SARSA(lambda), which takes out the luck of the moves that were drawn."""
    corrections, outcomes = list[Floats](), list[Floats]()
    for step in reversed(steps):
        unforeseen = returns[step.tables] - step.forecast
        own = unforeseen[np.arange(len(unforeseen)), -1, step.seats]
        corrections.append(own[step.row] * step.surprise)
        outcomes.append(turned(returns[step.tables, :PARTS], -step.next_seats))
        returns[step.tables] = step.expected + traces[step.tables, None, None] * unforeseen

    def joined(arrays: list[Floats]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(device)

    return Lessons(
        Choices.join([step.choices for step in steps]),
        joined([step.logits for step in steps]),
        joined([step.values for step in steps]),
        joined(corrections[::-1]),
        Positions.join(step.positions for step in steps),
        joined(outcomes[::-1]),
        payoffs,
    )
