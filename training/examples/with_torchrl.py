"""PPO from TorchRL, on the vector environment. It needs `torchrl`.

python training/examples/with_torchrl.py
hearts tournament training/examples/with_torchrl.py:Player random duck
"""

import argparse
from pathlib import Path

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import hearts_env
from hearts_arena import Tournament

SAVED = "runs/torchrl.pt"
TABLES, FRAMES, MINIBATCH, EPOCHS = 256, 4096, 512, 2


def network(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(645, 128), nn.ReLU(), nn.Linear(128, outputs))


def train(steps: int) -> None:
    torch.manual_seed(0)
    # Paying for each trick as it is taken makes the first lessons quick to learn.
    tables = gymnasium.make_vec(
        "Hearts-v0",
        TABLES,
        opponents="random",
        pay="trick",
        autoreset_mode="disabled",
    )
    env = GymWrapper(tables, categorical_action_encoding=True)
    env.set_seed(0)
    scores = network(52)
    actor = ProbabilisticActor(
        TensorDictModule(
            lambda observation, mask: (scores(observation), mask.bool()),
            in_keys=["observation", "action_mask"],
            out_keys=["logits", "mask"],
        ),
        in_keys=["logits", "mask"],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(network(1), in_keys=["observation"])
    advantages = GAE(gamma=0.9, lmbda=0.7, value_network=critic, average_gae=True)
    losses = ClipPPOLoss(actor, critic, functional=False)
    optimizer = torch.optim.Adam([*scores.parameters(), *critic.parameters()], lr=2e-3)

    batches = Collector(
        env,
        actor,
        frames_per_batch=FRAMES,
        total_frames=steps,
        auto_register_policy_transforms=False,
    )
    for batch in batches:
        with torch.no_grad():
            frames = advantages(batch).reshape(-1)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(frames)).split(MINIBATCH):
                loss = losses(frames[rows])
                optimizer.zero_grad()
                (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
                optimizer.step()
    Path(SAVED).parent.mkdir(exist_ok=True)
    torch.save(scores.state_dict(), SAVED)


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
    parser.add_argument("--steps", type=int, default=50 * FRAMES)
    train(parser.parse_args().steps)
    print(Tournament([Player(), "random"], deals=200).run())
