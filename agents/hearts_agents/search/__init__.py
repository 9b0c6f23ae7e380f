"""Search: sampled worlds, beliefs about hidden cards, rollouts, and the stakes of a match."""

from hearts_agents.search.expert import ExpertAgent
from hearts_agents.search.opponents import OpponentModel
from hearts_agents.search.rollouts import MatchMonteCarloAgent, MonteCarloAgent, SearchAgent

__all__ = ["ExpertAgent", "MatchMonteCarloAgent", "MonteCarloAgent", "OpponentModel", "SearchAgent"]
