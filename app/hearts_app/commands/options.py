"""Flags that several commands share."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TypeAlias

from hearts_env import HeartsError, Rules, RulesError
from hearts_env.support.checks import MAX_SEED, brief, one_of, whole_number
from hearts_env.support.files import parse_value
from hearts_env.support.options import options_of, whole

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def whole_flag(text: str) -> int:
    """The `type` of a flag that takes a whole number, whose range is checked where it is used."""
    kind = whole(-MAX_SEED, MAX_SEED)
    try:
        return kind.parse("the value", kind.from_text(text))
    except HeartsError as error:
        raise argparse.ArgumentTypeError(str(error).removesuffix(".")) from None


def add_rule_flags(parser: argparse.ArgumentParser, default: str = "standard") -> None:
    parser.add_argument(
        "--variant", metavar="V", help=f"see `hearts variants` (default: {default})"
    )
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help="change a rule, as in players=5, target=none or card_points=QS:10,JD:-10; may repeat",
    )


def add_browser_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--port",
        type=whole_flag,
        default=0,
        metavar="P",
        help="on 127.0.0.1 (default: any that is free)",
    )
    add("--no-browser", action="store_true", help="only print the address")


def port(arguments: argparse.Namespace) -> int:
    return whole_number("--port", arguments.port, 0, 65535)


def rule_options(flags: Iterable[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for each in flags:
        key, equals, text = each.partition("=")
        if not equals:
            raise RulesError(f"--rule takes OPTION=VALUE, such as players=5, not {brief(each)}.")
        option = one_of("rule option", key, options_of(Rules), RulesError)
        value = parse_value(text)
        if isinstance(value, float):
            value = options_of(Rules)[option].kind.from_text(text)
        if option == "card_points" and isinstance(value, str):
            entries = [re.split("[:=]", entry) for entry in value.strip("{} ").split(",")]
            if all(len(entry) == 2 for entry in entries):
                value = {card.strip("'\" "): parse_value(points) for card, points in entries}
        if isinstance(value, dict) and isinstance(options.get(option), dict):
            value = options[option] | value
        options[option] = value
    return options


def typed_flags(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags among `names` that the user typed."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


@contextmanager
def clean_output() -> Iterator[None]:
    """Send what agents print to standard error, to keep standard output for the result."""
    with redirect_stdout(sys.stderr):
        yield
