"""Training by self-play on `Tables`. torch is loaded only when training starts."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hearts_env.support.checks import one_of
from hearts_env.support.extras import require
from hearts_env.support.files import AnyPath
from hearts_training.best_response import LowerBound, exploitability_bound
from hearts_training.comparing import compare
from hearts_training.comparison import Comparison
from hearts_training.curves import AXES
from hearts_training.groups import Runs, grouped
from hearts_training.parts import Parts
from hearts_training.runs import Run
from hearts_training.settings import Settings
from hearts_training.sweeps import sweep

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "Comparison",
    "LowerBound",
    "Parts",
    "Run",
    "Settings",
    "compare",
    "exploitability_bound",
    "plot",
    "resume",
    "sweep",
    "train",
]

Watcher = Callable[[dict[str, Any]], None]


def train(
    settings: Settings, out: AnyPath, *, watch: Watcher | None = None, parts: Parts | None = None
) -> Run:
    """Train into the new or empty folder `out`. `watch` is given each update's row of metrics.

    Ctrl-C finishes the update, saves, and then raises `KeyboardInterrupt`.
    """
    return _run(settings, Run(out), False, watch, parts)


def resume(folder: AnyPath, *, watch: Watcher | None = None, parts: Parts | None = None) -> Run:
    """Go on with a stopped or killed run, from its last save to the end of its budget."""
    run = Run(folder)
    return _run(run.settings, run, True, watch, parts)


def plot(
    *runs: Runs | Mapping[str, Runs],
    metrics: Sequence[str] = ("margin", "moon_rate", "entropy"),
    x: str = "deals",
) -> "Figure":
    """Learning curves. Runs that differ only in their seed share one, with a 95% interval.

    Args:
        runs: runs or folders of runs. Or one mapping from each curve's name to its runs.
        metrics: keys of the runs' metrics, and `margin` for a panel against each baseline.
        x: `deals`, `minutes` or `updates`.
    """
    require("plot", "matplotlib")
    from hearts_training.plotting import draw

    names = [metrics] if isinstance(metrics, str) else metrics
    given: Any = runs[0] if len(runs) == 1 else runs
    return draw(grouped(given), names, one_of("x", x, AXES))


def _run(
    settings: Settings, run: Run, resumed: bool, watch: Watcher | None, parts: Parts | None
) -> Run:
    require("train", "torch", "tensorboard", "tomli_w")
    from hearts_training.loop import run_training

    run_training(settings, run, resumed, watch, parts or Parts())
    return run
