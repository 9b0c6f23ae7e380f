"""Finding runs, and grouping those that are seeds of one experiment."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from hearts_agents.inference.checkpoints import read_metadata
from hearts_env import FileError, HeartsError
from hearts_env.support.checks import printable
from hearts_env.support.files import AnyPath, file_errors
from hearts_training.runs.folder import Run
from hearts_training.studies.experiments import Experiment, differences, experiments

__all__ = ["grouped", "runs_in"]

LONGEST_NAME = 60

Runs = AnyPath | Iterable[AnyPath]
"""A run, a folder of runs, or several of these."""

Groups = dict[str, list[Run]]


def grouped(runs: Runs | Mapping[str, Runs], only_finished: bool = False) -> Groups:
    """Runs that differ only in their seed, named by what sets them apart.

    A mapping gives the groups and their names itself, and a name then says if its runs are mixed.
    A run that repeats another is not a further seed, so it gets a group of its own, whose name
    says so. With `only_finished`, so does a run that has not spent its budget.
    """
    if isinstance(runs, Mapping) and runs:
        named = {printable(str(name)): find_runs(each) for name, each in runs.items()}
        places = Counter(run.folder.resolve() for group in named.values() for run in group)
        if twice := [place for place, count in places.items() if count > 1]:
            raise HeartsError(f"{twice[0]} is in two groups. Keep it in one.")
    else:
        named = _by_experiment(find_runs(runs))
    groups: Groups = {}
    set_apart: Groups = {}
    for name, group in named.items():
        seeds, flaws = _true_seeds(group, only_finished)
        if mixed := seeds and {key: None for each in differences(_of(seeds)) for key in each}:
            name += printable(f" (mixed: {', '.join(mixed)})")
        groups |= {name: seeds} if seeds else {}
        set_apart |= {printable(f"{run.folder} ({flaw})"): [run] for run, flaw in flaws.items()}
    return groups | set_apart


def find_runs(runs: Runs) -> list[Run]:
    """Each run once. A folder that is not a run stands for the runs in it."""
    found: dict[Path, Run] = {}
    for run in map(Run, [runs] if isinstance(runs, str | os.PathLike) else runs):
        with file_errors("read", run):
            is_run, within = run.settings_file.is_file(), runs_in(run)
        if not (is_run or within):
            raise FileError(
                f"{run.folder} is not a training run, nor a folder of runs: "
                "there is no settings.toml."
            )
        for each in [run] if is_run else within:
            found.setdefault(each.folder.resolve(), each)
    if not found:
        raise HeartsError("There are no runs. Name at least one run's folder.")
    return list(found.values())


def runs_in(folder: AnyPath) -> list[Run]:
    """The runs whose folders lie directly in this one, as those of a sweep do."""
    with file_errors("read", folder):
        return [Run(each.parent) for each in sorted(Path(folder).glob("*/settings.toml"))]


def _of(runs: list[Run]) -> list[Experiment]:
    settings, records = zip(*(run.read() for run in runs), strict=True)
    return experiments(settings, records)


def _by_experiment(runs: list[Run]) -> Groups:
    found = _of(runs)
    by_first: dict[int, list[Run]] = {}
    for run, experiment in zip(runs, found, strict=True):
        by_first.setdefault(found.index(experiment), []).append(run)
    groups = list(by_first.values())
    by_value = [
        " ".join(f"{name}={value}" for name, value in odd.items())
        for odd in differences([found[first] for first in by_first])
    ]
    namings = [list(map(_shared_path, groups)), [str(group[0].folder) for group in groups]]
    if len(groups) > 1 and max(map(len, by_value)) <= LONGEST_NAME:
        namings.insert(0, by_value)
    names = next(each for each in namings if len(set(each)) == len(groups))
    return dict(zip(map(printable, names), groups, strict=True))


def _true_seeds(runs: list[Run], only_finished: bool) -> tuple[list[Run], dict[Run, str]]:
    """The runs that count as independent seeds, and what is wrong with each of the others."""
    flaws, found = dict[Run, str](), _of(runs)
    first_with: dict[object, Run] = {}
    # In order of their paths, so that the order of the arguments does not decide which one counts.
    for run, experiment in sorted(zip(runs, found, strict=True), key=lambda each: str(each[0])):
        marks: list[object] = [(found.index(experiment), run.settings.seed)]
        if run.policy_file.exists():
            marks.append(read_metadata(run.policy_file)["sha256"])
        if only_finished and not run.finished:
            flaws[run] = "unfinished"
        elif earlier := [first_with[mark] for mark in marks if mark in first_with]:
            flaws[run] = f"repeats {earlier[0].folder}"
        else:
            first_with |= dict.fromkeys(marks, run)
    return [run for run in runs if run not in flaws], flaws


def _shared_path(runs: list[Run]) -> str:
    paths = [str(run.folder) for run in runs]
    shared = os.path.commonprefix(paths)  # noqa: RUF071  (of text, not of whole folders)
    return shared + "*" * (len(runs) > 1)
