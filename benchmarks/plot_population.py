"""Draw how the population's members differ: python benchmarks/plot_population.py OUT"""

import sys
from itertools import combinations
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Patch

from hearts_arena import Tournament
from hearts_env import Tables, make_agent
from hearts_env.players import with_members

COLOURS = {"population-train": "tab:blue", "population-test": "tab:orange"}
DEALS, TABLES = 1000, 200


def disagreement(specs: list[str]) -> Any:
    """For each pair, the share of real choices in which they differ, in games among them all."""
    agents, rng = [make_agent(spec) for spec in specs], np.random.default_rng(0)
    tables, choices = Tables("standard", TABLES, seed=0, episode="match"), []
    for _ in range(128):
        view = tables.view()
        actions = np.array([agent.act(view, rng) for agent in agents])
        choices.append(actions[:, view.distinct_actions().sum(1) > 1])
        tables.step(actions[rng.integers(len(agents), size=TABLES), np.arange(TABLES)])
    chosen = np.hstack(choices)
    return (chosen[:, None] != chosen).mean(2)


def against_heuristic(spec: str) -> tuple[float, float, float]:
    """Alone among three `heuristic-v1`: its margin, half the interval, and its share of moons."""
    results = Tournament([spec, "heuristic-v1"], format="solo", deals=DEALS).run()
    margin, (_, high) = results.pairs[0]["margin"], results.pairs[0]["ci95"]
    return margin, high - margin, results.agents[0]["moon_rate"]


def main(out: str) -> None:
    specs = with_members(COLOURS)
    colours = [COLOURS[spec.partition(":")[0]] for spec in specs]
    names, rows = [spec.partition("=")[2] for spec in specs], np.arange(len(specs))
    differing = disagreement(specs)
    margins, errors, moons = np.array([against_heuristic(spec) for spec in specs]).T
    pairs = [differing[pair] for pair in combinations(rows, 2)]
    print(f"Pairs differ in {min(pairs):.0%} to {max(pairs):.0%} of their choices.")
    print(f"Margins run from {margins.min():+.1f} to {margins.max():+.1f}.")

    figure, (left, middle, right) = plt.subplots(
        1, 3, figsize=(11, 6), width_ratios=[1, 0.7, 2.3], sharey=True, layout="constrained"
    )
    left.barh(rows, margins, xerr=errors, color=colours)
    left.set_title("Margin over three\nheuristic-v1")
    middle.barh(rows, 100 * moons, color=colours)
    middle.set_title("Moons in\n100 deals")
    shades = right.imshow(100 * differing, aspect="auto", cmap="viridis")
    right.set_title("Choices in which two differ, in %")
    figure.colorbar(shades)
    left.set_yticks(rows, names)
    right.set_xticks(rows, names, rotation=90)
    for labels in (left.get_yticklabels(), right.get_xticklabels()):
        for label, colour in zip(labels, colours, strict=True):
            label.set_color(colour)
    keys = [Patch(color=colour) for colour in COLOURS.values()]
    figure.legend(keys, list(COLOURS), loc="lower left", frameon=False)
    figure.savefig(out, dpi=90)


if __name__ == "__main__":
    main(sys.argv[1])
