"""The recipe of `ppo-search`'s belief: watch `ppo-v1` play, and learn who holds the hidden cards.

python training/recipes/belief.py agents/hearts_agents/weights/belief.safetensors
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural.belief import Belief
from hearts_env import Agent, Tables, make_agent, variant
from hearts_env.cards import unpack
from hearts_training import Optimizer

RULES = variant("openspiel")
DEALS = 160_000
SEED = 0
TABLES = 2000
# A deal's positions are much alike, so a share of them teaches nearly as much as all.
SHARE_WATCHED = 0.25
MINIBATCH = 512
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05


def watch(player: Agent, deals: int, rng: np.random.Generator) -> list[Tensor]:
    """The evidence in positions from play, and last the other seats' hands: (n, seats, cards)."""
    tables = Tables(RULES, deals, seed=int(rng.integers(2**62)), autoreset=False, threads=1)
    actions, examples = np.zeros(deals, np.int64), []
    while (running := ~tables.done).any():
        view = tables.view(where=running)
        actions[running] = player.act(view, rng)
        watched = view.in_phase("play") & (rng.random(len(view)) < SHARE_WATCHED)
        if watched.any():
            seen = view[watched]
            others = (seen.seat[:, None] + np.arange(1, RULES.players)) % RULES.players
            hands = np.take_along_axis(tables.hands()[running][watched], others, 1)
            examples.append((*Belief.read(seen), torch.from_numpy(unpack(hands))))
        tables.step(actions)
    return [torch.cat(parts) for parts in zip(*examples, strict=True)]


def fit(player: Agent, deals: int) -> Belief:
    torch.manual_seed(SEED)
    belief, rng = Belief(RULES), np.random.default_rng(SEED)
    optimizer = Optimizer(belief=belief)
    for done in range(0, deals, TABLES):
        *evidence, held = watch(player, min(TABLES, deals - done), rng)
        surprise = 0.0
        for rows in torch.randperm(len(held)).split(MINIBATCH):
            log_chances = belief(*(part[rows] for part in evidence))
            loss = -(log_chances * held[rows]).sum()
            rates = {"belief": LEARNING_RATE * (1 - done / deals)}
            optimizer.step(loss / MINIBATCH, rates, WEIGHT_DECAY)
            surprise += loss.item()
        even = evidence[-1].sum(1)[held.any(1)].log().sum().item()
        print(f"{done:>7} deals: {(even - surprise) / len(held):.2f} nats better than even odds")
    return belief


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit a belief to a policy's play.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--policy", default="ppo-v1")
    parser.add_argument("--deals", type=int, default=DEALS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    player = make_agent(f"{arguments.policy}:temperature=1", RULES)
    started = time.perf_counter()
    belief = fit(player, arguments.deals)
    seconds = round(time.perf_counter() - started, 1)
    belief.save(arguments.out, {"deals": arguments.deals, "seconds": seconds, "threads": 1})


if __name__ == "__main__":
    main()
