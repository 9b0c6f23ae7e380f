"""Learning from a share of the decisions."""

import numpy as np
import pytest
import torch

from hearts_training import Parts, Settings, train
from hearts_training.methods.ppo.focus import focused
from hearts_training.methods.ppo.minibatch import Batch


def batch_of(probabilities, advantages):
    logs, advantages = (torch.tensor(each).float() for each in (np.log(probabilities), advantages))
    return Batch(None, None, None, logs, advantages, None, torch.ones(len(logs)))


@pytest.mark.parametrize("share", [0.05, 0.35, 0.99])
def test_the_weighted_mean_of_what_is_kept_is_the_mean_of_all(share, rng):
    values = rng.exponential(size=200)
    batch, means = batch_of(rng.uniform(0.01, 1, 200), values**2), []
    for _ in range(1500):
        weighted, kept = focused(batch, share, rng)
        assert len(set(kept)) == len(kept) == round(share * 200)
        means.append((weighted.weights.numpy() * values)[kept].mean())
    assert abs(np.mean(means) - values.mean()) < 4 * np.std(means) / 1500**0.5


def test_a_surprise_is_always_kept_and_a_sure_dull_move_seldom(rng):
    batch = batch_of([0.1] * 10 + [0.999] * 90, [-3.0] * 10 + [0.0] * 90)
    weighted, kept = focused(batch, 0.2, rng)
    assert kept[:10].tolist() == list(range(10))
    assert weighted.weights[[0, 10]].tolist() == pytest.approx([0.2, 1.8])


@pytest.mark.slow
def test_a_researchers_own_terms_see_every_decision(tmp_path):
    seen = []

    def count(batch):
        seen.append(len(batch.chosen))
        return batch.values.mean() * 0

    for focus in (1.0, 0.1):
        settings = Settings(deals=8, focus=focus, evaluations=0, threads=1)
        train(settings, tmp_path / str(focus), parts=Parts(losses={"count": count}))
    assert seen[0] == seen[1] > 200
