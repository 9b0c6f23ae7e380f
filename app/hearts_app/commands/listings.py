"""`hearts variants` and `hearts agents`."""

import argparse

from hearts_app.commands.options import Commands
from hearts_env import variant, variant_names
from hearts_env.columns import columns
from hearts_env.resolver import agent_names
from hearts_env.summaries import option_rows
from hearts_env.variants import find_variant

_OTHER_AGENTS = [
    ("DIR or FILE", "A run folder or a checkpoint. Greedy, or as in DIR:temperature=1."),
    ("file.py:Class", "Your own subclass of hearts_env.Agent or SimpleAgent."),
    ("exec:COMMAND", "A bot in any language that speaks the JSON protocol."),
]


def add_to(commands: Commands) -> None:
    about = "list the variants, or the rule options of one"
    variants = commands.add_parser("variants", help=about, description=f"{about.capitalize()}.")
    variants.add_argument("name", nargs="?", metavar="VARIANT")
    variants.set_defaults(run=list_variants)
    agents = commands.add_parser("agents", help="list the agents", description="List the agents.")
    agents.set_defaults(run=list_agents)


def list_variants(arguments: argparse.Namespace) -> None:
    if arguments.name is None:
        rows = [(name, find_variant(name).seat_range, _about(name)) for name in variant_names()]
        print(columns([("variant", "seats", ""), *rows], left=3))
        print("\n`hearts variants NAME` shows the rule options, which --rule changes.")
    else:
        rules = variant(arguments.name)
        print(f"{rules.name}: {_about(rules.name)}\n")
        print(columns([("option", "value", "allowed"), *option_rows(rules)], left=3))


def list_agents(arguments: argparse.Namespace) -> None:
    print(columns([*agent_names().items(), *_OTHER_AGENTS], left=2))


def _about(name: str) -> str:
    found = find_variant(name)
    return found.summary + "".join(f" Also called {alias}." for alias in found.aliases)
