"""Hearts as pure JAX functions, for `jit`, `vmap`, `scan` and sharding. See docs/jax.md."""

from hearts_env.support.extras import require

require("jax", "jax")

from hearts_env.jax.env import Env, make  # noqa: E402
from hearts_env.jax.state import State  # noqa: E402

__all__ = ["Env", "State", "make"]
