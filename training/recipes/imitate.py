"""Teach a new network another agent's policy, so that self-play need not find it again.

python training/recipes/imitate.py runs/imitation.safetensors
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Checkpoint, Choices, Network
from hearts_env import Agent, Tables, make_agent, variant
from hearts_training.optimizer import Optimizer

RULES = variant("openspiel")
NETWORK = "rules-scorer"
SETTINGS = {"width": 192, "depth": 2, "card_width": 96, "card_depth": 1, "gated": False}
DEALS = 200_000
SEED = 0
TABLES = 1000
MINIBATCH = 1024
LEARNING_RATE = 0.008
WEIGHT_DECAY = 0.05


def watch(
    teacher: Agent, student: Network, deals: int, rng: np.random.Generator
) -> tuple[Choices, Tensor]:
    """The student's inputs at the teacher's real decisions, and the teacher's chances of each."""
    tables = Tables(RULES, deals, seed=int(rng.integers(2**62)), autoreset=False, threads=1)
    actions, choices, targets = np.zeros(deals, np.int64), [], []
    while (running := ~tables.done).any():
        view = tables.view(where=running)
        chances, candidates = np.asarray(teacher.probabilities(view)), student.candidates(view)
        actions[running] = (chances / rng.exponential(size=chances.shape)).argmax(1)
        if (real := candidates.sum(1) > 1).any():
            choices.append(student.choices(view[real], candidates[real]))
            targets.append(torch.from_numpy(chances[real]).float())
        tables.step(actions)
    return Choices.join(choices), torch.cat(targets)


def fit(teacher: Agent, student: Network, deals: int) -> None:
    rng, optimizer = np.random.default_rng(SEED), Optimizer(student.named_parameters())
    for done in range(0, deals, TABLES):
        choices, chances = watch(teacher, student, min(TABLES, deals - done), rng)
        divergence = 0.0
        for rows in torch.randperm(len(choices)).split(MINIBATCH):
            some = choices.take(rows)
            target = some.padded(chances[rows[some.row], some.action]).clamp(min=0)
            log_policy = some.padded(student(some)).log_softmax(1)
            loss = (torch.xlogy(target, target) - target * log_policy).sum()
            (loss / MINIBATCH).backward()
            optimizer.step(LEARNING_RATE * (1 - done / deals), WEIGHT_DECAY)
            divergence += loss.item()
        print(f"{done:>7} deals: {divergence / len(choices):.3f} nats from the teacher", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Teach a new network another agent's policy.")
    parser.add_argument("out", type=Path)
    parser.add_argument("--teacher", default="ppo-v1")
    parser.add_argument("--deals", type=int, default=DEALS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    student, started = Checkpoint.untrained(NETWORK, RULES, SETTINGS), time.process_time()
    fit(make_agent(arguments.teacher, RULES), student.network, arguments.deals)
    seconds = round(time.process_time() - started, 1)
    budget = {"deals": arguments.deals, "seconds": seconds, "threads": 1}
    replace(student, budget=budget).save(arguments.out)


if __name__ == "__main__":
    main()
