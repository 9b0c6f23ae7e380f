"""What a tournament calls its agents."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from hearts_env import Agent, AgentError, HeartsError
from hearts_env.players import AgentSpec, with_members
from hearts_env.support.checks import brief

MAX_AGENTS = 100


def named(agents: object, fewest: int = 2) -> dict[str, AgentSpec]:
    """A name for each agent: the one given, or else its spec. A group gives its members."""
    agents = agents.tolist() if isinstance(agents, np.ndarray) else agents
    if isinstance(agents, str) or not isinstance(agents, Mapping | Sequence):
        raise HeartsError(
            f'agents must be a list, such as ["duck", "random"], not {brief(agents)}.'
        )
    agents = agents if isinstance(agents, Mapping) else with_members(agents)
    if not fewest <= len(agents) <= MAX_AGENTS:
        raise HeartsError(f"agents must number from {fewest} to {MAX_AGENTS}, not {len(agents):,}.")
    specs = dict(agents if isinstance(agents, Mapping) else enumerate(agents))
    for key, spec in specs.items():
        if not isinstance(spec, str | os.PathLike | Agent):
            raise AgentError(
                f"agents[{brief(key)}] is {brief(spec)}. Give a name, a path or an Agent instance."
            )
    names = map(str, specs) if isinstance(agents, Mapping) else map(spec_text, specs.values())
    return dict(zip(distinct(list(names)), specs.values(), strict=True))


def distinct(names: list[str]) -> list[str]:
    """A repeated name gets a number, as in `duck#2`."""
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in names:
            seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return numbered


def spec_text(spec: AgentSpec) -> str:
    return type(spec).__name__ if isinstance(spec, Agent) else str(os.fsdecode(spec))
