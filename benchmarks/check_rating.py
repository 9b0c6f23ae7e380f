"""How much `hearts rate` gains, and how often its intervals hold the long-run margin.

    python benchmarks/check_rating.py OPPONENT AGENT... [--samples 20] [--named]

Each agent sits alone against the opponent, for many samples of 100 deals. Unless it is `--named`,
it is recorded as `you`, so that its policy counts as unknown, like a person's.
"""

import argparse
import time

import numpy as np

from hearts_arena import rate, record_games
from hearts_env import Seating, Tables, make_agent

DEALS, LONG_RUN = 100, 250_000
HEADINGS = "| agent | long run | bias | raw ± | rated ± | worth | covered | seconds |"


def long_run_margin(agent: str, opponent: str) -> float:
    tables = Tables("standard", LONG_RUN, seed=0, autoreset=False)
    players = [make_agent(each, tables.rules) for each in (agent, opponent)]
    results = Seating(tables, players, [0, 1, 1, 1]).play(np.random.default_rng(0))
    return float(sum(each.rewards[:, 0].mean(dtype=float) for each in results))


def row(agent: str, opponent: str, samples: int, named: bool) -> str:
    name, truth = agent if named else "you", long_run_margin(agent, opponent)
    seats = {name: agent} | {f"{opponent}#{seat}": opponent for seat in (2, 3, 4)}
    games = list(record_games(seats, deals=samples * DEALS, fixed_seats=True, seed=1, workers=1))
    started = time.process_time()
    ratings = [rate(games[at : at + DEALS], name, seed=at) for at in range(0, len(games), DEALS)]
    seconds = (time.process_time() - started) / samples
    rated, raw = np.array([(each.ci95, each.raw.ci95) for each in ratings]).transpose(1, 0, 2)
    errors, widths = rated.mean(1) - truth, [np.mean(np.diff(each) ** 2) for each in (raw, rated)]
    covered = np.count_nonzero((rated[:, 0] < truth) & (truth < rated[:, 1]))
    cells = [
        f"`{agent}`",
        f"{truth:+.2f}",
        f"{errors.mean():+.2f} ± {2 * errors.std(ddof=1) / samples**0.5:.2f}",
        *(f"{width**0.5 / 2:.2f}" for width in widths),
        f"{widths[0] / widths[1]:.1f}",
        f"{covered} of {samples}",
        f"{seconds:.1f}",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent")
    parser.add_argument("agents", nargs="+")
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--named", action="store_true")
    given = parser.parse_args()
    print(HEADINGS)
    for each in given.agents:
        print(row(each, given.opponent, given.samples, given.named), flush=True)
