"""Flags that several commands share."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TypeAlias

from hearts_app.typed_rules import typed_options
from hearts_env import HeartsError, RulesError
from hearts_env.support.checks import MAX_SEED, brief, whole_number
from hearts_env.support.options import whole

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
        "--variant", metavar="V", help=f"a name from `hearts variants` (default: {default})"
    )
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        metavar="OPTION=VALUE",
        help="change a rule, as in players=5, target=none or card_points=QS:10,JD:-10; may repeat",
    )


def add_name_flag(parser: argparse.ArgumentParser) -> None:
    about = "what to call an agent; give one for each, in order"
    parser.add_argument("--name", action="append", help=about)


def with_names(agents: list[str], names: list[str] | None) -> list[str] | dict[str, str]:
    if not names:
        return agents
    if not len(names) == len(set(names)) == len(agents):
        raise HeartsError(f"Give a different --name for each of the {len(agents)} agents.")
    return dict(zip(names, agents, strict=True))


def add_browser_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--port",
        type=whole_flag,
        default=0,
        metavar="P",
        help="the port on 127.0.0.1 (default: any that is free)",
    )
    add("--no-browser", action="store_true", help="print the address, and open no browser")


def port(arguments: argparse.Namespace) -> int:
    return whole_number("--port", arguments.port, 0, 65535)


def rule_options(flags: Iterable[str]) -> dict[str, Any]:
    return typed_options(map(_option_and_value, flags))


def _option_and_value(flag: str) -> tuple[str, str]:
    option, equals, text = flag.partition("=")
    if not equals:
        raise RulesError(f"--rule takes OPTION=VALUE, such as players=5, not {brief(flag)}.")
    return option, text


def typed_flags(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The flags among `names` that the user typed."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


@contextmanager
def clean_output() -> Iterator[None]:
    """Send what agents print to standard error, to keep standard output for the result."""
    with redirect_stdout(sys.stderr):
        yield
