"""Players for the seats that are not the learner's."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hearts_env.engine.backends.jax.game import Game
from hearts_env.engine.backends.jax.views import Frozen
from hearts_env.game.rules import Rules
from hearts_env.players.compiled import Player
from hearts_env.players.resolver import AgentSpec, make_agent
from hearts_env.support.checks import brief, slug
from hearts_env.support.errors import AgentError

# A function of an observation and a key, which gives a rating for each action.
Policy = Callable[[Array, Array], Array]
Opponent = AgentSpec | Policy


def compiled_player(agent: AgentSpec, rules: Rules, game: Game) -> Frozen:
    player = make_agent(agent, rules).as_compiled_player()
    if not isinstance(player, Player):
        raise AgentError(
            f"{brief(agent)} is not a compiled player, so it cannot run inside jit. Use duck, "
            "heuristic, shooter or a Player of your own."
        )
    return Frozen(player._program(rules), game)


def best_legal(ratings: Any, mask: Array) -> Array:
    if np.shape(ratings) != mask.shape:
        raise AgentError(
            f"An opponent's function must give a rating for each action, in shape {mask.shape}, "
            f"not {np.shape(ratings)}."
        )
    return jnp.argmax(jnp.where(mask, jnp.nan_to_num(ratings), -np.inf)).astype(np.int32)


def seated(
    opponents: Opponent | Sequence[Opponent], rules: Rules, game: Game
) -> list[tuple[Frozen | Policy, list[int]]]:
    """Each opponent once, with its places to the left of the learner."""
    others = rules.players - 1
    listed = opponents if isinstance(opponents, list | tuple) else [opponents] * others
    if len(listed) != others:
        raise AgentError(
            f"Give one opponent, or one for each of {others} seats, not {len(listed)}."
        )
    places: dict[Any, list[int]] = {}
    for place, opponent in enumerate(listed, 1):
        places.setdefault(opponent if isinstance(opponent, str) else id(opponent), []).append(place)
    return [(_player(listed[own[0] - 1], rules, game), own) for own in places.values()]


def _player(opponent: Any, rules: Rules, game: Game) -> Frozen | Policy:
    if isinstance(opponent, str) and slug(opponent) == "random":
        return lambda _, key: jax.random.uniform(key, (game.spec.actions,))
    if callable(opponent) and not isinstance(opponent, type):
        return opponent
    return compiled_player(opponent, rules, game)
