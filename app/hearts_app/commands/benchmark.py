"""`hearts benchmark`."""

import argparse
import json
import os
import sys

from hearts_app.commands.options import (
    Commands,
    add_name_flag,
    clean_output,
    typed_flags,
    with_names,
)
from hearts_arena.benchmark.benchmark import LEADERBOARD, TRACKS, Benchmark
from hearts_arena.tournament.tournament import OPTIONS
from hearts_env import HeartsError
from hearts_env.players import is_installed
from hearts_env.support.checks import slug
from hearts_training import Run
from hearts_training.studies.groups import grouped, runs_in


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "benchmark",
        help="score an agent on the frozen suite hearts-v1",
        description="Play the five tracks of hearts-v1, whose deals, seats and opponents never\n"
        "change, and print each score with its 95% interval. For speed, see `hearts bench`.",
        epilog="examples:\n"
        "  hearts benchmark runs/first --quick\n"
        "  hearts benchmark runs/seed-0 runs/seed-1 runs/seed-2 --out results/mine\n"
        "  hearts benchmark --leaderboard",
    )
    add = parser.add_argument
    add("agents", nargs="*", metavar="AGENT", help="any agent; several, or a sweep, are seeds")
    add_name_flag(parser)
    add("--track", action="append", metavar="NAME", help=f"{', '.join(TRACKS)}; may repeat")
    add("--quick", action="store_true", help="play the first tenth of each track")
    add(
        "--leaderboard",
        action="store_true",
        help="the agents are different methods, by default the shipped ones",
    )
    for name in ("on_illegal", "workers", "ray"):
        kind, about = OPTIONS[name].kind, OPTIONS[name].help
        words = f"{{{','.join(kind.choices)}}}" if kind.choices else None
        add(f"--{slug(name)}", type=kind.from_text, metavar=words, help=about)
    add("--out", metavar="DIR", help="save JSON, Markdown and LaTeX; the same command then resumes")
    add("--json", action="store_true", help="print one JSON object instead of the table")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    if not (arguments.agents or arguments.leaderboard):
        raise HeartsError("Name an agent, as in: hearts benchmark heuristic --quick")
    out, agents = arguments.out, [each for spec in arguments.agents for each in _runs_of(spec)]
    if not arguments.leaderboard:
        _check_that_runs_are_seeds(agents)
    benchmark = Benchmark(
        with_names(agents or list(LEADERBOARD), arguments.name),
        tracks=[name for typed in arguments.track or TRACKS for name in typed.split(",")],
        quick=arguments.quick,
        as_seeds=not arguments.leaderboard,
        **typed_flags(arguments, "on_illegal"),
    )
    try:
        with clean_output():
            scores = benchmark.run(out, workers=arguments.workers, ray=arguments.ray, progress=True)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("The same command resumes." if out else "") from None
    print(json.dumps(scores.to_dict(), indent=2) if arguments.json else scores)
    if out:
        print(f"The tables are in {out}, as results.md and results.tex.", file=sys.stderr)


def _runs_of(spec: str) -> list[str]:
    """A sweep's folder stands for its runs."""
    runs = runs_in(spec) if _is_folder(spec) and not _is_run(spec) else []
    return [str(run.folder) for run in runs] or [spec]


def _check_that_runs_are_seeds(specs: list[str]) -> None:
    runs = [run for spec in specs if _is_run(run := spec.partition(":network=")[0])]
    if len(runs) > 1 and len(groups := grouped(runs, only_finished=True)) > 1:
        raise HeartsError(
            f"These runs are not seeds of one experiment: {'; '.join(groups)}. "
            "Give the runs of one, or add --leaderboard to score each run by itself."
        )


def _is_folder(spec: str) -> bool:
    # Path.is_dir raises on a spec that is too long for a path, as a bot's command may be.
    return not is_installed(spec) and os.path.isdir(spec)  # noqa: PTH112


def _is_run(spec: str) -> bool:
    return _is_folder(spec) and Run(spec).settings_file.is_file()
