"""`hearts record` and `hearts export`."""

import argparse
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from hearts_app.commands.options import (
    Commands,
    add_rule_flags,
    clean_output,
    rule_options,
    typed_flags,
)
from hearts_arena import record_games
from hearts_arena.tournament.tournament import OPTIONS
from hearts_env import FileError, HeartsError, to_minari, variant
from hearts_env.records import Dataset, Record, read_records, write_records
from hearts_env.support.interrupts import StopRequests, stop_requests
from hearts_env.support.progress import progress_bar

_AS_IN_A_TOURNAMENT = ("deals", "matches", "seed", "workers", "ray")


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "record",
        help="record games to learn from",
        description="Record games among some agents, with the probability of each move. No two\n"
        "games are alike, and each seats the agents at random. After Ctrl-C or SIGTERM, the\n"
        "file holds the games so far.",
        epilog="examples:\n"
        "  hearts record ppo --deals 10000 --out ppo.jsonl.gz\n"
        "  hearts record ppo:temperature=1 heuristic random --matches 100 --out mixed.jsonl",
    )
    add = parser.add_argument
    add("agents", nargs="+", metavar="AGENT", help="any agent; list one twice to seat it twice")
    add("--out", required=True, type=Path, metavar="FILE", help="a new file; .gz compresses it")
    add("--name", action="append", help="what to call an agent; give one for each, in order")
    add_rule_flags(parser)
    helps = {
        "deals": "The number of lone deals to record.",
        "matches": "The number of whole matches to record instead.",
    }
    for name in _AS_IN_A_TOURNAMENT:
        add(
            f"--{name}", type=OPTIONS[name].kind.from_text, help=helps.get(name, OPTIONS[name].help)
        )
    add("--fixed-seats", action="store_true", help="seat the agents in order, from seat 0")
    parser.set_defaults(run=record)

    parser = commands.add_parser(
        "export",
        help="turn recorded games into a Minari dataset",
        description="Write a local Minari dataset, with an episode for each seat of each game.",
        epilog="examples:\n  hearts export ppo.jsonl.gz --minari hearts/ppo-v0",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="games, as `hearts record` writes them")
    add("--minari", required=True, metavar="ID", help="the dataset's name, ending in a version")
    add(
        "--agent",
        action="append",
        dest="agents",
        help="keep only this agent's decisions; may repeat",
    )
    add("--no-forced", action="store_true", help="leave out decisions with one legal action")
    add(
        "--flat",
        action="store_true",
        help="store plain arrays as observations, for d3rlpy and TorchRL",
    )
    add("--reward", help="the reward: relative, points or outcome (default: relative)")
    add("--pay", help="when to pay for points: deal or trick (default: deal)")
    add("--encoding", help="the encoding: default, history, or one that is installed")
    parser.set_defaults(run=export)


def record(arguments: argparse.Namespace) -> None:
    agents, names, out = arguments.agents, arguments.name, arguments.out
    if names and not len(names) == len(set(names)) == len(agents):
        raise HeartsError(f"Give a different --name for each of the {len(agents)} agents typed.")
    if arguments.deals is None and arguments.matches is None:
        raise HeartsError("Say how many games to record, with --deals N or --matches N.")
    if out.exists():
        raise FileError(f"{out} already exists. Choose a new name.")
    games = record_games(
        dict(zip(names, agents, strict=True)) if names else agents,
        variant(arguments.variant or "standard", **rule_options(arguments.rule)),
        fixed_seats=arguments.fixed_seats,
        **typed_flags(arguments, *_AS_IN_A_TOURNAMENT),
    )
    with clean_output(), stop_requests() as requests, closing(games):
        kept = _GamesUntilStopped(games, int(arguments.deals or arguments.matches), requests)
        write_records(out, kept)
    saved = f"{kept.count:,} game{'s' * (kept.count != 1)} in {out}."
    if kept.stop:
        raise type(kept.stop)(f"{kept.stop} Saved the first {saved}".strip())
    print(f"Saved {saved}")


def export(arguments: argparse.Namespace) -> None:
    settings = typed_flags(arguments, "agents", "reward", "pay", "encoding")
    games = chain.from_iterable(map(read_records, arguments.files))
    with progress_bar(True, iterable=games, unit=" games") as counted:
        dataset = Dataset(counted, forced=not arguments.no_forced, **settings)
        try:
            made = to_minari(dataset, arguments.minari, flat=arguments.flat)
        except KeyboardInterrupt:
            raise KeyboardInterrupt("No dataset was saved.") from None
    print(
        f"Saved {made.total_episodes:,} episodes of {made.total_steps:,} steps in all. "
        f"Open them with: minari.load_dataset({arguments.minari!r})"
    )


class _GamesUntilStopped:
    """Yields games until an agent fails or a stop is requested, and then keeps the reason.

    Only play can be interrupted, so a game is never half written and the file is always finished.
    """

    def __init__(self, games: Iterator[Record], total: int, requests: StopRequests) -> None:
        self._games, self._total, self._requests = games, total, requests
        self.count = 0
        self.stop: BaseException | None = None

    def __iter__(self) -> Iterator[Record]:
        try:
            with progress_bar(True, self._total, unit=" games") as bar:
                while game := self._next_game():
                    yield game
                    self.count += 1
                    bar.update()
        except (KeyboardInterrupt, HeartsError) as stop:
            if not self.count:
                raise
            self.stop = stop

    def _next_game(self) -> Record | None:
        with self._requests.interruptible():
            return next(self._games, None)
