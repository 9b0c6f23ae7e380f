"""Sweeps: a run for each seed of each combination of values."""

import contextlib
import copy
import itertools
import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from hearts_arena.workers import Workers
from hearts_env import FileError, HeartsError
from hearts_env.support.checks import brief, whole_number
from hearts_env.support.files import LOCK_FILE, AnyPath, locked
from hearts_env.support.machine import usable_cores
from hearts_env.support.seeds import derive_seed
from hearts_training.launch import require_training, resume, train
from hearts_training.methods.parts import Parts
from hearts_training.runs.folder import Run, check_free
from hearts_training.settings import Settings, notices
from hearts_training.studies.experiments import differences, experiments
from hearts_training.studies.groups import runs_in

__all__ = ["MAX_RUNS", "resume_sweep", "sweep"]

MAX_RUNS = 1000
LONGEST_FOLDER_NAME = 100

log = logging.getLogger(__name__)

SweepWatcher = Callable[[Run, int, int], None]


def sweep(
    settings: Settings,
    out: AnyPath,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    workers: int | None = None,
    ray: str | None = None,
    parts: Parts | None = None,
    watch: SweepWatcher | None = None,
) -> list[Run]:
    """Train each combination of values with each seed, in folders under `out`.

    Calling it again keeps the finished runs, resumes the others, and adds any that are new.
    A run that fails does not stop the others: the error comes at the end.

    Args:
        vary: the values of each setting, as in `{"clip": [0.1, 0.2], "rules.players": [3, 4]}`.
            A method's own settings go by their names, whichever method it is.
        seeds: how many, counting up from the settings' own.
        workers: how many runs train at once. By default, as many as there are cores for.
        ray: `local`, or the address of a cluster whose workers can see `out`.
        parts: as for `train`. Each run gets its own copy of the loss terms.
        watch: given each run as it ends, how many have ended, and how many there are.
    """
    require_training()
    where, folder, parts = Workers(workers, ray), Path(out), parts or Parts()
    if Run(folder).settings_file.exists():
        raise FileError(f"{folder} holds a single run. Choose another folder for a sweep.")
    trials = _planned(_combinations(settings, vary or {}, seeds), folder, parts)
    return _train_all(trials, _Training(Path.cwd(), folder, parts, {}), where, watch)


def resume_sweep(
    out: AnyPath,
    *,
    deals: int | None = None,
    minutes: float | None = None,
    workers: int | None = None,
    ray: str | None = None,
    parts: Parts | None = None,
    watch: SweepWatcher | None = None,
) -> list[Run]:
    """Resume each run that a sweep has begun, under its own settings and any new budget."""
    require_training()
    if not (trials := [_Trial(run.settings, run) for run in runs_in(out)]):
        raise FileError(f"{out} holds no runs. Check the path.")
    work = _Training(Path.cwd(), Path(out), parts or Parts(), {"deals": deals, "minutes": minutes})
    return _train_all(trials, work, Workers(workers, ray), watch)


