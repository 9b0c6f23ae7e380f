"""`hearts variants` and `hearts agents`."""

import argparse
import textwrap

from hearts_app.commands.options import Commands
from hearts_env import Rules, variant, variant_names
from hearts_env.game import find_variant, preset_names, value_in_words
from hearts_env.players import agent_groups, agent_names
from hearts_env.support.columns import columns
from hearts_env.support.options import options_of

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
        print(f"\nOn reduced decks, for game theory: {', '.join(preset_names())}.")
        print("`hearts variants NAME` shows the rule options, which --rule changes.")
    else:
        rules = variant(arguments.name)
        print(f"{rules.name}: {_about(rules.name)}\n")
        print(columns([("option", "value", "allowed"), *_option_rows(rules)], left=3))


def list_agents(arguments: argparse.Namespace) -> None:
    print(columns([*agent_names().items(), *_OTHER_AGENTS], left=2))
    versions = sorted(agent_names(versions=True).keys() - agent_names())
    print(f"\nA bare name is its newest version. These never change: {', '.join(versions)}.")
    print("\nIn a list of agents, a group stands for all its members. GROUP:member=NAME is one.")
    for name, group in agent_groups().items():
        print(f"\n{name}  {group.about}")
        members = textwrap.fill(", ".join(group.members), 96, break_on_hyphens=False)
        print(textwrap.indent(members, "  "))


def _option_rows(rules: Rules) -> list[tuple[str, str, str]]:
    allowed = {name: each.kind.allowed for name, each in options_of(rules).items()}
    allowed["players"] = find_variant(rules.name).seat_range
    return [(name, value_in_words(getattr(rules, name)), allowed[name]) for name in allowed]


def _about(name: str) -> str:
    found = find_variant(name)
    return found.summary + "".join(f" Also called {alias}." for alias in found.aliases)
