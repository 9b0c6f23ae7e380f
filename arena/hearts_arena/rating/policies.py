"""Whose policies are known. A name is believed only if its agent could have made every move."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hearts_arena.rating.deals import Deals
from hearts_env import Agent, AgentError, make_agent
from hearts_env.players import agent_names, stated_chances, with_members

# A policy makes tens of thousands of moves for each deal. The unit is that of `Agent.cost`.
HIGHEST_COST = 100

log = logging.getLogger(__name__)


class Policy(NamedTuple):
    """An agent that is sure of each action, or that `samples` from chances which it states."""

    agent: Agent
    samples: bool


def known_policies(
    names: Sequence[str], batches: Sequence[Deals], given: Mapping[str, Agent]
) -> dict[str, Policy]:
    """The `given` agents that fit their names' moves, and the installed ones that do.

    Records may come from anyone, so no path, command or setting in them is ever followed.
    """
    known = {}
    for name in names:
        if name in given:
            try:
                known[name] = _checked(name, given[name], batches)
            except AgentError as reason:
                log.warning("The policy of %r counts as unknown. %s", name, reason)
            continue
        for agent in _installed_versions(name):
            with suppress(AgentError):
                known[name] = _checked(name, agent, batches)
                break
    return known


def _checked(name: str, agent: Agent, batches: Sequence[Deals]) -> Policy:
    if agent.cost > HIGHEST_COST:
        raise AgentError(f"Its cost is over {HIGHEST_COST} microseconds a move.")
    rng, samples = np.random.default_rng(0), False
    for deals in batches:
        if not (seats := deals.names == name).any():
            continue
        agent.prepare(deals.start.rules)
        if agent.remembers:
            raise AgentError("It reads earlier deals.")
        for _, _, view, actions in deals.moves_of(seats):
            before = rng.bit_generator.state
            possible = agent.act(view, rng) == actions
            if rng.bit_generator.state != before:
                if (chances := stated_chances(agent, view)) is None:
                    raise AgentError("It draws random numbers, and does not state its chances.")
                samples, possible = True, chances[np.arange(len(view)), actions] > 0
            if not possible.all():
                raise AgentError("It would not have made the recorded moves.")
    return Policy(agent, samples)


def _installed_versions(name: str) -> Iterator[Agent]:
    """A bare name may have meant an older version. A tournament numbers a name that repeats."""
    spec = name.partition("#")[0]
    group, colon, _ = spec.partition(":")
    installed = with_members([group]) if colon else sorted(agent_names(versions=True))
    return map(make_agent, filter(re.compile(re.escape(spec) + r"(-v\d+)?").fullmatch, installed))
