"""Reading rule options that a person has typed, on the command line or into the browser's form."""

import re
from collections.abc import Iterable
from typing import Any

from hearts_env import Rules, RulesError
from hearts_env.support.checks import one_of
from hearts_env.support.files import parse_value
from hearts_env.support.options import options_of


def typed_options(typed: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Each pair is an option's name and its value as text. Repeated `card_points` add up."""
    options: dict[str, Any] = {}
    for key, text in typed:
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
