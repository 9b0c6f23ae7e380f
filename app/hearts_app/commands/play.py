"""`hearts play`."""

import argparse
from contextlib import closing
from pathlib import Path

from hearts_app.commands.options import Commands, add_browser_flags, port, whole_flag
from hearts_env.players import with_members
from hearts_env.support.checks import MAX_SEED, whole_number
from hearts_env.support.extras import require


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "play",
        help="play against the agents in your browser",
        description="Open a card table in the browser. You choose the rules and opponents there.",
        epilog="examples:\n  hearts play\n  hearts play runs/first mine.py:MyAgent",
    )
    add = parser.add_argument
    add(
        "agents", nargs="*", metavar="AGENT", help="agents to offer beside those in `hearts agents`"
    )
    add_browser_flags(parser)
    add(
        "--out",
        default="games",
        metavar="DIR",
        help="where matches are saved as records (default: games)",
    )
    add(
        "--seed",
        type=whole_flag,
        metavar="S",
        help="deal every match from this seed (default: a secret one)",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    require("web", "flask")
    from hearts_app.web.roster import Roster
    from hearts_app.web.routes import play_app
    from hearts_app.web.saved_games import check_writable
    from hearts_app.web.server import serve

    seed = None if arguments.seed is None else whole_number("--seed", arguments.seed, 0, MAX_SEED)
    with closing(Roster(with_members(arguments.agents))) as roster:
        check_writable(Path(arguments.out))
        serve(
            play_app(roster, Path(arguments.out), seed), port(arguments), not arguments.no_browser
        )
