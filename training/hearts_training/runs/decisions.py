"""Deciding what a run's settings leave open, so that its folder says what really ran."""

import dataclasses
from typing import Any, NamedTuple

from hearts_agents.inference.checkpoints import checkpoint_path, read_metadata
from hearts_agents.neural.networks import NETWORKS, default_settings
from hearts_agents.user_code.classes import file_of
from hearts_env import HeartsError
from hearts_env.support.checks import slug
from hearts_env.support.digests import code_digest
from hearts_env.support.options import errors_of, options_of
from hearts_training.registry import METHODS, checked, declared_options
from hearts_training.settings import DEFAULT_NETWORK, Settings


class Decided(NamedTuple):
    settings: Settings
    """With the network and the method by their proper names, and all their settings."""
    method: Any
    """The method's class."""
    code: dict[str, str]
    """A digest of the method and of the network, if they are the user's own."""


def decide(settings: Settings, resumed: bool = False) -> Decided:
    """A run that is `resumed` has its network already, and no longer needs `start_from`."""
    if settings.start_from and not resumed:
        settings = _with_the_network_of_its_start(settings)
    network = NETWORKS.proper_name(settings.network or DEFAULT_NETWORK)
    method = METHODS.proper_name(settings.method)
    network_class, method_class = NETWORKS.find(network), METHODS.find(method)
    decided = dataclasses.replace(
        settings,
        network=network,
        network_settings=default_settings(network_class) | dict(settings.network_settings),
        method=method,
        method_settings=_all_method_settings(settings, method_class.Settings),
    )
    code = {}
    if not METHODS.is_built_in(method):
        code["method"] = code_digest(method_class)
    if not NETWORKS.is_built_in(network):
        code["network"] = code_digest(network_class)
    return Decided(decided, method_class, code)


def _all_method_settings(settings: Settings, declaration: Any) -> dict[str, Any]:
    method = settings.method
    if not (isinstance(declaration, type) and dataclasses.is_dataclass(declaration)):
        raise HeartsError(f"The Settings of {method} must be a dataclass. Add @dataclass to it.")
    options = declared_options(declaration)
    if shared := [
        name for name in options if name in options_of(Settings) or name in dir(Settings)
    ]:
        raise HeartsError(f"Every run has a setting {shared[0]}. Rename that of {method}.")
    values = {name: each.default for name, each in options.items()}
    values |= checked(method, options, settings.method_settings)
    for name, value in values.items():
        if value is dataclasses.MISSING or value is None:
            raise HeartsError(f"{method} needs a value for {name}. Give it in method_settings.")
    declaration(**values)  # whose __post_init__ may refuse them
    return checked(method, options, values)


def _with_the_network_of_its_start(settings: Settings) -> Settings:
    with errors_of("start_from"):
        stored = read_metadata(checkpoint_path(settings.start_from))["network"]
    name, own, given = stored["name"], stored["settings"], settings.network
    if file_of(name) and not file_of(given):
        raise HeartsError(
            f"The network of {settings.start_from} is in a file, and a checkpoint never runs code "
            f"by itself. If you trust that file, add --network {name}"
        )
    # A file may have been moved since, so only the name of its class must agree.
    if given and slug(given.rpartition(":")[2]) != slug(name.rpartition(":")[2]):
        raise HeartsError(
            f"network is {given}, but start_from holds a {name}. Leave one of them out."
        )
    network = given if file_of(name) else name
    own = default_settings(NETWORKS.find(network)) | own
    if odd := [key for key, value in settings.network_settings.items() if own.get(key) != value]:
        raise HeartsError(
            f"network_settings gives {odd[0]}, but the network comes whole from start_from. "
            "Leave one of them out."
        )
    return dataclasses.replace(settings, network=network, network_settings=own)
