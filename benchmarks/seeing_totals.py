"""What a network gains in matches from seeing the totals, alone against three of an opponent.

Each match is played twice with the same cards: as usual, and with the network shown totals of 0.

python benchmarks/seeing_totals.py ppo ppo-v1
"""

import argparse
from itertools import count

import numpy as np
from numpy.typing import NDArray

from hearts_env import Agent, Tables, make_agent, variant
from hearts_env.support.seeds import derive_rng, derive_seed

RULES = variant("openspiel")
Ints = NDArray[np.int64]


def lone_deals(totals: Ints, running: Ints, deal: int, seed: int) -> Tables:
    """A table's cards depend on neither its totals nor which others are running."""
    tables, start = Tables(RULES, len(totals), episode="match", autoreset=False), 0 * totals
    start[running] = totals[running]
    tables.reset(seed=derive_seed(seed, deal), first_deal=deal, totals=start)
    return tables.copy(running, episode="deal")


def lowest_shares(agents: list[Agent], matches: int, seed: int, sees: bool) -> NDArray[np.float64]:
    """(matches,): the first agent's share of finishing lowest."""
    seats, rng = np.arange(matches) % RULES.players, derive_rng(seed, "agents")
    totals = np.zeros((matches, RULES.players), np.int64)
    for deal in count():
        if not len(running := np.flatnonzero(totals.max(1) < RULES.target)):
            break
        shown, real = (lone_deals(each, running, deal, seed) for each in (totals * sees, totals))
        while not real.done.all():
            own, actions = real.seat == seats[running], np.zeros(len(running), np.int64)
            for agent, tables, turn in zip(agents, (shown, real), (own, ~own), strict=True):
                actions[turn] = agent.act(tables.view(where=turn), rng)
            shown.step(actions)
            totals[running] += real.step(actions).scores
    lowest = totals == totals.min(1, keepdims=True)
    shares: NDArray[np.float64] = lowest[np.arange(matches), seats] / lowest.sum(1)
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description="A network's gain from seeing the totals.")
    parser.add_argument("agents", nargs=2)
    parser.add_argument("--matches", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=95)
    arguments = parser.parse_args()
    agents = [make_agent(spec, RULES) for spec in arguments.agents]
    seeing, blind = (
        100 * lowest_shares(agents, arguments.matches, arguments.seed, sees)
        for sees in (True, False)
    )
    for name, shares in {"seeing": seeing, "blind": blind, "gain": seeing - blind}.items():
        error = shares.std(ddof=1) / len(shares) ** 0.5
        print(f"{name}: {shares.mean():.1f}% ± {1.96 * error:.1f}")


if __name__ == "__main__":
    main()
