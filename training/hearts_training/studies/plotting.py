"""Drawing learning curves."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hearts_env.support.checks import one_of
from hearts_env.support.extras import require
from hearts_training.studies.curves import AXES, Group, panels
from hearts_training.studies.groups import Groups, Runs, grouped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FEW_POINTS = 40
BANDS = "Bands are 95% intervals: of the mean over seeds, or of a lone run's margin."


def plot(
    *runs: Runs | Mapping[str, Runs], metrics: Sequence[str] | None = None, x: str = "deals"
) -> "Figure":
    """Learning curves. Runs that differ only in their seed share one, with a 95% interval.

    Args:
        runs: runs or folders of runs. Or one mapping from each curve's name to its runs.
        metrics: keys of the runs' metrics, and `margin` for a panel against each baseline. By
            default the margins, the moon rate, and the entropy if the method logs it.
        x: `deals`, `minutes` or `updates`.
    """
    require("plot", "matplotlib")
    names = [metrics] if isinstance(metrics, str) else metrics
    given: Any = runs[0] if len(runs) == 1 else runs
    return _draw(grouped(given), names, one_of("x", x, AXES))


def _draw(runs: Groups, metrics: Sequence[str] | None, axis: str) -> "Figure":
    import matplotlib.pyplot as plt
    from matplotlib.lines import Line2D
    from matplotlib.ticker import EngFormatter

    groups = [Group(*each) for each in runs.items()]
    curves = {p: [each.curve(p.read, axis) for each in groups] for p in panels(groups, metrics)}
    across = min(len(curves), 3) if len(curves) != 4 else 2
    down = math.ceil(len(curves) / across)
    size = (max(4.4 * across, 6.5), 3.1 * down + 0.5 + 0.22 * len(groups))
    figure = plt.figure(figsize=size, layout="constrained")
    # Closed, a figure shows once in a notebook, and pyplot does not keep it alive.
    plt.close(figure)

    for place, (panel, by_group) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(down, across, place, xlabel=f"{axis} of training")
        axes.set_title(panel.title, parse_math=False)
        axes.set_ylabel(panel.unit, parse_math=False)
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
