"""`hearts benchmark`."""

import argparse
import json
import sys

from hearts_app.commands.options import Commands, clean_output, typed_flags
from hearts_arena.benchmark.benchmark import LEADERBOARD, TRACKS, Benchmark
from hearts_arena.tournament.tournament import OPTIONS
from hearts_env import HeartsError
from hearts_env.support.checks import slug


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
    add("agents", nargs="*", metavar="AGENT", help="any agent; several are seeds of one method")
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
    out = arguments.out
    benchmark = Benchmark(
        arguments.agents or LEADERBOARD,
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
