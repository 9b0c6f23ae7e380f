"""The `hearts` command: its parser, and how errors reach the user."""

import argparse
import errno
import io
import logging
import os
import re
import sys
from collections.abc import Sequence
from typing import NoReturn

import hearts_env
from hearts_app.commands import (
    analysis,
    bench,
    benchmark,
    compare,
    datasets,
    exploit,
    listings,
    play,
    plot,
    rate,
    replay,
    tournament,
    train,
)
from hearts_env.support.checks import one_of
from hearts_env.support.interrupts import stop_requests

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: object) -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        fixed = {"allow_abbrev": False, "formatter_class": argparse.RawDescriptionHelpFormatter}
        super().__init__(**fixed | settings)  # type: ignore[arg-type]
        # Before Python 3.14, argparse takes a value such as -10,85 or -1e3 for an unknown flag.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise hearts_env.HeartsError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit code."""
    logging.basicConfig(format="hearts: %(message)s")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with stop_requests() as requests, requests.interruptible():
            _dispatch(list(sys.argv[1:] if arguments is None else arguments))
            sys.stdout.flush()
    except hearts_env.HeartsError as error:
        print(f"hearts: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("hearts: Out of memory. Ask for fewer tables or deals at a time.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt as stop:
        print(f"hearts: Stopped. {stop}".strip(), file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        _drop_unwritten_output()
        return PIPE_CLOSED
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        _drop_unwritten_output()
        what = error.filename or "the output"
        print(f"hearts: Cannot write {what}: {error.strerror}.", file=sys.stderr)
        return BAD_INPUT
    return 0


def _drop_unwritten_output() -> None:
    """Python would try to write it again at exit, and report the failure a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def command_parsers() -> tuple[Parser, dict[str, Parser]]:
    """The parser of `hearts` itself, and each command's parser by its name."""
    parser = Parser(
        prog="hearts",
        description="Train, rank and study agents for every variant of Hearts.",
        epilog="Start with:\n"
        "  hearts train --out runs/first\n"
        "  hearts tournament runs/first heuristic duck\n\n"
        "`hearts COMMAND --help` explains a command.",
    )
    parser.add_argument(
        "--version", action="version", version=f"hearts-env {hearts_env.__version__}"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    studies = (compare, tournament, benchmark, rate, exploit, analysis)
    for module in (train, plot, *studies, datasets, play, replay, bench, listings):
        module.add_to(commands)
    return parser, commands.choices


def _dispatch(arguments: list[str]) -> None:
    parser, commands = command_parsers()
    if not arguments or arguments[0].startswith("-"):
        parser.parse_args(arguments)
        parser.print_help()
        return
    command = commands[one_of("command", arguments[0], commands)]
    parsed = command.parse_intermixed_args(arguments[1:])
    parsed.run(parsed)
