"""Settings files: TOML whose keys are the fields of a dataclass, and a format version."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from hearts_env.support.checks import brief, one_of, slug
from hearts_env.support.errors import FileError, HeartsError
from hearts_env.support.files import AnyPath, check_version, read_text

MAX_NESTING = 16


def read_settings(path: AnyPath, keys: Iterable[str], newest: int) -> tuple[dict[str, Any], int]:
    """The file's settings under their proper names, and its version, by default the newest."""
    text, known = read_text(path), [*keys, "version"]
    try:
        found = tomllib.loads(text)
    except ValueError as error:
        raise FileError(f"{path} is not valid TOML: {error}.") from None
    except RecursionError:
        found = None
    if found is None or _too_deep(found):
        raise FileError(f"{path} nests lists or tables more than {MAX_NESTING} deep.")
    if not found:
        raise FileError(f"{path} holds no settings. Check that it is the right file.")
    settings: dict[str, Any] = {}
    with errors_in(path):
        # A newer version comes first, since it would explain an unknown key.
        version = next((value for key, value in found.items() if slug(key) == "version"), newest)
        check_version(path, version, newest)
        for key, value in found.items():
            if (name := one_of("setting", key, known)) in settings:
                raise HeartsError(f"{name} is set twice. Keep one.")
            settings[name] = value
    settings.pop("version", None)
    return settings, version


@contextmanager
def errors_in(path: AnyPath) -> Iterator[None]:
    """Add the file to an error about its settings. The error itself names the key."""
    try:
        yield
    except FileError:
        raise
    except HeartsError as error:
        raise FileError(f"{path}: {error}") from None


def rule_options(options: object) -> dict[str, Any]:
    """Rule options from a file. TOML has no None, so "none" turns `target` or `deals` off."""
    if not isinstance(options, Mapping):
        raise HeartsError(f"rules must be a table of rule options, not {brief(options)}.")
    return {
        key: None if isinstance(value, str) and value.strip().lower() == "none" else value
        for key, value in options.items()
    }


def text_list(what: str, value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise HeartsError(f'{what} must be a list of text, such as ["duck"], not {brief(value)}.')
    return tuple(each.strip() for each in value)


def _too_deep(value: object, depth: int = 0) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > MAX_NESTING or any(_too_deep(each, depth + 1) for each in inner)
