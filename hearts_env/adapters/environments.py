"""Building environments, and their entries in the registries of Gymnasium and PettingZoo."""

from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from hearts_env.adapters.aec import HeartsEnv
from hearts_env.game import variants
from hearts_env.game.rules import Rules
from hearts_env.support.extras import require
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.finished_deals import RewardFunction

if TYPE_CHECKING:
    from hearts_env.adapters.sb3 import HeartsVecEnv


def env(
    variant: str | Rules = "standard",
    *,
    episode: str = "deal",
    reward: str | RewardFunction = "relative",
    pay: str = "deal",
    encoding: str | Encoding = "default",
    backend: str = "auto",
    on_illegal: str = "raise",
    render_mode: str | None = None,
    **rule_options: Any,
) -> HeartsEnv:
    """Return one table as a PettingZoo AEC environment, with agents `player_0`, `player_1`, ...

    `episode`, `reward`, `pay`, `encoding` and `backend` are as for `Tables`.

    Args:
        variant: A variant's name, or `Rules`.
        on_illegal: `raise`, or `substitute` to play a random legal action in place of an illegal
            one. The first substitution gives a warning, and each is counted in the agent's info.
        render_mode: `ansi`, `human`, `rgb_array` or None.
        rule_options: Changes to the variant's rules, as for `variant`.

    >>> import hearts_env
    >>> table = hearts_env.env("standard", passing="none")
    >>> table.reset(seed=0)
    >>> observation, reward, terminated, truncated, info = table.last()
    >>> table.agent_selection, int(observation["action_mask"].sum())
    ('player_2', 1)
    >>> table.step("2C")
    """
    return HeartsEnv(
        variants.variant(variant, **rule_options),
        episode=episode,
        reward=reward,
        pay=pay,
        encoding=encoding,
        backend=backend,
        on_illegal=on_illegal,
        render_mode=render_mode,
    )


def sb3_env(num_envs: int = 1, **settings: Any) -> "HeartsVecEnv":
    """Return a Stable-Baselines3 `VecEnv` with action masks. It takes `Hearts-v0`'s settings.

    >>> import hearts_env
    >>> envs = hearts_env.sb3_env(8, opponents="duck", flat=True)
    >>> envs.reset().shape, envs.action_masks().shape
    ((8, 645), (8, 52))
    """
    require("sb3", "stable_baselines3")
    from hearts_env.adapters.sb3 import HeartsVecEnv

    return HeartsVecEnv(num_envs, **settings)


def register_environments() -> None:
    if "Hearts-v0" in gymnasium.registry:
        return
    gymnasium.register(
        "Hearts-v0",
        entry_point="hearts_env.adapters.single:HeartsGymEnv",
        vector_entry_point="hearts_env.adapters.vector:HeartsVectorEnv",
        # The environment checks its own use, and wrappers would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )
    pettingzoo.register("aec", "hearts_env/hearts-v0", "hearts_env:env")
