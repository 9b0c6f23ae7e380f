"""The game before any table: `Rules`, the named variants, and rules in words."""

from hearts_env.game.rules import CARDS_PASSED, EPISODES, MAX_DEALS, MAX_PLAYERS, REWARDS
from hearts_env.game.variants import (
    BUILT_IN,
    changed_options,
    describe,
    find_variant,
    preset_names,
    rule_flags,
)
from hearts_env.game.words import rules_in_words, value_in_words

__all__ = [
    "BUILT_IN",
    "CARDS_PASSED",
    "EPISODES",
    "MAX_DEALS",
    "MAX_PLAYERS",
    "REWARDS",
    "changed_options",
    "describe",
    "find_variant",
    "preset_names",
    "rule_flags",
    "rules_in_words",
    "value_in_words",
]
