"""`hearts compare`."""

import argparse
import json
import sys
from pathlib import Path

from hearts_app.commands.options import (
    Commands,
    add_rule_flags,
    clean_output,
    rule_options,
    typed_flags,
)
from hearts_app.commands.run_groups import add_runs, chosen_runs
from hearts_arena.tournament.tournament import OPTIONS
from hearts_env import HeartsError, variant
from hearts_training import compare
from hearts_training.studies.comparison import FORMATS

_AS_IN_A_TOURNAMENT = ("deals", "matches", "seatings", "seed", "workers", "ray")


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "compare",
        help="test whether some settings train better than others",
        description="Play runs against one opponent on the same deals, by default under the rules\n"
        "that they were trained on. Runs that differ only in their seed are a group. Print each\n"
        "group's margin and the differences, with 95% intervals that count seeds and deals.",
        epilog="examples:\n"
        "  hearts compare runs/rates --against heuristic\n"
        "  hearts compare runs/old runs/new --by folder --against ppo --format latex",
    )
    add = parser.add_argument
    add_runs(parser)
    add("--against", required=True, metavar="AGENT", help="the agent that every run plays against")
    add(
        "--network",
        action="append",
        dest="networks",
        metavar="FILE",
        help="a Python file that holds the network of some runs; may repeat",
    )
    add_rule_flags(parser, default="the runs' own")
    for name in _AS_IN_A_TOURNAMENT:
        kind, default = OPTIONS[name].kind, OPTIONS[name].default
        words = f"{{{','.join(kind.choices)}}}" if kind.choices else None
        usual = "" if default is None else f" By default {default}."
        add(f"--{name}", type=kind.from_text, metavar=words, help=OPTIONS[name].help + usual)
    add("--format", type=str.lower, choices=FORMATS, default="text", help="how to print the tables")
    add("--json", action="store_true", help="print one JSON object instead of the tables")
    add("--out", type=Path, metavar="DIR", help="also save them as JSON, Markdown, CSV and LaTeX")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    rules, out = None, arguments.out
    if arguments.variant is not None:
        rules = variant(arguments.variant, **rule_options(arguments.rule))
    elif arguments.rule:
        raise HeartsError("--rule changes the rules of a variant. Name it with --variant.")
    typed = typed_flags(arguments, "networks", *_AS_IN_A_TOURNAMENT)
    with clean_output():
        found = compare(chosen_runs(arguments), arguments.against, rules, progress=True, **typed)
    print(
        json.dumps(found.to_dict(), indent=2) if arguments.json else found.table(arguments.format)
    )
    if out:
        found.save(out)
        print(f"The tables are in {out}.", file=sys.stderr)
