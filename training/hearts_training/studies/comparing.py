"""`compare`: playing groups of runs against one opponent, on the same deals."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hearts_agents.user_code.classes import file_of
from hearts_arena import Tournament
from hearts_env import HeartsError, Rules, make_agent, variant
from hearts_env.game import describe
from hearts_env.players import AgentSpec
from hearts_env.support.checks import printable
from hearts_env.support.files import AnyPath
from hearts_training.runs.folder import Run
from hearts_training.studies.comparison import Comparison
from hearts_training.studies.groups import Runs, grouped
from hearts_training.studies.seed_statistics import Numbers

DEFAULT_MATCHES = 100
# A tournament's memory grows with the square of its agents.
RUNS_IN_A_TOURNAMENT = 15


def compare(
    runs: Runs | Mapping[str, Runs],
    against: AgentSpec,
    rules: Rules | str | None = None,
    *,
    deals: int | None = None,
    matches: int | None = None,
    seatings: str = "all",
    seed: int = 0,
    networks: Sequence[AnyPath] = (),
    workers: int | None = None,
    ray: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Each group's margin over `against`, and the differences between the groups.

    Args:
        runs: runs or folders of runs, which are grouped by their settings. Or a mapping from
            names of your choice to each group's runs.
        rules: by default, those that the runs were trained on.
        networks: the files of code that the runs' networks are in. No other file is run.

    A run that is unfinished, or that repeats another, is listed apart and marked.
    The other arguments are as for a `Tournament`. Runs that all trained on matches play matches.
    """
    groups = grouped(runs, only_finished=True)
    # In order of their paths, so that the order of the arguments changes no figure.
    field = sorted((run for group in groups.values() for run in group), key=str)
    game = _shared_rules(field) if rules is None else variant(rules)
    if deals is None and matches is None and all(r.settings.episode == "match" for r in field):
        matches = DEFAULT_MATCHES
    specs = {run: _spec(run, networks) for run in field}
    for spec in specs.values():
        make_agent(spec, game).close()

    margins: dict[Run, Numbers] = {}
    for start in range(0, len(field), RUNS_IN_A_TOURNAMENT):
        some = field[start : start + RUNS_IN_A_TOURNAMENT]
        results = Tournament(
            [against, *(specs[run] for run in some)],
            game,
            format="gauntlet",
            seatings=seatings,
            deals=deals,
            matches=matches,
            seed=seed,
        ).run(workers=workers, ray=ray, progress=progress)
        margins |= zip(some, -results.deals["margin"].reshape(len(some), -1), strict=True)

    played, opponent = results.to_dict()["tournament"], results.agents[0]
    facts: dict[str, Any] = {"against": opponent["name"], "against_version": opponent["version"]}
    facts |= {key: played[key] for key in ("rules", "episode", "played", "seatings", "seed")}
    by_group = {name: np.array([margins[run] for run in each]) for name, each in groups.items()}
    folders = {name: [str(run.folder) for run in each] for name, each in groups.items()}
    return Comparison(by_group, folders, facts | {"release": played["release"]})


def _spec(run: Run, networks: Sequence[AnyPath]) -> str:
    """A run's network may be in a file, which has perhaps been moved since."""
    if not (file := file_of(run.settings.network)):
        return str(run.policy_file)
    own = Path(file)
    given = list(map(Path, [networks] if isinstance(networks, str | Path) else networks))
    fitting = [own] if own in given else [each for each in given if each.name == own.name]
    if len(fitting) != 1:
        raise HeartsError(
            f"The network of {run.folder} is in a file, and a run never runs code by itself. "
            f"If you trust that file, add --network {printable(str(own))}"
        )
    return f"{run.policy_file}:network={fitting[0]}"


def _shared_rules(runs: list[Run]) -> Rules:
    first, *others = dict.fromkeys(run.settings.game for run in runs)
    if others:
        raise HeartsError(
            f"Some runs were trained on {describe(first)}, and some on {describe(others[0])}. "
            "Say which rules they all play, with --variant and any --rule."
        )
    return first
