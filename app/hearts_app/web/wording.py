"""Putting the library's names, numbers and messages into the words that the page uses."""

import re
from collections.abc import Mapping
from contextlib import suppress

from hearts_env import HeartsError, Position, Rules, variant
from hearts_env.game import changed_options, value_in_words
from hearts_env.support.options import options_of

_OPTIONS = {**options_of(Position), **options_of(Rules)}
_IDENTIFIERS = {*_OPTIONS, *(word for each in _OPTIONS.values() for word in each.kind.choices)}
_CONSTANTS = {"True": "yes", "False": "no", "None": "none"}
_FOLLOWING_OTHER_OPTIONS = ("moon_value", "moon_cards", "hand_size")


def title(rules: Rules) -> str:
    """A few words for the rules, such as `domino (5 seats, target: 50)`."""
    changes = [_change(name, value) for name, value in given_options(rules).items()]
    return f"{rules.name} ({', '.join(changes)})" if changes else rules.name


def given_options(rules: Rules) -> dict[str, object]:
    """The options that one must give for these rules, without those that follow from the rest."""
    options = changed_options(rules)
    for name in _FOLLOWING_OTHER_OPTIONS:
        others = {key: value for key, value in options.items() if key != name}
        with suppress(HeartsError):
            if name in options and variant(rules.name, **others) == rules:
                options = others
    return options


def score_unit(rules: Rules) -> str:
    """What a seat's score counts."""
    if rules.pot != "none":
        return "chips"
    return "team points" if rules.teams else "points"


def as_typed(value: object) -> str:
    """An option's value as one would type it into the form."""
    if isinstance(value, Mapping):
        return ",".join(f"{card}:{points}" for card, points in value.items())
    return " ".join(value) if isinstance(value, list | tuple) else value_in_words(value)


def in_page_words(refusal: HeartsError) -> str:
    """A refusal of rules or of a position. The page spells options with spaces, and has no code."""
    text = re.sub(r"(?<=\w)='(\w+)'", r" “\1”", str(refusal))
    text = re.sub(r"(?<!\w)'([^']*)'(?!\w)", r"“\1”", text)
    text = re.sub(r"\w+", lambda word: _word(word[0]), text)
    return deals_from_one(text[0].upper() + text[1:])


def deals_from_one(message: str, first: int = 0) -> str:
    """The message with its deals counted from 1, which is the deal numbered `first`."""
    numbered = re.compile(r"(?<![/\\])\b([Dd]eal) (\d+)\b")
    return numbered.sub(lambda found: f"{found[1]} {int(found[2]) - first + 1}", message)


def place_among(what: str, index: object, count: int) -> int:
    """An index from 0, which is refused in the page's way of counting, from 1."""
    if type(index) is int and 0 <= index < count:
        return index
    named = f"{what} {index + 1:,}" if type(index) is int else f"such {what}"
    known = f"The {what}s go from 1 to {count:,}" if count > 1 else f"There is only {what} 1"
    raise HeartsError(f"There is no {named}. {known}.")


def _word(word: str) -> str:
    return word.replace("_", " ") if word in _IDENTIFIERS else _CONSTANTS.get(word, word)


def _change(name: str, value: object) -> str:
    if name == "players":
        return f"{value} seats"
    shown = _word(str(value)) if isinstance(value, bool | str) else as_typed(value)
    return f"{_word(name)}: {shown}"
