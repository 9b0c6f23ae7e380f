"""The seconds that JAX takes to compile `init` and `step` for 4,096 tables of each variant.

python benchmarks/jax_compiling.py
"""

import time

import jax

from hearts_env import variant_names
from hearts_env.jax import make

TABLES = 4096


def seconds_to_compile(name: str) -> float:
    keys = jax.random.split(jax.random.key(0), TABLES)
    started = time.perf_counter()
    env = make(name, autoreset=True)
    state = jax.jit(jax.vmap(env.init))(keys)
    jax.block_until_ready(jax.jit(jax.vmap(env.step))(state, state.legal_action_mask.argmax(1)))
    return time.perf_counter() - started


if __name__ == "__main__":
    for each in variant_names():
        print(f"{each:20} {seconds_to_compile(each):5.1f}", flush=True)
