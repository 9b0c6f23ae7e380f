"""Finding a method, and the settings that it declares, by its name."""

import dataclasses
import sys
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from hearts_agents.user_code.classes import ClassRegister, file_of
from hearts_env import HeartsError
from hearts_env.support.checks import one_of, slug
from hearts_env.support.options import FLAG, TABLE, TEXT, Kind, Option, options_of, real, whole

__all__ = ["BUILT_IN", "built_in_options", "register_method"]

# Each one's class, and its settings apart from it, so that settings are checked without torch.
BUILT_IN = {
    "ppo": (
        "hearts_training.methods.ppo.method:PPO",
        "hearts_training.methods.ppo.settings:PPOSettings",
    ),
    "lookahead": (
        "hearts_training.methods.lookahead.method:Lookahead",
        "hearts_training.methods.lookahead.settings:LookaheadSettings",
    ),
}
METHODS = ClassRegister(
    "method",
    "hearts_training.methods.method:Method",
    {name: method for name, (method, _) in BUILT_IN.items()},
)

_ANY_PLAIN_VALUE = Kind(lambda name, value: TABLE.parse("method_settings", {name: value})[name], "")
_KINDS = {
    "bool": FLAG,
    "int": whole(-(2**63) + 1, 2**63 - 1),
    "float": real(-sys.float_info.max, sys.float_info.max),
    "str": TEXT,
}


def register_method(name: str, method: type) -> None:
    """Let `Settings(method=name)` train with a subclass of `Method`.

    An installed package can do the same through the entry point group `hearts_env.methods`.
    """
    METHODS.add(name, method)


def built_in_options(method: str) -> dict[str, Option]:
    """The settings of a built-in method. Any other method has none until its code is loaded."""
    return declared_options(resolve_name(BUILT_IN[method][1])) if method in BUILT_IN else {}


def declared_options(declaration: Any) -> dict[str, Option]:
    """The fields of a method's dataclass. One that is not an `option` is checked by its type."""
    options = options_of(declaration)
    for field in dataclasses.fields(declaration):
        if field.name not in options:
            factory = field.default_factory
            default = field.default if factory is dataclasses.MISSING else factory()
            kind = _KINDS.get(getattr(field.type, "__name__", str(field.type)), _ANY_PLAIN_VALUE)
            options[field.name] = Option(field.name, default, kind, "")
    return options


def checked(method: str, options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings of a method, under their proper names and in their clean forms."""
    found: dict[str, Any] = {}
    for key, value in given.items():
        name = _proper_name(method, options, key)
        if name in found:
            raise HeartsError(f"{name} is set twice. Keep one.")
        found[name] = options[name].kind.parse(name, value)
    return found


def label_of(method: str) -> str:
    """A short name for logs: that of the class, for a method in a file."""
    return method.rpartition(":")[2] if file_of(method) else method


def _proper_name(method: str, options: Mapping[str, Option], key: str) -> str:
    if slug(key) not in map(slug, options):
        owners = [name for name in BUILT_IN if slug(key) in map(slug, built_in_options(name))]
        if owners:
            raise HeartsError(
                f"{key} is a setting of {' and '.join(owners)}, but the method is {method}. "
                f"Leave it out, or use the method {owners[0]}."
            )
        if not options:
            raise HeartsError(f"The method {method} has no settings. Leave out {key}.")
    return one_of(f"setting of {method}", key, options)
