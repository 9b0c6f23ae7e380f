"""The agents whose weights come with the package. torch is loaded only when one is made."""

from pathlib import Path

from hearts_env import Agent

PPO_WEIGHTS = Path(__file__).with_name("weights") / "ppo.safetensors"
BELIEF_WEIGHTS = PPO_WEIGHTS.with_name("belief.safetensors")


def ppo(temperature: float = 0.0) -> Agent:
    """A network trained by self-play for four-seat standard Hearts. Settings: temperature."""
    from hearts_agents.neural.checkpoints import CheckpointAgent

    return CheckpointAgent(PPO_WEIGHTS, temperature, name="ppo")


def ppo_search(worlds: int = 256, actions: int = 6) -> Agent:
    """Searches likely hands, with `ppo` proposing and playing out. Settings: worlds, actions."""
    from hearts_agents.neural.belief import Belief
    from hearts_agents.neural.checkpoints import CheckpointAgent
    from hearts_agents.neural.search import PolicySearchAgent

    policy = CheckpointAgent(PPO_WEIGHTS, name="ppo-search")
    return PolicySearchAgent(policy, Belief.load(BELIEF_WEIGHTS), worlds, actions)
