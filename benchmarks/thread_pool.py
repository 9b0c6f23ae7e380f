"""The engine's helper threads against the standard library's pool, on the same kernels.

Usage: python benchmarks/thread_pool.py
"""

import importlib
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any
from unittest import mock

import numpy as np

ROUNDS, SECONDS = 9, 0.1

# This measures a private part of the engine, by putting another in its place.
threads: Any = importlib.import_module("hearts_env.engine.backends.numba.threads")
kernels: Any = importlib.import_module("hearts_env.engine.backends.numba.kernels")
bench: Any = importlib.import_module("hearts_app.bench.ours")

pool = ThreadPoolExecutor(1)


def rows_between(first: int, last: int) -> Any:
    """A kernel's `shares` for these rows, in one claim and with nobody to wait for."""
    counters = threads._new_counters(last, last, 1)
    counters[threads.LINE + threads.CLAIMED] = first
    return last - first, threads.CALLER, counters, np.zeros(1, np.int64)


def share_by_the_pool(kernel: Any, rows: int, cost: float, most: int, *arguments: Any) -> Any:
    """The caller checks the actions and takes one half, and the pool takes the other."""
    if kernel.__name__ == kernels.advance.__name__:
        kernel(threads.alone(0), *arguments)
        arguments = (False, *arguments[1:])
    second_half = pool.submit(kernel, rows_between(rows // 2, rows), *arguments)
    result = kernel(rows_between(0, rows // 2), *arguments)
    second_half.result()
    return result


def main() -> None:
    for tables in (2048, 4096, 16_384, 65_536):
        ours, theirs = (bench.decisions("numba", 2, tables=tables, how="one call") for _ in "ab")
        ratios = []
        for _ in range(ROUNDS):
            with mock.patch.object(threads, "share", share_by_the_pool):
                yardstick = theirs(SECONDS)
            ratios.append(ours(SECONDS) / yardstick)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{tables:>6,} tables: {median(ratios):.2f} times the standard pool ({spread})")


if __name__ == "__main__":
    main()
