"""The timed work of `hearts_env.jax` and of Pgx: the same loop, with each one's `step`."""

from collections.abc import Callable
from functools import cache
from time import perf_counter
from typing import Any

import jax
import jax.numpy as jnp

from hearts_app.bench import ours
from hearts_app.bench.users import Round, repeated
from hearts_env.jax import make


@cache
def steps(variant: str = "standard") -> Round:
    env = make(variant, autoreset=True)
    return _replayed(env.init, lambda state, action, key: env.step(state, action))


def pgx_steps(autoreset: bool = True) -> Round:
    """Without autoreset it never deals, and its finished games take steps that do nothing."""
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("sparrow_mahjong")
    return _replayed(env.init, auto_reset(env.step, env.init) if autoreset else env.step)


def _replayed(init: Callable[..., Any], step: Callable[..., Any]) -> Round:
    """Steps under `vmap`, with their masks and observations.

    The games are first played untimed, so that the timed pass chooses nothing.
    """
    with jax.default_device(jax.devices("cpu")[0]):
        keys = jax.random.split(jax.random.key(0), (ours.STEPS_IN_A_DEAL + 1, ours.TABLES))
        first = jax.jit(jax.vmap(init))(keys[0])
        many_steps, script = jax.jit(jax.vmap(step), donate_argnums=0), []
        state = jax.tree.map(jnp.copy, first)
        for own in keys[1:]:
            logits = jnp.where(state.legal_action_mask, 0, -jnp.inf)
            script.append((jax.random.categorical(own[0], logits), own))
            state = many_steps(state, *script[-1])

    def work() -> tuple[float, float]:
        state = jax.block_until_ready(jax.tree.map(jnp.copy, first))
        started = perf_counter()
        for actions, own in script:
            state = many_steps(state, actions, own)
        jax.block_until_ready(state)
        return len(script) * ours.TABLES, perf_counter() - started

    return repeated(work)
