"""The settings and schedules that PPO and looking ahead have in common."""

from dataclasses import dataclass
from typing import Any

from hearts_env.support.options import option, options_of, real, whole
from hearts_training.settings import Settings

__all__ = ["ActorCriticSettings", "entropy_at", "learning_rates", "with_default"]


@dataclass(frozen=True, kw_only=True)
class ActorCriticSettings:
    """A method changes one of these defaults with `with_default`."""

    critic_width: int = option(128, whole(1, 4096), "The units in each layer of the critic.")
    minibatch: int = option(1024, whole(16, 10**7), "The decisions in each step of the optimizer.")
    epochs: int = option(1, whole(1, 100), "The passes over each update's decisions.")
    learning_rate: float = option(0.01, real(0, 10), "It falls linearly to 0 over the budget.")
    fine_tuning_rate: float = option(
        0.001, real(0, 10), "The learning rate of a policy that comes from start_from."
    )
    warmup_deals: int = option(
        10_000, whole(0, 10**12), "The deals over which fine_tuning_rate rises from 0."
    )
    weight_decay: float = option(0.1, real(0, 10), "The decay of the hidden matrices.")
    entropy_start: float = option(0.12, real(0, 10), "How much the policy explores at the start.")
    entropy_end: float = option(0.06, real(0, 10), "The same at the end, reached linearly.")
    gae_lambda: float = option(0.6, real(0, 1), "0 trusts the critic, and 1 the rewards alone.")


def with_default(name: str, default: Any) -> Any:
    """One of the shared settings, declared again with another default."""
    shared = options_of(ActorCriticSettings)[name]
    return option(default, shared.kind, shared.help)


def entropy_at(settings: Settings, progress: float) -> float:
    return settings.entropy_start + progress * (settings.entropy_end - settings.entropy_start)


def learning_rates(settings: Settings, progress: float, deals: int) -> tuple[float, float]:
    """The policy's and the critic's, after `deals` deals.

    A trained policy starts slowly, since it would forget what it knows if it followed a critic
    that has not yet learnt anything.
    """
    policy = critic = settings.learning_rate
    if settings.start_from:
        warmed_up = min(deals / settings.warmup_deals, 1) if settings.warmup_deals else 1
        policy = settings.fine_tuning_rate * warmed_up
    return policy * (1 - progress), critic * (1 - progress)
