"""`hearts replay`."""

import argparse
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from hearts_app.commands.options import Commands, add_browser_flags, port, whole_flag
from hearts_env import FileError
from hearts_env.records import Record, scan_records, transcript, verify, write_records
from hearts_env.support.checks import MAX_SEED, whole_number
from hearts_env.support.extras import require

BATCH = 2048

log = logging.getLogger(__name__)


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "replay",
        help="step through, verify or convert recorded games",
        description="Open game records, or OpenSpiel's histories and saved states, in the browser.",
        epilog="examples:\n"
        "  hearts replay results/first/records.jsonl runs/first\n"
        "  hearts replay results/first/records.jsonl --text --game 3\n"
        "  hearts replay histories.txt --save games.jsonl",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a file of recorded games")
    add("agents", nargs="*", metavar="AGENT", help="more agents to compare the moves with")
    add_browser_flags(parser)
    add(
        "--out",
        default="games",
        metavar="DIR",
        help="where games that you play on are saved (default: games)",
    )
    add("--text", action="store_true", help="print a game trick by trick, and open no browser")
    add("--game", type=whole_flag, metavar="N", help="which game to print, from 1 (default: 1)")
    add("--verify", action="store_true", help="replay every game, and check its actions and scores")
    add("--save", metavar="NEW", help="verify every game and write it to a new file of records")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    """The file is read once, since it may be a pipe."""
    path, save = arguments.file, arguments.save
    wanted = 1 if arguments.game is None else whole_number("--game", arguments.game, 1, MAX_SEED)
    prints, checks = arguments.text or arguments.game, arguments.verify or save is not None
    if not (prints or checks):
        _browse(arguments)
        return
    if arguments.agents:
        log.warning("Ignoring %s: only the browser compares agents.", ", ".join(arguments.agents))
    if save is not None and Path(save).exists():
        raise FileError(f"{save} already exists. Choose a new name.")
    games = _printing(path, wanted) if prints else scan_records(path)
    if not checks:
        deque(islice(games, wanted), maxlen=0)
        return
    records = _verified((game.parse() for game in games), path)
    if save is None:
        deque(records, maxlen=0)
    else:
        write_records(save, records)
        print(f"Saved {save}.")


def _browse(arguments: argparse.Namespace) -> None:
    require("web", "flask")
    from hearts_app.web.archive import Archive
    from hearts_app.web.roster import Roster
    from hearts_app.web.routes import replay_app
    from hearts_app.web.server import serve

    archive = Archive(arguments.file)
    with closing(Roster(arguments.agents)) as roster:
        app = replay_app(roster, archive, Path(arguments.out))
        serve(app, port(arguments), not arguments.no_browser)


def _printing(path: str, wanted: int) -> Iterator[Any]:
    count = 0
    for count, game in enumerate(scan_records(path), 1):
        if count == wanted:
            print(f"Game {wanted}: {transcript(game.parse())}")
        yield game
    if count < wanted:
        raise FileError(f"{path} holds {count:,} games, so there is no game {wanted:,}.")


def _verified(records: Iterator[Record], path: str) -> Iterator[Record]:
    count = 0
    while batch := list(islice(records, BATCH)):
        count += verify(batch)
        yield from batch
    if not count:
        raise FileError(f"{path} holds no games.")
    print(f"{count:,} game{'s replay' if count > 1 else ' replays'} exactly.")
