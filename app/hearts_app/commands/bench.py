"""`hearts bench`."""

import argparse
import json

from hearts_app.commands.options import Commands, whole_flag
from hearts_env.support.checks import number, one_of, whole_number

SUITES = ("openspiel", "variants", "sizes", "threads", "gymnasium", "training", "users", "jax")


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "bench",
        help="measure the engine's speed",
        description="Measure speed. Only choosing the actions is left out of the time.",
        epilog="suites:\n"
        "  openspiel  the standard game against OpenSpiel's, alternating between the two\n"
        "  variants   each variant against the standard game\n"
        "  sizes      from 1 table to 1,000,000\n"
        "  threads    two threads against one, at several batch sizes\n"
        "  gymnasium  the vector environment against SyncVectorEnv\n"
        "  training   the share of default training that the engine takes\n"
        "  users      environments, agents and training, as users call them\n"
        "  jax        hearts_env.jax against Pgx's sparrow_mahjong, on one core",
    )
    add = parser.add_argument
    add(
        "suite",
        nargs="?",
        default=SUITES[0],
        metavar="SUITE",
        help="see below (default: openspiel)",
    )
    add(
        "--repeats",
        type=whole_flag,
        default=5,
        metavar="N",
        help="rounds to take the median of (default: 5)",
    )
    add(
        "--seconds",
        type=float,
        default=0.4,
        metavar="S",
        help="the least time for one measurement (default: 0.4)",
    )
    add("--json", action="store_true", help="print one JSON object instead of the table")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from hearts_app.bench import report, suites

    suite = one_of("suite", arguments.suite, SUITES)
    repeats = whole_number("--repeats", arguments.repeats, 1, 1000)
    seconds = number("--seconds", arguments.seconds, 0.001, 3600)
    measured = report.measure(suite, getattr(suites, suite)(), repeats, seconds)
    print(json.dumps(measured, indent=2) if arguments.json else report.as_text(measured))
