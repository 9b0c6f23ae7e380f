"""PPO's own settings."""

from dataclasses import dataclass

from hearts_env.support.options import choice, option, real
from hearts_training.methods.actor_critic import ActorCriticSettings, with_default


@dataclass(frozen=True, kw_only=True)
class PPOSettings(ActorCriticSettings):
    minibatch: int = with_default("minibatch", 512)
    learning_rate: float = with_default("learning_rate", 0.005)
    entropy_start: float = with_default("entropy_start", 0.08)
    entropy_end: float = with_default("entropy_end", 0.03)

    clip: float = option(0.2, real(0.001, 10), "How far from 1 PPO follows a probability ratio.")
    gamma: float = option(1.0, real(0, 1), "The discount from one real decision to a seat's next.")
    value_weight: float = option(
        0.5, real(0, 1000), "The weight of the critic's squared error, which scales its steps."
    )
    focus: float = option(
        0.4,
        real(0.05, 1),
        "The share of decisions to learn from. Large advantages are sampled more often.",
    )
    critic_inputs: str = option(
        "features",
        choice("features", "network"),
        "What the critic reads besides the hands: a scorer's features, or the network's inputs.",
    )
