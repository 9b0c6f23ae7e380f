"""Draw speed against batch size: hearts bench sizes --json | python benchmarks/plot_sizes.py OUT"""

import json
import sys
from itertools import groupby

import matplotlib.pyplot as plt


def main(out: str) -> None:
    rows = json.load(sys.stdin)["rows"]
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for (backend, threads), group in groupby(rows, lambda row: (row["backend"], row["threads"])):
        points = [
            (row["tables"], *(row["rate"][k] for k in ("median", "low", "high"))) for row in group
        ]
        tables, median, low, high = zip(*points, strict=True)
        axes.plot(tables, median, "o-", label=f"{backend}, {threads} thread{'s' * (threads > 1)}")
        axes.fill_between(tables, low, high, alpha=0.2)
    axes.set(xscale="log", yscale="log", xlabel="tables", ylabel="decisions per second")
    axes.set_title("Mask, observation and step, standard rules")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(out, dpi=110)


if __name__ == "__main__":
    main(sys.argv[1])
