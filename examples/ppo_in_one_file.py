"""Self-play PPO on `Tables`, whole in one file and without the trainer. Copy it and change it.

    python examples/ppo_in_one_file.py --deals 60000

One network plays every seat from the default observation. At the end it meets the baselines.
"""

import argparse
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.distributions import Categorical

from hearts_arena import Tournament
from hearts_env import Agent, Tables, Trajectories, View, collect

TABLES = 256  # the deals that are played for each update
MINIBATCH = 1024
EPOCHS = 2
LEARNING_RATE = 0.002  # it falls linearly to 0
CLIP = 0.2
GAE_LAMBDA = 0.8
ENTROPY_WEIGHT = 0.01
VALUE_WEIGHT = 0.5
MAX_GRADIENT_NORM = 0.5
POINTS_IN_A_REWARD = 8  # so that returns are of about size 1
WIDTH = 128


class ActorCritic(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
        )
        self.logits, self.value = nn.Linear(WIDTH, actions), nn.Linear(WIDTH, 1)
        nn.init.normal_(self.logits.weight, std=0.01)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
        """The policy over the legal actions, and the value of each observation."""
        # Most of an observation is 0 or 1, and asinh tames the counts and the totals.
        hidden = self.body(observations.float().asinh())
        logits = self.logits(hidden).masked_fill(~masks, -1e9)
        return Categorical(logits=logits, validate_args=False), self.value(hidden).squeeze(1)

    @torch.no_grad()
    def read(self, view: View) -> tuple[Categorical, Tensor]:
        return self(torch.from_numpy(view.observe()), torch.from_numpy(view.action_mask()))


class Greedy(Agent):
    """The trained network as an agent, for tournaments."""

    def __init__(self, network: ActorCritic) -> None:
        self.network = network

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        return self.network.read(view)[0].logits.argmax(1).numpy()


def play(network: ActorCritic, tables: Tables, rng: np.random.Generator) -> Trajectories:
    """A deal at each table. Each seat's decisions lie together, without its forced moves."""

    def sample(view: View, rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
        policy, values = network.read(view)
        actions = policy.sample()
        extras = {"log_probability": policy.log_prob(actions).numpy(), "value": values.numpy()}
        return actions.numpy(), extras

    return collect(tables, sample, rng, forced=False)


def update(network: ActorCritic, optimizer: torch.optim.Optimizer, games: Trajectories) -> float:
    """Take some steps down PPO's loss, and return the policy's entropy."""
    old_values = games.extras["value"]
    in_points = games.advantages(old_values * POINTS_IN_A_REWARD, gae_lambda=GAE_LAMBDA)
    advantages = torch.from_numpy(in_points / POINTS_IN_A_REWARD)
    returns = advantages + torch.from_numpy(old_values)
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    observations, masks = torch.from_numpy(games.observations), torch.from_numpy(games.masks)
    actions = torch.from_numpy(games.actions)
    old_log_probabilities = torch.from_numpy(games.extras["log_probability"])

    for _ in range(EPOCHS):
        for rows in torch.randperm(len(games)).tensor_split(max(len(games) // MINIBATCH, 1)):
            policy, values = network(observations[rows], masks[rows])
            ratio = (policy.log_prob(actions[rows]) - old_log_probabilities[rows]).exp()
            clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = (values - returns[rows]).square().mean()
            entropy = policy.entropy().mean()
            loss = policy_loss + VALUE_WEIGHT * value_loss - ENTROPY_WEIGHT * entropy

            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT_NORM)
            optimizer.step()
    return float(entropy.item())


def train(variant: str, deals: int, seed: int) -> ActorCritic:
    torch.manual_seed(seed)
    tables, rng = Tables(variant, TABLES, seed=seed, threads=1), np.random.default_rng(seed)
    network = ActorCritic(tables.observe().shape[1], tables.action_mask().shape[1])
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)

    for played in range(0, deals, TABLES):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - played / deals)
        entropy = update(network, optimizer, play(network, tables, rng))
        if played % (50 * TABLES) == 0:
            print(f"{played:>9,} deals, entropy {entropy:.2f}")
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description="Train PPO by self-play, and rank the result.")
    parser.add_argument("--variant", default="standard")
    parser.add_argument("--deals", type=int, default=60_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    network = train(arguments.variant, arguments.deals, arguments.seed)
    agents: dict[str, Any] = {"one-file": Greedy(network), "random": "random", "duck": "duck"}
    print(Tournament(agents, arguments.variant, deals=2000, seatings="paired").run())


if __name__ == "__main__":
    main()
