"""What makes two runs seeds of one experiment, and words for what sets others apart."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hearts_agents.user_code.classes import file_of
from hearts_env.players import is_installed
from hearts_env.support.checks import slug
from hearts_training.registry import built_in_options, label_of
from hearts_training.runs.record import Record
from hearts_training.settings import Settings

__all__ = ["unlike"]

Experiment = dict[str, Any]
"""All that decides what a run learns, but for its seed, by flat names such as `rules.players`."""

SHOWN_OF_A_DIGEST = 8
# A run of an earlier release did not store what these values came to.
_UNDECIDED = {"precision": "auto", "threads": "none"}
# What begins with one of these follows from a setting, and says nothing new where that differs.
_FOLLOWS = {
    "method_settings.": "method",
    "code.method": "method",
    "network_settings.": "network",
    "code.network": "network",
    "files.start_from": "start_from",
    "files.opponents.": "opponents",
    "files.partners.": "partners",
    "versions.opponents.": "opponents",
    "versions.partners.": "partners",
}


def experiments(
    settings: Sequence[Settings], records: Sequence[Record] | None = None
) -> list[Experiment]:
    """Each run's experiment. Two spellings of one value are equal in it."""
    rule_options = {name: None for each in settings for name in each.rules}
    found = [
        dict(_flattened(_in_one_spelling(each, list(rule_options)) | _recorded(each, record)))
        for each, record in zip(settings, records or [Record()] * len(settings), strict=True)
    ]
    for name, undecided in _UNDECIDED.items():
        if len(decided := {each[name] for each in found} - {undecided}) == 1:
            found = [each | {name: min(decided)} for each in found]
    return found


def differences(found: Sequence[Experiment]) -> list[dict[str, str]]:
    """For each experiment, its value in words of whatever they do not all share."""
    names = {name: None for each in found for name in each}
    odd = [name for name in names if _varies(name, found) and not _is_implied(name, found)]
    return [
        {
            name.removeprefix("method_settings."): _in_words(name, shown.get(name))
            for name in odd
            if name in each or not _varies(_setting_behind(name), found)
        }
        for each, shown in zip(found, _with_short_method_names(found), strict=True)
    ]


def unlike(asked: Settings, stored: Settings) -> list[str]:
    """The settings in which a run is not what was asked for. What was left open fits any run."""
    wanted, found = experiments([asked, stored])
    left_open = {"network": ""} | _UNDECIDED
    odd = [
        name.removeprefix("method_settings.")
        for name, value in wanted.items()
        if value not in (found.get(name), left_open.get(name))
    ]
    return odd + (["seed"] if asked.seed != stored.seed else [])


def _in_one_spelling(settings: Settings, rule_options: list[str]) -> dict[str, Any]:
    values, rules = dict(vars(settings)), settings.game.to_dict()
    del values["seed"]
    defaults = {name: each.default for name, each in built_in_options(settings.method).items()}
    return values | {
        "rules": {name: rules[name] for name in rule_options},
        "mix": tuple(map(slug, settings.mix)),
        "opponents": tuple(map(_agent, settings.opponents)),
        "partners": tuple(map(_agent, settings.partners)),
        "evaluate_against": tuple(map(_agent, settings.evaluate_against)),
        "network": settings.network if file_of(settings.network) else slug(settings.network),
        "start_from": settings.start_from and os.path.normpath(settings.start_from),
        "method_settings": defaults | dict(settings.method_settings),
    }


def _recorded(settings: Settings, record: Record) -> dict[str, Any]:
    files: dict[str, Any] = {"start_from": record.files.get("start_from")}
    versions = {}
    for name in ("opponents", "partners"):
        specs = getattr(settings, name)
        files[name] = {s: record.files[f"agent {s}"] for s in specs if f"agent {s}" in record.files}
        versions[name] = {_agent(s): record.versions[s] for s in specs if s in record.versions}
    history = {"history": record.history} if record.history else {}
    return {"code": record.code, "files": files, "versions": versions} | history


def _agent(spec: str) -> str:
    return slug(spec) if is_installed(spec) else spec


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            # Within a table, None is a value, and differs from leaving the entry out.
            yield prefix + key, "none" if value is None else value


def _with_short_method_names(found: Sequence[Experiment]) -> Sequence[Experiment]:
    """A method in a file goes by its class, unless another file has a class of that name."""
    methods = {each["method"] for each in found}
    if len(set(map(label_of, methods))) < len(methods):
        return found
    return [each | {"method": label_of(each["method"])} for each in found]


def _varies(name: str, found: Sequence[Experiment]) -> bool:
    return any(each.get(name) != found[0].get(name) for each in found)


def _setting_behind(name: str) -> str:
    return next((setting for start, setting in _FOLLOWS.items() if name.startswith(start)), "")


def _is_implied(name: str, found: Sequence[Experiment]) -> bool:
    """Whether naming the setting behind it, such as the method, says all that it would."""
    if not (setting := _setting_behind(name)):
        return False
    for each in found:
        option = built_in_options(each["method"]).get(name.removeprefix("method_settings."))
        if option and each[name] != option.default:
            return False
        if _varies(name, [other for other in found if other[setting] == each[setting]]):
            return False
    return True


def _in_words(name: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return "+".join(_in_words(name, each) for each in value)
    if value is None:
        return "none" if name == "history" else "default"
    return str(value)[:SHOWN_OF_A_DIGEST] if name.startswith(("code.", "files.")) else str(value)
