"""A checkpoint as an agent."""

from pathlib import Path

from hearts_agents.inference.checkpoints import read_weights
from hearts_agents.inference.policies import BUILT_IN, at_temperature_of
from hearts_env import Agent


def checkpoint_agent(path: Path, temperature: float = 0.0, network: str = "") -> Agent:
    """Only a network of the user's own loads torch."""
    weights = read_weights(path)
    with weights.loading():
        kind = BUILT_IN.get(weights.metadata["network"]["name"])
        policy = kind(weights, path) if kind else None
    if policy is None:
        from hearts_agents.neural.checkpoints import CheckpointAgent

        return CheckpointAgent(weights, temperature, network)
    return at_temperature_of(policy, temperature)
