"""`hearts tournament`."""

import argparse
import json
import sys

from hearts_app.commands.options import (
    Commands,
    add_name_flag,
    add_rule_flags,
    clean_output,
    rule_options,
    typed_flags,
    with_names,
)
from hearts_arena.tournament.tournament import OPTIONS, Tournament
from hearts_env import HeartsError, variant
from hearts_env.players import with_members
from hearts_env.support.checks import slug
from hearts_env.support.options import FLAG, options_of


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "tournament",
        help="rank agents on duplicate deals",
        description="Play agents against each other on the same cards in every seating, and print\n"
        "their points, moons and margins with 95% intervals.",
        epilog="examples:\n"
        "  hearts tournament runs/first heuristic duck --deals 2000\n"
        "  hearts tournament mine.py:MyAgent 'exec:./bot' --precision 0.1 --out results/mine\n"
        "  hearts tournament runs/a runs/b --variant partnership --format crossplay\n"
        "  hearts tournament --config league.toml --workers 8 --out results/league",
    )
    add = parser.add_argument
    add(
        "agents",
        nargs="*",
        metavar="AGENT",
        help="a name from `hearts agents`, a run, a checkpoint, file.py:Class or exec:COMMAND",
    )
    add_name_flag(parser)
    add_rule_flags(parser)
    for name, option in OPTIONS.items():
        if option.kind is FLAG:
            add(f"--{name}", action="store_true", default=None, help=option.help)
        else:
            words = f"{{{','.join(option.kind.choices)}}}" if option.kind.choices else None
            default = "" if option.default is None else f" By default {option.default}."
            about = option.help + default
            add(f"--{slug(name)}", type=option.kind.from_text, metavar=words, help=about)
    add(
        "--config",
        metavar="FILE",
        help="a TOML file that describes the tournament, which flags override",
    )
    add(
        "--out",
        metavar="DIR",
        help="save JSON, CSV and HTML reports; the same command then resumes",
    )
    add("--json", action="store_true", help="print one JSON object instead of the table")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    tournament, out = _tournament(arguments), arguments.out
    try:
        with clean_output():
            results = tournament.run(
                out, workers=arguments.workers, ray=arguments.ray, progress=True
            )
    except KeyboardInterrupt:
        raise KeyboardInterrupt("The same command resumes." if out else "") from None
    print(json.dumps(results.to_dict(), indent=2) if arguments.json else results)
    if out:
        print(f"The reports are in {out}. Open report.html there.", file=sys.stderr)


def _tournament(arguments: argparse.Namespace) -> Tournament:
    agents = arguments.agents
    if len(with_members(agents)) == 1 or not (agents or arguments.config):
        raise HeartsError("Name at least two agents, as in: hearts tournament heuristic duck")
    settings = typed_flags(arguments, "variant", *options_of(Tournament))
    if named := with_names(agents, arguments.name):
        settings["agents"] = named
    if arguments.rule:
        settings["rules"] = rule_options(arguments.rule)
    if arguments.config:
        return Tournament.load(arguments.config, **settings)
    rules = variant(settings.pop("variant", "standard"), **settings.pop("rules", {}))
    return Tournament(rules=rules, **settings)
