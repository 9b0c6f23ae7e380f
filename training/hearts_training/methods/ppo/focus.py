"""Learning from a share of the decisions: mostly those whose gradient is large.

A sure move that went as expected teaches little, and costs as much as any other. Each decision
that is kept stands for those like it that were not, so the gradient stays unbiased.
"""

import numpy as np
import torch
from numpy.typing import NDArray

from hearts_training.methods.ppo.minibatch import Batch

# The critic and the entropy bonus learn from sure moves and from small advantages too.
LEAST_DOUBT, LEAST_ADVANTAGE = 0.15, 0.2


def focused(batch: Batch, share: float, rng: np.random.Generator) -> tuple[Batch, NDArray[np.intp]]:
    """The batch with its weights, and the rows to learn from."""
    doubt = LEAST_DOUBT - batch.old_log_probability.expm1()
    sizes = (doubt * (batch.advantages.abs() + LEAST_ADVANTAGE)).nan_to_num(1, 1)
    count = max(round(share * len(sizes)), 1)
    chances = _chances(sizes.double().cpu().numpy(), count)
    # Evenly spaced points on the running sum give each row its chance, and exactly `count` rows.
    kept = chances.cumsum()[:-1].searchsorted(rng.random() + np.arange(count))
    weights = torch.from_numpy(count / len(sizes) / chances).float().to(batch.weights.device)
    return batch._replace(weights=weights), kept


def _chances(sizes: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """In proportion to `sizes`, but at most 1, and `count` in all."""
    falling = np.sort(sizes)[::-1]
    scales = (count - np.arange(count)) / falling[::-1].cumsum()[::-1][:count]
    return (sizes * scales[(scales * falling[:count] <= 1).argmax()]).clip(max=1)
