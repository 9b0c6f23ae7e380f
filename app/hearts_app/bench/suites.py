"""What each suite measures, and against what."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from hearts_app.bench import ours
from hearts_env import Tables, variant_names
from hearts_env.machine import usable_cores

SIZES = (1, 16, 256, 4096, 65_536, 1_000_000)


@dataclass(frozen=True)
class Work:
    """`set_up` is called afresh for each suite, and `yardstick` is timed turn about with it."""

    name: str
    unit: str
    set_up: Callable[[], ours.Round]
    yardstick: Callable[[], ours.Round] | None = None
    labels: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Suite:
    works: list[Work]
    yardstick_name: str = ""
    notes: tuple[str, ...] = ()


def openspiel() -> Suite:
    backends, notes = _backends()
    best = backends[-1]
    theirs: dict[str, Callable[[], ours.Round]] = {}
    if importlib.util.find_spec("pyspiel"):
        from hearts_app.bench import rival

        theirs = {"decisions": rival.decisions, "deals": rival.playouts, "games": rival.tournament_games}
    else:
        notes += ("OpenSpiel is not installed, so there are no ratios. Run: pip install open_spiel",)

    batched = f"{ours.TABLES:,} tables"
    works = [(f"{batched}, {b}, one core", "decisions", partial(ours.decisions, b)) for b in backends]
    for threads, cores in ((1, "one core"), (2, "two cores"))[: usable_cores() if best == "numba" else 1]:
        work = partial(ours.decisions, best, threads)
        works += [(f"{batched}, {best}, {cores}", "decisions", work)] * (threads > 1)
        works.append((f"  caller's buffers, {cores}", "decisions", partial(work, how="buffers")))
        works.append((f"  packed planes, {cores}", "decisions", partial(work, how="packed")))
    works += [
        (f"random playouts, {best}, one core", "deals", partial(ours.playouts, best)),
        (f"one PettingZoo table, {best}", "decisions", partial(ours.pettingzoo, best)),
        ("tournament of random agents, one core", "games", partial(ours.tournament_games)),
    ]
    return Suite([Work(n, f"{unit}/s", w, theirs.get(unit)) for n, unit, w in works], "OpenSpiel", notes)


def variants() -> Suite:
    backends, notes = _backends()
    works = [
        Work(
            f"{name}, {backend}",
            "decisions/s",
            partial(ours.decisions, backend, variant=name),
            partial(ours.decisions, backend),
            {"variant": name, "backend": backend},
        )
        for backend in backends
        for name in variant_names()
    ]
    return Suite(works, "standard", notes)


def sizes() -> Suite:
    backends, notes = _backends()
    ways = [(backend, 1) for backend in backends] + [("numba", 2)] * ("numba" in backends and usable_cores() > 1)
    works = [
        Work(
            f"{tables:,} tables, {backend}, {threads} thread{'s' * (threads > 1)}",
            "decisions/s",
            partial(ours.decisions, backend, threads, tables=tables),
            labels={"tables": tables, "backend": backend, "threads": threads},
        )
        for backend, threads in ways
        for tables in SIZES
    ]
    memory = (f"{b}: {Tables(backend=b).bytes_per_table:,} bytes of state for each table" for b in backends)
    return Suite(works, notes=(*notes, *memory))


def training() -> Suite:
    return Suite(
        [
            Work("default training, one thread", "deals/s", partial(ours.training, "deals")),
            Work("its time in steps and views", "%", partial(ours.training, "engine")),
        ]
    )


def _backends() -> tuple[list[str], tuple[str, ...]]:
    if Tables().backend == "numba":
        return ["numpy", "numba"], ()
    return ["numpy"], ("Numba is not installed. Run: pip install 'hearts-env[fast]'",)
