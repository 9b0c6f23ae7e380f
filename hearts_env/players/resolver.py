"""Turning an agent's spec, such as `duck` or `runs/first:temperature=1`, into an agent.

Names come from the entry point group `hearts_env.agents`, where each is a class or a function that
takes the settings. One that ends like `-v2` is a version, and the bare name means the newest.
One may also be a `Group` of agents.

Other forms come from `hearts_env.agent_schemes`, where each is a function that
takes the whole spec and returns an agent, or None if the spec is not of its form.
"""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from hearts_env.game.rules import Rules
from hearts_env.players.agent import Agent
from hearts_env.support.checks import brief, one_of, slug
from hearts_env.support.errors import AgentError, HeartsError
from hearts_env.support.files import parse_value

AgentSpec = str | os.PathLike[str] | Agent

_SETTINGS = re.compile(r"(.+):(\s*[\w-]+\s*=.*)", re.DOTALL)
_VERSIONED = re.compile(r"(.+)-v(\d+)")
_OTHER_FORMS = "a run folder, a checkpoint, file.py:Class or exec:COMMAND"


class Group:
    """A list of agents that goes by one name. `NAME:member=M` is the one that `make(M)` builds."""

    def __init__(self, about: str, members: Iterable[str], make: Callable[[str], Agent]) -> None:
        self.about, self.members, self._make = about, tuple(members), make

    def __call__(self, member: str | None = None) -> Agent:
        if member is None:
            raise AgentError(
                f"That name is a group of {len(self.members)} agents, and one is wanted here. "
                f"Choose it by adding :member={self.members[0]}. `hearts agents` lists them."
            )
        return self._make(one_of("member", member, self.members, AgentError))


def make_agent(spec: AgentSpec, rules: Rules | None = None) -> Agent:
    """Return the agent that `spec` names, prepared for `rules` if they are given.

    A spec is a name, a run's folder, a checkpoint, `file.py:Class` or `exec:COMMAND`. All but the
    last may end in settings, as in `runs/first:temperature=1`. An `Agent` is returned as it is.

    >>> import numpy as np
    >>> from hearts_env import Tables, make_agent
    >>> tables = Tables("standard", 4, seed=0)
    >>> agent = make_agent("mc:worlds=8", tables.rules)
    >>> agent.act(tables.view(), np.random.default_rng(0)).shape
    (4,)
    """
    if not isinstance(spec, str | os.PathLike | Agent):
        raise AgentError(f"An agent is a name, a path or an Agent instance, not {brief(spec)}.")
    agent = spec if isinstance(spec, Agent) else _resolve(os.fspath(spec))
    if rules is not None:
        agent.prepare(rules)
    return agent


def agent_names(versions: bool = False) -> dict[str, str]:
    """Return the first line of each installed agent's description, by the agent's name."""
    listed = {
        name: each for name, each in _named().items() if versions or not _VERSIONED.fullmatch(name)
    }
    loaded = {name: each.load() for name, each in listed.items()}
    return {
        name: (inspect.getdoc(each) or "").partition("\n")[0]
        for name, each in loaded.items()
        if not isinstance(each, Group)
    }


def is_installed(name: str) -> bool:
    """Return whether an agent or a group has this name, without importing any of them."""
    return slug(name) in _named()


def agent_groups() -> dict[str, Group]:
    """Return each installed group of agents, by its name without a version."""
    loaded = {name: e.load() for name, e in _named().items() if not _VERSIONED.fullmatch(name)}
    return {name: each for name, each in loaded.items() if isinstance(each, Group)}


def with_members(specs: Iterable[Any]) -> list[Any]:
    """Return the specs with each group's name replaced by its members."""
    found = []
    for spec in specs:
        entry = _named().get(slug(spec)) if isinstance(spec, str) else None
        if entry and isinstance(group := entry.load(), Group):
            found += [f"{slug(spec)}:member={member}" for member in group.members]
        else:
            found.append(spec)
    return found


def version_of(spec: AgentSpec, *, oldest: bool = False) -> str | None:
    """Return the version that a spec means, such as `ppo-v1`, or None if its agent has none.

    With `oldest`, a bare name means the first version, as in files from before agents had versions.
    """
    head = slug(spec.partition(":")[0]) if isinstance(spec, str) else ""
    if head not in _named() or not _VERSIONED.fullmatch(name := slug(_named()[head].name)):
        return None
    return f"{head}-v1" if oldest and head != name else name


def pinned(spec: AgentSpec, version: str | None) -> AgentSpec:
    """Return the spec with `version` in place of its name."""
    if version is None or version_of(spec) is None:
        return spec
    if version not in _named():
        raise AgentError(f"This began with {brief(version)}, which is not installed. Upgrade.")
    _, colon, settings = str(spec).partition(":")
    return version + colon + settings


def split_settings(spec: str) -> tuple[str, dict[str, Any]]:
    """Split a spec into its name and its settings.

    >>> from hearts_env.players import split_settings
    >>> split_settings("mc:worlds=200")
    ('mc', {'worlds': 200})
    """
    match = _SETTINGS.fullmatch(spec)
    if match is None:
        return spec, {}
    pairs = [setting.partition("=") for setting in match[2].split(",")]
    if not all(equals for _, equals, _ in pairs):
        raise AgentError(f"Write the settings in {brief(spec)} as name=value,name=value.")
    return match[1], {key.strip(): parse_value(value) for key, _, value in pairs}


def build_agent(name: str, factory: Callable[..., Any], settings: dict[str, Any]) -> Agent:
    """Call an agent's class with a user's settings, and name any that it does not have."""
    parameters = inspect.signature(factory).parameters
    if settings and not parameters:
        raise AgentError(f"{name} has no settings. Leave out {brief(next(iter(settings)))}.")
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        what = f"setting of {name}"
        settings = {one_of(what, key, parameters, AgentError): settings[key] for key in settings}
    try:
        agent = factory(**settings)
    except HeartsError:
        raise
    except Exception as error:
        raise AgentError(f"Cannot start {name}: {type(error).__name__}: {error}") from error
    if not isinstance(agent, Agent):
        raise AgentError(f"{name} must be a subclass of hearts_env.Agent or SimpleAgent.")
    return agent


def _resolve(spec: str) -> Agent:
    head = slug(spec.partition(":")[0])
    if head in _named():
        name, settings = split_settings(spec)
        if slug(name) != head:
            raise AgentError(f"Write the settings in {brief(spec)} as {head}:name=value.")
        return build_agent(head, _named()[head].load(), settings)
    for scheme in _schemes():
        agent: Agent | None = scheme.load()(spec)
        if agent is not None:
            return agent
    try:
        one_of("agent", spec.partition(":")[0], _named())
    except HeartsError as error:
        raise AgentError(f"{error} Or give {_OTHER_FORMS}.") from None
    raise AssertionError(spec)


@cache
def _named() -> dict[str, EntryPoint]:
    installed = {slug(each.name): each for each in entry_points(group="hearts_env.agents")}
    versions = filter(None, map(_VERSIONED.fullmatch, installed))
    newest = {each[1]: installed[each[0]] for each in sorted(versions, key=lambda m: int(m[2]))}
    return installed | newest


@cache
def _schemes() -> list[EntryPoint]:
    # Any spec with a slash may be a path, so checkpoints get the last look.
    found = entry_points(group="hearts_env.agent_schemes")
    return sorted(found, key=lambda each: (each.name == "checkpoint", each.name))
