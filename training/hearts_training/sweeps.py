"""Sweeps: a run for each seed of each combination of values."""

import contextlib
import copy
import itertools
import logging
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from hearts_arena.workers import Workers
from hearts_env import FileError, HeartsError
from hearts_env.support.checks import brief, one_of, whole_number
from hearts_env.support.extras import require
from hearts_env.support.files import LOCK_FILE, AnyPath, locked
from hearts_env.support.machine import usable_cores
from hearts_env.support.options import options_of
from hearts_env.support.seeds import derive_seed
from hearts_training.groups import differing
from hearts_training.parts import Parts
from hearts_training.runs import Run, check_free
from hearts_training.settings import (
    AUTO,
    PPO,
    Settings,
    notices,
    with_former_defaults,
    with_its_method,
)

__all__ = ["MAX_RUNS", "sweep"]

MAX_RUNS = 1000
LONGEST_FOLDER_NAME = 100

log = logging.getLogger(__name__)


def sweep(
    settings: Settings,
    out: AnyPath,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    workers: int | None = None,
    ray: str | None = None,
    parts: Parts | None = None,
    watch: Callable[[Run, int, int], None] | None = None,
) -> list[Run]:
    """Train each combination of values with each seed, in folders under `out`.

    Calling it again keeps the finished runs, resumes the others, and adds any that are new.
    A run that fails does not stop the others: the error comes at the end.

    Args:
        vary: the values of each setting, as in `{"clip": [0.1, 0.2], "rules.players": [3, 4]}`.
        seeds: how many, counting up from the settings' own.
        workers: how many runs train at once. By default, as many as there are cores for.
        ray: `local`, or the address of a cluster whose workers can see `out`.
        parts: as for `train`. Each run gets its own copy of the loss terms.
        watch: given each run as it ends, how many have ended, and how many there are.
    """
    require("train", "torch", "tensorboard", "tomli_w")
    where, folder = Workers(workers, ray), Path(out)
    trials = _trials(_combinations(settings, vary or {}, seeds), folder)
    trials = _with_one_method(_as_it_began(trials), parts or Parts())
    _check_folders(folder, trials)
    if ray:  # whose workers' own notices are not shown
        for notice in {notice: None for each in trials for notice in notices(each.settings)}:
            log.warning(notice)
    threads = max(each.settings.threads or 1 for each in trials)
    if ray in (None, "local"):
        at_once = where.workers or max(usable_cores() // threads, 1)
        where = replace(where, workers=min(at_once, len(trials)))

    work, failures = _Training(Path.cwd(), folder, parts or Parts()), dict[str, list[str]]()
    with locked(folder), where.doing(work, threads) as train_all:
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

    def do(self, trial: _Trial) -> tuple[Run, str | None]:
        from hearts_training import resume, train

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
                    resume(run, parts=parts)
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
    changed = [_changed(base, dict(each)) for each in chosen]
    return [replace(each, seed=each.seed + more) for more in range(seeds) for each in changed]


def _changed(base: Settings, values: dict[str, Any]) -> Settings:
    """A table's value changes only the entries that it names."""
    changes: dict[str, Any] = {}
    for key, value in values.items():
        head, dot, entry = str(key).partition(".")
        name, value = one_of("setting", head, options_of(base)), {entry: value} if dot else value
        old = changes.get(name, getattr(base, name))
        both_tables = isinstance(old, Mapping) and isinstance(value, Mapping)
        changes[name] = {**old, **value} if both_tables else value
    if changes.keys() & {"minutes", "deals"}:
        changes = {"minutes": None, "deals": None} | changes
    return replace(base, **changes)


def _trials(combinations: list[Settings], out: Path) -> list[_Trial]:
    trials: dict[str, _Trial] = {}
    for settings, odd in zip(combinations, differing(combinations), strict=True):
        name = "".join(f"{key}={value}_" for key, value in odd.items())
        plain = re.sub(r"[^a-z0-9=+._-]+", "-", name.lower())[:LONGEST_FOLDER_NAME]
        if plain != name:
            plain += f"{derive_seed(0, name) % 2**32:08x}_"
        plain += f"seed={settings.seed}"
        if plain in trials:
            raise HeartsError(f"The run {plain} would be made twice. List each value once.")
        trials[plain] = _Trial(settings, Run(out / plain))
    return list(trials.values())


def _with_one_method(trials: list[_Trial], parts: Parts) -> list[_Trial]:
    """If `auto` means PPO for some runs, it does so for all."""
    automatic = (each.settings for each in trials if each.settings.method == AUTO)
    if len({with_its_method(each, parts).method for each in automatic}) < 2:
        return trials
    return [
        _Trial(replace(settings, method=PPO) if settings.method == AUTO else settings, run)
        for settings, run in trials
    ]


def _as_it_began(trials: list[_Trial]) -> list[_Trial]:
    """A sweep that began under former defaults goes on under them."""
    former = [_Trial(with_former_defaults(settings), run) for settings, run in trials]
    began = [run.settings == settings for settings, run in former if run.settings_file.exists()]
    return former if began and all(began) else trials


def _check_folders(out: Path, trials: list[_Trial]) -> None:
    if Run(out).settings_file.exists():
        raise FileError(f"{out} holds a single run. Choose another folder for a sweep.")
    for settings, run in trials:
        if not run.settings_file.exists():
            check_free(run)
        elif (stored := run.settings) != settings:
            odd = ", ".join(differing([stored, settings])[0]) or "seed"
            raise FileError(
                f"{run.folder} holds a run that differs in {odd}. "
                "Choose another folder, or repeat the command that made it."
            )


def _some(names: list[str]) -> str:
    return names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
