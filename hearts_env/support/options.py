"""Options: dataclass fields that state their type, their range and their help in one place.

Checks, command-line flags and the manual's tables are all made from these declarations.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from hearts_env.support.checks import brief, flag, number, one_of, whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.support.files import parse_value

# Digits in groups of three. Some countries write two thousand as 2.000, and others write two so.
_GROUPED_DIGITS = re.compile(r"\s*[+-]?[1-9][0-9]{0,2}([.,][0-9]{3})+\s*")
_DIGITS_WITH_A_COMMA = re.compile(r"\s*[+-]?[0-9.]*,[0-9.,]+\s*")


@dataclass(frozen=True)
class Kind:
    """What an option may be. `parse(name, value)` gives the clean value, or raises.

    `from_text` turns the word after a command's flag into a value for `parse`.
    """

    parse: Callable[[str, Any], Any]
    allowed: str
    choices: tuple[str, ...] = ()
    from_text: Callable[[str], Any] = parse_value


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    kind: Kind
    help: str


def option(default: Any, kind: Kind, help: str) -> Any:
    """A field of a dataclass. A default that is a dict is copied for each instance."""
    declared = {"option": (default, kind, help)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=declared)
    return field(default=default, metadata=declared)


def options_of(owner: Any) -> dict[str, Option]:
    """The options of a dataclass or of one of its instances, in order."""
    declared = (each for each in fields(owner) if "option" in each.metadata)
    return {each.name: Option(each.name, *each.metadata["option"]) for each in declared}


def check_options(instance: Any, error: type[HeartsError] = HeartsError) -> None:
    """Replace the value of each option, even of a frozen dataclass, by its clean form."""
    for name, declared in options_of(instance).items():
        try:
            object.__setattr__(instance, name, declared.kind.parse(name, getattr(instance, name)))
        except HeartsError as refusal:
            raise error(str(refusal)) from None


@contextmanager
def errors_of(name: str) -> Iterator[None]:
    """Add an option's name to an error about what lies inside its value."""
    try:
        yield
    except HeartsError as error:
        raise type(error)(f"{name}: {error}") from None


def whole(low: int, high: int) -> Kind:
    """A whole number, which may be typed as 1e6, but not as 2.000 or 2,500."""

    def parse(name: str, value: object) -> int:
        if isinstance(value, str) and _GROUPED_DIGITS.fullmatch(value):
            raise HeartsError(
                f"{name} cannot be {brief(value)}: a point or a comma may mark thousands or a "
                f"fraction. Write the number without one, as in {re.sub('[.,]', '', value)[:30]}."
            )
        if isinstance(value, float | np.floating) and value.is_integer():
            value = int(value)
        return whole_number(name, value, low, high)

    def from_text(text: str) -> Any:
        return text if _GROUPED_DIGITS.fullmatch(text) else _typed_number(text)

    return Kind(parse, f"{low:,} to {high:,}", from_text=from_text)


def real(low: float, high: float) -> Kind:
    """Any number, with a point before its decimals."""

    def parse(name: str, value: object) -> float:
        if isinstance(value, str) and _DIGITS_WITH_A_COMMA.fullmatch(value):
            raise HeartsError(
                f"{name} cannot be {brief(value)}: a comma may mark thousands or a fraction. "
                "Write the number without one, as in 2500 or 0.25."
            )
        return number(name, value, low, high)

    return Kind(parse, f"{low:,} to {high:,}", from_text=_typed_number)


def choice(*names: str) -> Kind:
    """One of some words. None stands for the word `none`."""

    def parse(name: str, value: object) -> str:
        return one_of(name, "none" if value is None and "none" in names else value, names)

    return Kind(parse, ", ".join(names), names, str)


def optional(kind: Kind) -> Kind:
    def parse(name: str, value: object) -> Any:
        return None if value is None else kind.parse(name, value)

    return Kind(parse, f"{kind.allowed}, none", kind.choices, kind.from_text)


def _typed_number(text: str) -> Any:
    """Python's spellings, such as .5 and 007, count too."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return parse_value(text)


def _plain(name: str, value: object) -> Any:
    """The value in the types that JSON and TOML store, whatever a sweep made it from."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        keys = {key: _text(f"A key of {name}", key) for key in value}
        return {text: _plain(f"{name}.{text}", value[key]) for key, text in keys.items()}
    if isinstance(value, list | tuple):
        return [_plain(name, each) for each in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise HeartsError(f"{name} must be a number, text, a list or a table, not {brief(value)}.")


def _text(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise HeartsError(f"{name} must be text, not {brief(value)}.")
    return str(_plain(name, value))


def _texts(name: str, value: object) -> tuple[str, ...]:
    if not isinstance(texts := _plain(name, value), list):
        raise HeartsError(f'{name} must be a list of text, such as ["duck"], not {brief(value)}.')
    return tuple(_text(f"Each of {name}", each).strip() for each in texts)


def _table(name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise HeartsError(f"{name} must be a table of names and values, not {brief(value)}.")
    return _plain(name, value)


FLAG = Kind(flag, "true, false", ("false", "true"))
TEXT = Kind(_text, "text", from_text=str)
TEXTS = Kind(_texts, "a list of text")
TABLE = Kind(_table, "a table")
