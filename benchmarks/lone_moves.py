"""How long agents take over a move at a lone table. They take turns at the same positions.

python benchmarks/lone_moves.py expert ppo-search-v2
"""

import argparse
import time

import numpy as np

from hearts_env import Tables, make_agent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--deals", type=int, default=8)
    arguments = parser.parse_args()
    tables, rng = Tables("openspiel", 1, seed=77, threads=1), np.random.default_rng(0)
    agents = [make_agent(spec, tables.rules) for spec in arguments.agents]
    seconds, deals = [], -1
    while deals < arguments.deals:
        view, times, actions = tables.view(), [], []
        for agent in agents:
            started = time.process_time()
            actions.append(agent.act(view, rng))
            times.append(time.process_time() - started)
        if deals >= 0:  # The first deal compiles.
            seconds.append(times)
        deals += int(tables.step(actions[0]).deal_ended[0])
    for spec, own in zip(arguments.agents, 1000 * np.array(seconds).T, strict=True):
        print(f"{spec}: {own.mean():.2f} ms a move, forced ones too, and {own.max():.0f} at most")


if __name__ == "__main__":
    main()
