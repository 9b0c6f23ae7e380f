"""Flags that take one value, or several with commas between them."""

import argparse
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hearts_app.commands.options import rule_options
from hearts_env import HeartsError, Rules
from hearts_env.support.checks import slug
from hearts_env.support.options import Option, options_of


def typed_values(
    arguments: argparse.Namespace, flags: Mapping[str, Option]
) -> dict[str, list[Any]]:
    """The values of each setting that was typed. A rule is named as in `rules.players`."""
    typed = vars(arguments)
    values = {name: _values(flags[name], typed[name]) for name in flags if name in typed}
    if arguments.variant is not None:
        values["variant"] = _split(arguments.variant)
    for name, value in rule_options(arguments.rule).items():
        option = options_of(Rules)[name]
        several = isinstance(value, str) and not _is_one_value(option, value)
        texts = _split_numbers(option, f"--rule {name}=", value) if several else []
        values[f"rules.{name}"] = [rule_options([f"{name}={t}"])[name] for t in texts] or [value]
    return values


def _values(option: Option, text: str) -> list[Any]:
    if isinstance(option.default, tuple):
        bracketed = re.fullmatch(r"\s*\[(.*)\]\s*", text)
        texts = re.split(r"\]\s*,\s*\[", bracketed[1]) if bracketed else [text]
    else:
        is_path = os.path.exists(text)  # noqa: PTH110  (it never raises)
        texts = [text] if is_path else _split_numbers(option, f"--{slug(option.name)} ", text)
    return [option.kind.from_text(each) for each in texts]


def _is_one_value(option: Option, text: str) -> bool:
    try:
        option.kind.parse(option.name, text)
    except HeartsError:
        return False
    return True


def _split_numbers(option: Option, flag: str, text: str) -> list[str]:
    """A comma between digits may also group thousands, or be a decimal comma.

    Deals come in thousands. For other settings, 64,128 is a list, and 2,048 or 1,500 is in doubt.
    """
    values = _split(text)
    groups_thousands = re.fullmatch(r"\d{1,3}(,\d{3})+", text) and (
        option.name.endswith("deals") or len(values[0]) == 1
    )
    is_decimal = re.fullmatch(r"\d+,\d+", text) and _takes_fractions(option)
    if groups_thousands or is_decimal or re.fullmatch(r"[\d,]*,0\d[\d,]*", text):
        raise HeartsError(
            f"{flag}{text} is ambiguous, since a comma separates the values of a sweep. Write one "
            f"number without a comma, as in 2500 or 0.1. For several, write '{', '.join(values)}'."
        )
    return values


def _takes_fractions(option: Option) -> bool:
    with suppress(HeartsError):
        return isinstance(option.kind.parse(option.name, 1), float)
    return False


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "[{") - (character in "]}")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [each.strip() for each in parts] if len(parts) > 1 else parts
