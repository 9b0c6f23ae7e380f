"""The settings of looking ahead."""

from dataclasses import dataclass

from hearts_env.support.options import option, whole
from hearts_training.methods.actor_critic import ActorCriticSettings


@dataclass(frozen=True, kw_only=True)
class LookaheadSettings(ActorCriticSettings):
    valued_options: int = option(
        3, whole(2, 100), "The most options that the critic values in one decision."
    )
