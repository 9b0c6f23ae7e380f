"""Building environments. PettingZoo is imported only when one is built."""

from typing import TYPE_CHECKING, Any

from hearts_env import variants
from hearts_env.encodings import Encoding
from hearts_env.rules import Rules

if TYPE_CHECKING:
    from hearts_env.aec import HeartsEnv


def env(
    variant: str | Rules = "standard",
    *,
    episode: str = "deal",
    reward: str = "relative",
    pay: str = "deal",
    encoding: str | Encoding = "default",
    backend: str = "auto",
    on_illegal: str = "raise",
    render_mode: str | None = None,
    **rule_options: Any,
) -> "HeartsEnv":
    """A PettingZoo AEC environment, with the agents `player_0`, `player_1` and so on.

    Args:
        on_illegal: `raise`, or `substitute` to play a random legal action in its place, with one
            warning and a count in the agent's info.
        render_mode: `ansi`, `human` or None.
        rule_options: as for `variant`. The other arguments are as for `Tables`.
    """
    from hearts_env.aec import HeartsEnv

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
