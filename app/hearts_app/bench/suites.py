"""What each suite measures, and against what."""

import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hearts_app.bench import ours
from hearts_app.bench import users as felt
from hearts_env import Tables, variant_names
from hearts_env.support.extras import require
from hearts_env.support.machine import usable_cores

SIZES = (1, 16, 256, 4096, 65_536, 1_000_000)
SIZES_FOR_THREADS = (256, 1024, 2048, 4096, 16_384, 65_536)


@dataclass(frozen=True)
class Work:
    """`set_up` is called afresh for each suite, and `yardstick` is timed turn about with it."""

    name: str
    unit: str
    set_up: Callable[[], felt.Round]
    yardstick: Callable[[], felt.Round] | None = None
    labels: dict[str, object] = field(default_factory=dict)
    cores: int | None = None


@dataclass(frozen=True)
class Suite:
    works: list[Work]
    yardstick_name: str = ""
    notes: tuple[str, ...] = ()


def users() -> Suite:
    has_torch = importlib.util.find_spec("torch") is not None
    rows = [row for row in felt.ROWS if has_torch or "train" not in row[0]]
    works = [Work(name, unit, set_up, cores=cores) for name, unit, cores, set_up in rows]
    return Suite(works, notes=("One core, unless a row says two.", *_backends()[1]))


def openspiel() -> Suite:
    backends, notes = _backends()
    best = backends[-1]
    batched = f"{ours.TABLES:,} tables"
    rows: list[tuple[Any, ...]] = []
    for backend, threads in _backends_and_threads(backends):
        cores, work = (
            "two cores" if threads > 1 else "one core",
            partial(ours.decisions, backend, threads),
        )
        rows.append((f"{batched}, {backend}, {cores}", "decisions/s", work, "api"))
        if backend == best:
            rows.append(
                ("  one call, into buffers", "decisions/s", partial(work, how="one call"), "api")
            )
            rows.append(
                ("  packed, into buffers", "decisions/s", partial(work, how="packed"), "api")
            )
    rows.append(
        (f"one PettingZoo table, {best}", "decisions/s", partial(ours.pettingzoo, best), "api")
    )
    playouts, games = partial(ours.playouts, best), ours.tournament_games
    theirs: dict[str, Callable[[], felt.Round]] = {}
    if importlib.util.find_spec("pyspiel"):
        from hearts_app.bench import rival

        theirs = {
            "api": rival.decisions,
            "rollouts": rival.playouts,
            "bots": rival.tournament_games,
        }
        rows += [
            ("playouts, against rollouts that skip dealing", "deals/s", playouts, "rollouts"),
            ("  against evaluate_bots, which deals", "deals/s", playouts, "bots"),
            ("random tournament, against evaluate_bots", "games/s", games, "bots"),
        ]
    else:
        notes += (
            "OpenSpiel is not installed, so there are no ratios. Run: pip install open_spiel",
        )
        rows += [("playouts", "deals/s", playouts, ""), ("random tournament", "games/s", games, "")]
    works = [Work(name, unit, work, theirs.get(yardstick)) for name, unit, work, yardstick in rows]
    return Suite(works, "OpenSpiel", notes)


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
    works = [
        Work(
            f"tables: {tables:,}, {backend}, threads: {threads}",
            "decisions/s",
            partial(ours.decisions, backend, threads, tables=tables),
            labels={"tables": tables, "backend": backend, "threads": threads},
        )
        for backend, threads in _backends_and_threads(backends)
        for tables in SIZES
    ]
    memory = (
        f"{b}: {Tables(backend=b).bytes_per_table:,} bytes of state for each table"
        for b in backends
    )
    return Suite(works, notes=(*notes, *memory))


def threads() -> Suite:
    works = [
        Work(
            f"tables: {tables:,}, {label}",
            "decisions/s",
            partial(ours.decisions, "numba", 2, tables=tables, how=how),
            partial(ours.decisions, "numba", 1, tables=tables, how=how),
            {"tables": tables, "how": how},
        )
        for how, label in {"plain": "three calls", "one call": "one call"}.items()
        for tables in SIZES_FOR_THREADS
    ]
    return Suite(works, "one thread", ("Each row is two threads against one.",))


def gymnasium() -> Suite:
    works = [
        Work(
            f"512 environments, against {opponents}",
            "steps/s",
            partial(felt.vector_steps, 512, opponents),
            partial(felt.vector_steps, 512, opponents, "sync"),
        )
        for opponents in ("heuristic", "random")
    ]
    return Suite(works, "SyncVectorEnv", _backends()[1])


def training() -> Suite:
    return Suite(
        [
            Work("PPO, one thread", "deals/s", partial(felt.training_deals, 1)),
            Work("its time in steps and views", "%", ours.engine_share),
        ]
    )


def jax() -> Suite:
    require("jax", "jax")
    from hearts_app.bench import in_jax

    batched = f"{ours.TABLES:,} tables"
    notes: tuple[str, ...] = ("One core of the CPU.",)
    rows: list[tuple[str, Any, Any]] = [(batched, in_jax.steps, None)]
    if importlib.util.find_spec("pgx"):
        rows = [
            (f"{batched}, both with autoreset", in_jax.steps, in_jax.pgx_steps),
            ("  Pgx without its autoreset", in_jax.steps, partial(in_jax.pgx_steps, False)),
        ]
    else:
        notes += ("Pgx is not installed, so there are no ratios. Run: pip install pgx",)
    works = [Work(name, "steps/s", work, yardstick, cores=1) for name, work, yardstick in rows]
    return Suite(works, "Pgx", notes)


def _backends_and_threads(backends: list[str]) -> list[tuple[str, int]]:
    """Each back end on one thread, and Numba on two."""
    two_threads = [("numba", 2)] if "numba" in backends and usable_cores() > 1 else []
    return [(backend, 1) for backend in backends] + two_threads


def _backends() -> tuple[list[str], tuple[str, ...]]:
    if Tables().backend == "numba":
        return ["numpy", "numba"], ()
    return ["numpy"], ("Numba is not installed. Run: pip install 'hearts-env[fast]'",)
