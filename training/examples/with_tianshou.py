"""DQN from Tianshou, whose PPO does not read masks. It needs `tianshou`.

python training/examples/with_tianshou.py
hearts tournament training/examples/with_tianshou.py:Player random duck
"""

import argparse
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from numpy.typing import NDArray
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, CollectStats, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import hearts_env
from hearts_arena import Tournament

SAVED = "runs/tianshou.pt"
TABLES = 16


def network() -> Net:
    return Net(state_shape=645, action_shape=52, hidden_sizes=[128])


def make_env() -> gymnasium.Env[Any, Any]:
    """Tianshou calls the two parts of an observation `obs` and `mask`."""
    # Paying for each trick as it is taken makes the first lessons quick to learn.
    env = gymnasium.make("Hearts-v0", opponents="random", pay="trick")
    parts: Any = env.observation_space
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda seen: {"obs": seen["observation"], "mask": seen["action_mask"]},
        gymnasium.spaces.Dict(obs=parts["observation"], mask=parts["action_mask"]),
    )


def train(steps: int) -> None:
    torch.manual_seed(0)
    envs, values = DummyVectorEnv([make_env] * TABLES), network()
    envs.seed(0)
    policy = DiscreteQLearningPolicy(
        model=values, action_space=envs.action_space[0], eps_training=0.3
    )
    dqn = DQN(
        policy=policy,
        optim=AdamOptimizerFactory(lr=1e-3),
        gamma=0.7,
        n_step_return_horizon=2,
        target_update_freq=100,
        huber_loss_delta=1.0,
    )
    buffer = VectorReplayBuffer(50_000, TABLES)
    dqn.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector[CollectStats](dqn, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=1024,
            batch_size=128,
            update_step_num_gradient_steps_per_sample=1 / 32,
        )
    )
    Path(SAVED).parent.mkdir(exist_ok=True)
    torch.save(values.state_dict(), SAVED)


class Player(hearts_env.Agent):
    """The trained policy, for tournaments and as an opponent."""

    def __init__(self, path: str = SAVED) -> None:
        self.values = network().requires_grad_(False)
        self.values.load_state_dict(torch.load(path))

    def act(self, view: hearts_env.View, rng: np.random.Generator) -> NDArray[np.int64]:
        values, _ = self.values(view.observe().astype(np.float32))
        return np.where(view.action_mask(), values.numpy(), -np.inf).argmax(1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=60_000)
    train(parser.parse_args().steps)
    print(Tournament([Player(), "random"], deals=200).run())
