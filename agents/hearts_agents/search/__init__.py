"""Search: sampled worlds, beliefs about hidden cards, rollouts, and the stakes of a match."""

from hearts_agents.search.rollouts import MatchMonteCarloAgent, MonteCarloAgent, SearchAgent

__all__ = ["MatchMonteCarloAgent", "MonteCarloAgent", "SearchAgent"]
