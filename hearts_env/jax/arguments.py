"""Checks of what callers hand to an `Env`. Under `jit`, only shapes and types are known."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hearts_env.game.rules import Rules
from hearts_env.jax.state import State
from hearts_env.support.checks import brief, whole_number
from hearts_env.support.errors import HeartsError, MalformedActionError

_ONE_TABLE = "An Env plays one table. Use jax.vmap for many."


def key_words(key: Any) -> Array:
    """The first two words of a key, of the new kind or the old."""
    try:
        words = jax.random.key_data(key)
    except TypeError:
        raise HeartsError(
            f"key must be a key, such as jax.random.key(0), not {brief(key)}."
        ) from None
    if words.ndim != 1:
        raise HeartsError(f"key must be one key, not an array of them. {_ONE_TABLE}")
    return words[:2]


def one_state(state: Any) -> State:
    if not isinstance(state, State):
        raise HeartsError(f"state must be a State from init or step, not {brief(state)}.")
    if np.ndim(state.terminated):
        raise HeartsError(f"This state holds many tables. {_ONE_TABLE}")
    return state


def one_action(action: Any, rules: Rules) -> Any:
    """An index or a name. A number that is no action is left for the step to call illegal."""
    if isinstance(action, str):
        action = rules.parse_action(action)
    if not _is_whole_number(action):
        raise MalformedActionError(
            f"action must be one whole number or a name, not {brief(action)}. {_ONE_TABLE}"
        )
    if isinstance(action, Array):
        return action
    # JAX would keep only the low 32 bits, which might be a legal action.
    return np.int32(action if 0 <= action < len(rules.action_names) else -1)


def in_range(what: str, value: Any, high: int) -> Any:
    """A whole number from 0 to `high`. One that is being traced is clipped to that range."""
    if not isinstance(value, jax.core.Tracer):
        return np.int32(whole_number(what, value.item() if _is_scalar(value) else value, 0, high))
    if not _is_whole_number(value):
        raise HeartsError(f"{what} must be one whole number, not {brief(value)}. {_ONE_TABLE}")
    return jnp.clip(value.astype(np.int32), 0, high)


def one_deck(deck: Any, rules: Rules) -> Any:
    if not isinstance(deck, jax.core.Tracer):
        cards = np.asarray(deck) if isinstance(deck, Array) else deck
        return np.array(rules.parse_deck(cards), np.int8)
    if deck.shape != (len(rules.deck),) or deck.dtype.kind not in "iu":
        raise HeartsError(f"deck must be {len(rules.deck)} cards, not {brief(deck)}. {_ONE_TABLE}")
    return deck


def _is_scalar(value: Any) -> bool:
    return isinstance(value, Array | np.ndarray | np.generic) and not value.ndim


def _is_whole_number(value: Any) -> bool:
    return type(value) is int or (_is_scalar(value) and jnp.issubdtype(value.dtype, np.integer))