def _train_all(
    trials: list["_Trial"], work: "_Training", where: Workers, watch: SweepWatcher | None
) -> list[Run]:
    if where.ray:  # whose workers' own notices are not shown
        for notice in {notice: None for each in trials for notice in notices(each.settings)}:
            log.warning(notice)
    threads = max(each.settings.threads or 1 for each in trials)
    if where.ray in (None, "local"):
        at_once = where.workers or max(usable_cores() // threads, 1)
        where = replace(where, workers=min(at_once, len(trials)))

    failures: dict[str, list[str]] = {}
    with locked(work.out), where.doing(work, threads) as train_all:
        for ended, (run, failure) in enumerate(train_all(trials), 1):
            if failure:
                failures.setdefault(failure, []).append(run.folder.name)
            elif watch:
                watch(run, ended, len(trials))
    if failures:
        causes = (f"\n{_some(sorted(names))}: {cause}" for cause, names in failures.items())
        failed = sum(map(len, failures.values()))
        raise HeartsError(f"{failed} of the {len(trials)} runs failed.{''.join(causes)}")
    return [each.run for each in trials]


class _Trial(NamedTuple):
    settings: Settings
    run: Run


@dataclass(frozen=True)
class _Training:
    """Paths in the settings, like `out`, start from the caller's working directory."""

    directory: Path
    out: Path
    parts: Parts
    new_budget: dict[str, Any]

    def do(self, trial: _Trial) -> tuple[Run, str | None]:
        if not (self.directory.is_dir() and (self.directory / self.out / LOCK_FILE).exists()):
            raise FileError(
                f"A worker cannot see {self.directory / self.out}. "
                "Start the sweep in a folder that is on a disk which the cluster shares."
            )
        settings, run = trial
        parts = replace(self.parts, losses=copy.deepcopy(dict(self.parts.losses)))
        try:
            with contextlib.chdir(self.directory):
                if run.settings_file.exists():
                    resume(run, parts=parts, **self.new_budget)
                else:
                    train(settings, run, parts=parts)
        except HeartsError as error:
            return run, str(error)
        return run, None

    def close(self) -> None:
        """It holds nothing between runs."""


def _combinations(base: Settings, vary: Mapping[str, Iterable[Any]], seeds: int) -> list[Settings]:
    """Seed by seed, so that a sweep which is cut short has some of every combination."""
    seeds, lists = whole_number("seeds", seeds, 1, MAX_RUNS), {}
    for name, values in vary.items():
        listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
        lists[name] = list(itertools.islice(values, MAX_RUNS + 1)) if listed else []
        if not lists[name]:
            raise HeartsError(f"Give a list of values for {name}, not {brief(values)}.")
    if seeds * math.prod(map(len, lists.values())) > MAX_RUNS:
        raise HeartsError(f"A sweep makes at most {MAX_RUNS:,} runs. Give fewer seeds or values.")
    # With the cores divided among the runs instead, results would depend on the machine.
    base = replace(base, threads=base.threads or 1)
    chosen = (zip(lists, values, strict=True) for values in itertools.product(*lists.values()))
    changed = [base.changed(dict(each)) for each in chosen]
    return [replace(each, seed=each.seed + more) for more in range(seeds) for each in changed]


def _planned(combinations: list[Settings], out: Path, parts: Parts) -> list[_Trial]:
    """Each combination with the run that already trains it, or else with a folder for a new one."""
    from hearts_training.runs.decisions import decide

    decided = [decide(each) for each in combinations]
    stored = {run: run.read() for run in runs_in(out)}
    began = [settings for settings, _ in stored.values()]
    wanted = _with_the_precision_of(began, [each.settings for each in decided])
    found = experiments([*wanted, *began])
    marks = [(found.index(e), s.seed) for e, s in zip(found, [*wanted, *began], strict=True)]
    existing = dict(zip(marks[len(wanted) :], stored, strict=True))

    trials: dict[tuple[int, int], _Trial] = {}
    names = _folder_names(combinations)
    for settings, (_, method, code), mark, name in zip(wanted, decided, marks, names, strict=False):
        if mark in trials:
            raise HeartsError(f"The run {name} would be made twice. List each value once.")
        parts.check_use(settings.method, method.takes_parts)
        if run := existing.get(mark):
            stored[run][1].with_code(code | parts.digests(), run.folder)
        else:
            _check_free_for(settings, run := Run(out / name))
        trials[mark] = _Trial(settings, run)
    return list(trials.values())


def _with_the_precision_of(began: list[Settings], wanted: list[Settings]) -> list[Settings]:
    """Where it is left open, a sweep that moves to another machine keeps its precision."""
    if len(precisions := {each.precision for each in began} - {"auto"}) != 1:
        return wanted
    return [replace(s, precision=min(precisions)) if s.precision == "auto" else s for s in wanted]


def _folder_names(combinations: list[Settings]) -> Iterator[str]:
    for settings, odd in zip(combinations, differences(experiments(combinations)), strict=True):
        name = "".join(f"{key}={value}_" for key, value in odd.items())
        plain = re.sub(r"[^a-z0-9=+._-]+", "-", name.lower())[:LONGEST_FOLDER_NAME]
        if plain != name:
            plain += f"{derive_seed(0, name) % 2**32:08x}_"
        yield f"{plain}seed={settings.seed}"


def _check_free_for(settings: Settings, run: Run) -> None:
    if run.settings_file.exists():
        odd = ", ".join(differences(experiments([run.settings, settings]))[0]) or "seed"
        raise FileError(
            f"{run.folder} holds a run that differs in {odd}. Choose another folder, or go on "
            "with the runs that are there by --resume alone."
        )
    check_free(run)


def _some(names: list[str]) -> str:
    return names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
