"""Deep Monte Carlo, as in DouZero (Zha et al. 2021), as a method for `hearts train`.

    hearts train --method examples/deep_monte_carlo.py:DeepMonteCarlo --minutes 2 --out runs/dmc

The network's score for an option is read as the value of taking it. The method plays the option
with the highest value, or sometimes a random one, and fits the values to the returns that followed.
A checkpoint plays its highest score, so it is the greedy policy.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from hearts_agents.neural import Choices
from hearts_training import Games, Method, Optimizer, Rollout, Setup


class DeepMonteCarlo(Method):
    @dataclass
    class Settings:
        epsilon: float = 0.05  # the chance of a random option
        learning_rate: float = 0.003  # it falls linearly to 0 over the budget
        minibatch: int = 1024

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.optimizer = Optimizer(self.machine, policy=self.policy)

    def play(self, games: Games, rng: np.random.Generator) -> Rollout | None:
        return games.rollout(self.sampler(), rng, choose=self.epsilon_greedy)

    def epsilon_greedy(
        self, scores: NDArray[np.float64], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        """`scores` has a row for each decision, in which -inf follows the last option."""
        random_option = rng.integers(np.isfinite(scores).sum(1))
        explores = rng.random(len(scores)) < self.settings.epsilon
        return np.where(explores, random_option, scores.argmax(1))

    def update(self, played: list[Rollout], rng: np.random.Generator) -> dict[str, float]:
        device = self.machine.device
        choices = Choices.join([each.choices for each in played])
        chosen = torch.cat([each.chosen for each in played])
        # Without a critic's values, the advantages are the returns.
        returns = torch.cat([torch.tensor(each.trajectories.advantages()) for each in played])
        returns = returns.to(device)

        rate, errors = self.settings.learning_rate * (1 - self.progress), []
        # Under torchrun, every process must take the same number of steps.
        steps = max(self.machine.least(len(chosen)) // self.settings.minibatch, 1)
        order = torch.from_numpy(rng.permutation(len(chosen))).to(device)
        with self.training_mode():
            for rows in order.tensor_split(steps):
                batch = choices.take(rows)
                values = self.policy(batch)[batch.starts + chosen[rows]]
                loss = (values - returns[rows]).square().mean()
                self.optimizer.step(loss, {"policy": rate})
                errors.append(loss.item())
        return {"value_loss": float(np.mean(errors)), "learning_rate": rate}
