"""Learning curves as numbers. Runs whose settings differ only in the seed make one curve."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hearts_env import FileError, HeartsError
from hearts_env.support.checks import one_of, printable
from hearts_training.runs.folder import Run
from hearts_training.studies.seed_statistics import Numbers, half_widths

MARGIN = "margin"
AXES = {"deals": ("deals", 1), "minutes": ("seconds", 60), "updates": ("update", 1)}
UNITS = {
    "moon_rate": "moons per deal",
    "entropy": "nats",
    "kl": "nats",
    "clip_fraction": "share of decisions",
    "explained_variance": "share of the returns' variance",
    "progress": "share of the budget",
    "engine_seconds": "seconds per update",
}

Row = dict[str, Any]
# Gives a row's value with its low and high, or None if the row has no such value.
Reader = Callable[[Row], Any]


class Curve(NamedTuple):
    x: Numbers
    y: Numbers
    low: Numbers
    high: Numbers


class Panel(NamedTuple):
    title: str
    unit: str
    read: Reader


class Group:
    """The seeds of one experiment."""

    def __init__(self, name: str, runs: Sequence[Run]) -> None:
        self.rows = {run: run.metrics for run in runs}
        for run, rows in self.rows.items():
            if not rows:
                raise FileError(f"{run.folder} has no updates to plot. Train it for longer.")
        self.label = name + f" ({len(runs)} seeds)" * (len(runs) > 1)

    def curve(self, read: Reader, axis: str) -> Curve | None:
        """One run's values and intervals, or those of the mean of several as far as all go."""
        key, unit = AXES[axis]
        each = []
        for run, rows in self.rows.items():
            try:
                found = [(row[key] / unit, *values) for row in rows if (values := read(row))]
                each += [Curve(*np.array(found, np.float64).T)] if found else []
            except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
                raise FileError(f"{run.metrics_file} is damaged: a figure is missing.") from None
        if len(each) <= 1:
            return each[0] if each else None
        x = min(each, key=lambda curve: curve.x[-1]).x
        y = np.array([np.interp(x, curve.x, curve.y) for curve in each])
        # Each seed is evaluated on deals of its own, so their spread holds the deals' luck too.
        mean, half = y.mean(0), half_widths(y)
        return Curve(x, mean, mean - half, mean + half)


def panels(groups: Sequence[Group], metrics: Sequence[str] | None) -> list[Panel]:
    """`margin` makes a panel for each baseline. None stands for the usual ones that are logged."""
    rows = [row for group in groups for each in group.rows.values() for row in each]
    plain = {name: None for row in rows for name in row if name != "margins"}
    margins = (row["margins"] for row in rows if isinstance(row.get("margins"), dict))
    baselines = {name: None for each in margins for name in each}
    if metrics is None:
        metrics = [MARGIN, *(name for name in ("moon_rate", "entropy") if name in plain)]
    found = []
    for metric in dict.fromkeys(one_of("metric", each, [MARGIN, *plain]) for each in metrics):
        if metric == MARGIN:
            found += [
                Panel(f"margin over {printable(name)}", _margin_unit(groups, name), _margin(name))
                for name in baselines
            ]
        else:
            title = printable(metric).replace("_", " ")
            found.append(Panel(title, UNITS.get(metric, title), _plain(metric)))
    if not found:
        raise HeartsError("These runs hold no evaluations. Choose a metric such as entropy.")
    return found


def _margin_unit(groups: Sequence[Group], baseline: str) -> str:
    units = set()
    for run, rows in (each for group in groups for each in group.rows.items()):
        margins = rows[-1].get("margins")
        last = margins.get(baseline) if isinstance(margins, dict) else None
        on_deals = isinstance(last, dict) and last.get("episode") == "deal"
        side = "team" if (settings := run.settings).game.teams else "seat"
        units.add(f"per {side} per {'deal' if on_deals else settings.episode}")
    return f"points {' or '.join(sorted(units))}"


def _margin(baseline: str) -> Reader:
    def read(row: Row) -> Any:
        found = row.get("margins", {}).get(baseline)
        return found and (found["margin"], *(found["ci95"] or [found["margin"]] * 2))

    return read


def _plain(metric: str) -> Reader:
    return lambda row: [row[metric]] * 3 if metric in row else None
