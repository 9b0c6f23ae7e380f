"""Drawing learning curves."""

import math
from collections.abc import Sequence

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from hearts_training.curves import group_seeds, panels
from hearts_training.runs import Run

FEW_POINTS = 40
BANDS = "A band is one run's 95% interval, or the range of several seeds."


def draw(runs: Sequence[Run], metrics: Sequence[str], axis: str) -> Figure:
    groups = group_seeds(runs)
    readers = panels(groups, metrics)
    curves = {title: [each.curve(read, axis) for each in groups] for title, read in readers.items()}
    across = min(len(curves), 3) if len(curves) != 4 else 2
    down = math.ceil(len(curves) / across)
    size = (max(4.4 * across, 6.5), 3.1 * down + 0.5 + 0.22 * len(groups))
    figure = plt.figure(figsize=size, layout="constrained")
    # Closed, a figure shows once in a notebook, and pyplot does not keep it alive.
    plt.close(figure)

    for place, (title, by_group) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(down, across, place, xlabel=axis)
        axes.set_title(title, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if axis == "deals":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        for index, curve in enumerate(by_group):
            if curve is not None:
                colour, marker = f"C{index}", "." * (len(curve.x) <= FEW_POINTS)
                axes.plot(curve.x, curve.y, color=colour, marker=marker, linewidth=1.2)
                axes.fill_between(curve.x, curve.low, curve.high, color=colour, alpha=0.2, lw=0)

    lines = [Line2D([], [], color=f"C{index}") for index in range(len(groups))]
    labels = [group.label.replace("$", r"\$") for group in groups]
    figure.legend(
        lines, labels, loc="outside lower center", title=BANDS, title_fontsize=8, frameon=False
    )
    return figure
