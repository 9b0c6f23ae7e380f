"""Running a suite, and showing what it measured."""

import os
import platform
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any

from hearts_app.bench.suites import Suite, Work
from hearts_env.support.columns import columns
from hearts_env.support.machine import usable_cores
from hearts_env.support.progress import progress_bar

VERSION = 1


def measure(name: str, suite: Suite, repeats: int, seconds: float) -> dict[str, Any]:
    rows = []
    with progress_bar(True, len(suite.works), unit=" rows") as bar:
        for work in suite.works:
            with _on_cores(work.cores):
                rows.append(_measure(work, repeats, seconds))
            bar.update()
    return {
        "version": VERSION,
        "suite": name,
        "machine": _machine(),
        "repeats": repeats,
        "yardstick": suite.yardstick_name,
        "rows": rows,
        "notes": list(suite.notes),
    }


def as_text(measured: dict[str, Any]) -> str:
    compared = any("ratio" in row for row in measured["rows"])
    table = [
        ["work", "unit", "median", *([measured["yardstick"], "ratio"] if compared else []), "range"]
    ]
    for row in measured["rows"]:
        cells = [row["work"], row["unit"], _number(row["rate"]["median"])]
        if compared:
            cells += [
                _number(row["yardstick_rate"]["median"]),
                f"{_number(row['ratio']['median'])}x",
            ]
        spread = row["ratio" if compared else "rate"]
        table.append([*cells, f"{_number(spread['low'])} to {_number(spread['high'])}"])
    machine = measured["machine"]
    versions = ", ".join(f"{name} {version}" for name, version in machine["versions"].items())
    heading = f"{machine['processor']}, {machine['cores']} cores. {versions}."
    method = f"The median and range of {measured['repeats']} rounds."
    return "\n".join([heading, "", columns(table, left=2), "", method, *measured["notes"]])


@contextmanager
def _on_cores(cores: int | None) -> Iterator[None]:
    """Only Linux can keep a process to some of its cores."""
    with ExitStack() as stack:
        if cores and hasattr(os, "sched_setaffinity"):
            stack.callback(os.sched_setaffinity, 0, allowed := os.sched_getaffinity(0))
            os.sched_setaffinity(0, sorted(allowed)[:cores])
        yield


def _measure(work: Work, repeats: int, seconds: float) -> dict[str, Any]:
    """The two sides take turns, so that a slow spell of the machine falls on both."""
    sides = [work.set_up(), *([work.yardstick()] if work.yardstick else [])]
    for warm_up in sides:
        warm_up(0.001)
    rates = list(zip(*([side(seconds) for side in sides] for _ in range(repeats)), strict=True))
    row = {"work": work.name, "unit": work.unit, **work.labels, "rate": _spread(rates[0])}
    if work.yardstick:
        ratios = [ours / theirs for ours, theirs in zip(*rates, strict=True)]
        row |= {"yardstick_rate": _spread(rates[1]), "ratio": _spread(ratios)}
    return row


def _spread(values: Any) -> dict[str, float]:
    return {"median": median(values), "low": min(values), "high": max(values)}


def _number(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:#.3g}"


def _machine() -> dict[str, Any]:
    versions = {"Python": platform.python_version()}
    for package in ("hearts-env", "numpy", "numba", "open_spiel", "jax", "pgx"):
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            continue
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor() or platform.machine()
    return {"processor": processor, "cores": usable_cores(), "versions": versions}
