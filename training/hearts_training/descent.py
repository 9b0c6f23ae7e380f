"""Steps of an optimizer, for both ways of learning."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from hearts_env import HeartsError
from hearts_training.machine import Machine
from hearts_training.optimizer import Optimizer, TorchOptimizer

MAX_GRADIENT_NORM = 1.0

Loss = tuple[Tensor, dict[str, Tensor]]  # and the figures to log


class DivergedError(HeartsError):
    """The loss stopped being a number."""


def descend(
    losses: Iterable[Loss],
    networks: list[list[nn.Parameter]],
    optimizer: Optimizer | TorchOptimizer,
    machine: Machine,
    learning_rate: float,
    weight_decay: float,
) -> dict[str, float]:
    """A step for each loss, with each network's gradient clipped by itself. Gives mean figures."""
    logged = defaultdict(list)
    for loss, figures in losses:
        loss.backward()
        machine.average_gradients(each for own in networks for each in own)
        for parameters in networks:
            if not nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM, foreach=True).isfinite():
                raise DivergedError("The loss is no longer a number.")
        optimizer.step(learning_rate, weight_decay)
        for name, value in figures.items():
            logged[name].append(value.detach())
    return {name: float(torch.stack(values).mean()) for name, values in logged.items()}
