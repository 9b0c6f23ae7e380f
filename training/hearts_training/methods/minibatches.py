"""Going through an update's decisions in minibatches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor

__all__ = ["mean_figures", "shuffled"]


def shuffled(
    rows: Any, steps: int, epochs: int, device: torch.device, rng: np.random.Generator
) -> list[Tensor]:
    """For each epoch, `rows` in a new order and in `steps` parts. A number stands for its range."""
    orders = (torch.from_numpy(rng.permutation(rows)).to(device) for _ in range(epochs))
    return [part for order in orders for part in order.tensor_split(steps)]


def mean_figures(steps: Iterable[Mapping[str, Tensor]]) -> dict[str, float]:
    """The mean of each figure over the steps of an update."""
    logged = defaultdict(list)
    for figures in steps:
        for name, value in figures.items():
            logged[name].append(value.detach())
    return {name: float(torch.stack(values).mean()) for name, values in logged.items()}
