"""MaskablePPO from sb3-contrib, on many tables at once. It needs the extra `sb3`.

python training/examples/with_sb3.py
hearts tournament training/examples/with_sb3.py:Player random duck
"""

import argparse

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

import hearts_env
from hearts_arena import Tournament

SAVED = "runs/sb3.zip"


def train(steps: int) -> None:
    # Paying for each trick as it is taken makes the first lessons quick to learn.
    env = hearts_env.sb3_env(256, opponents="random", flat=True, pay="trick")
    model = MaskablePPO(
        "MlpPolicy",
        VecMonitor(env),
        n_steps=16,
        batch_size=512,
        n_epochs=2,
        gamma=0.9,
        gae_lambda=0.7,
        learning_rate=2e-3,
        policy_kwargs={"net_arch": [128], "activation_fn": torch.nn.ReLU},
        seed=0,
        verbose=1,
    )
    model.learn(steps, log_interval=20).save(SAVED)


class Player(hearts_env.Agent):
    """The trained policy, for tournaments and as an opponent."""

    def __init__(self, path: str = SAVED) -> None:
        self.policy = MaskablePPO.load(path, device="cpu").policy

    def act(self, view: hearts_env.View, rng: np.random.Generator) -> NDArray[np.int64]:
        observations, masks = view.observe().astype(np.float32), view.action_mask()
        return self.policy.predict(observations, deterministic=True, action_masks=masks)[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=400_000)
    train(parser.parse_args().steps)
    print(Tournament([Player(), "random"], deals=200).run())
