"""PPO from RLlib, in one process, on the vector environment. It needs `ray[rllib]`.

python training/examples/with_rllib.py
hearts tournament training/examples/with_rllib.py:Player random duck
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor, nn

import hearts_env
from hearts_arena import Tournament
from hearts_arena.cluster import connected

SAVED = "runs/rllib.pt"
TABLES, BATCH = 128, 4096


def network(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(645, 128), nn.ReLU(), nn.Linear(128, outputs))


class Masked(TorchRLModule, ValueFunctionAPI):  # type: ignore[misc]
    """RLlib's own modules do not read masks."""

    def setup(self) -> None:
        self.scores, self.value = network(52), network(1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Tensor]:
        seen = batch[Columns.OBS]
        logits = self.scores(seen["observation"]).masked_fill(seen["action_mask"] == 0, -1e9)
        return {Columns.ACTION_DIST_INPUTS: logits}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> Tensor:
        return self.value(batch[Columns.OBS]["observation"]).squeeze(-1)


def train(steps: int) -> None:
    # Paying for each trick as it is taken makes the first lessons quick to learn.
    settings = {"opponents": "random", "pay": "trick"}
    config = (
        PPOConfig()
        # The checks of the environment take actions that ignore the masks.
        .environment("hearts_env:Hearts-v0", env_config=settings, disable_env_checking=True)
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=TABLES,
            gym_env_vectorize_mode=gymnasium.VectorizeMode.VECTOR_ENTRY_POINT,
        )
        .rl_module(rl_module_spec=RLModuleSpec(module_class=Masked))
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=512,
            num_epochs=2,
            gamma=0.9,
            lambda_=0.7,
            lr=2e-3,
            clip_param=0.2,
            vf_clip_param=1000,
            use_kl_loss=False,
        )
        .debugging(seed=0)
    )
    ppo = config.build_algo()
    for _ in range(steps // BATCH):
        print(f"reward for each deal: {ppo.train()['env_runners']['episode_return_mean']:.2f}")
    Path(SAVED).parent.mkdir(exist_ok=True)
    torch.save(ppo.get_module().scores.state_dict(), SAVED)
    ppo.stop()


class Player(hearts_env.Agent):
    """The trained policy, for tournaments and as an opponent."""

    def __init__(self, path: str = SAVED) -> None:
        self.scores = network(52).requires_grad_(False)
        self.scores.load_state_dict(torch.load(path))

    def act(self, view: hearts_env.View, rng: np.random.Generator) -> NDArray[np.int64]:
        scores = self.scores(torch.from_numpy(view.observe()).float()).numpy()
        return np.where(view.action_mask(), scores, -np.inf).argmax(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=30 * BATCH)
    # RLlib needs Ray even in one process. This starts it on the loopback address alone.
    with connected("local", workers=1):
        train(parser.parse_args().steps)
    print(Tournament([Player(), "random"], deals=200).run())
