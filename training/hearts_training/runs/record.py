"""`Record`: all besides its settings that decides what a run learns."""

import logging
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import hearts_env
from hearts_env import HeartsError
from hearts_env.support.options import TABLE, TEXT, TEXTS, check_options, option
from hearts_training.migrations import UNKNOWN

# The settings name these too, and runs before version 3 of the settings kept no digest of them.
_NAMED_IN_SETTINGS = ("method", "network")

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Record:
    """It is stored as the table `[record]` of the run's `settings.toml`."""

    release: str = option("", TEXT, "The version of hearts-env that began the run.")
    python: str = option("", TEXT, "The version of Python for which the digests of code hold.")
    code: Mapping[str, str] = option({}, TABLE, "A digest of each piece of the user's own code.")
    files: Mapping[str, str] = option({}, TABLE, "A digest of start_from and of each opponent.")
    versions: Mapping[str, str] = option({}, TABLE, "The version of each built-in opponent.")
    history: tuple[str, ...] = option((), TEXTS, "What sets the run apart, such as an extension.")

    def __post_init__(self) -> None:
        check_options(self)
        for table in (self.code, self.files, self.versions):
            for name, value in table.items():
                TEXT.parse(name, value)

    @classmethod
    def of_a_new_run(cls, code: Mapping[str, str]) -> "Record":
        return cls(release=hearts_env.__version__, python=sysconfig.get_python_version(), code=code)

    def with_code(self, code: Mapping[str, str], folder: Path) -> "Record":
        """The record for going on with this code, which must be what the run began with."""
        began, given = (sorted(each.keys() - _NAMED_IN_SETTINGS) for each in (self.code, code))
        if began != given:
            raise HeartsError(
                f"{folder} began with the parts {began}, not {given}. "
                "Give the same ones to hearts_training.resume(folder, parts=...)."
            )
        known = {name: self.code[name] for name in code if self.code.get(name, UNKNOWN) != UNKNOWN}
        python = sysconfig.get_python_version()
        if known and python != self.python:
            log.warning(
                "%s began under Python %s, so its code cannot be checked for changes.",
                folder,
                self.python,
            )
            return self
        if changed := [name for name in known if known[name] != code[name]]:
            raise HeartsError(
                f"The code of {' and '.join(changed)} has changed since {folder} began. "
                "Restore it, or start a new run. If the change does not affect what is learnt, "
                f'set its entry under [record.code] in settings.toml to "{UNKNOWN}".'
            )
        return replace(self, python=python, code=code)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value}


def refuse_changes(folder: Path, began: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Both are digests of the files that a run reads."""
    for name in sorted(began.keys() & now.keys()):
        if began[name] != now[name]:
            raise HeartsError(
                f"The file of {name} has changed since {folder} began. Restore it, or start a new "
                "run. To go on anyway, delete its entry under [record.files] in settings.toml."
            )
