"""Players. Get one by its spec with `hearts_env.make_agent`, or build on the search."""

from hearts_agents.search.rollouts import SearchAgent

__all__ = ["SearchAgent"]
