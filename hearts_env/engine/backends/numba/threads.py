"""Sharing a kernel's rows between the caller's thread and helpers.

Each thread starts on a part of its own, which is then likely to be in its cache, and goes on to
what is left of the others. It claims a few rows at a time, and the caller waits only for rows that
are under way. So a helper that the system keeps waiting costs nothing, and no runtime such as
OpenMP is involved that a fork could break or another library could notice.
"""

import os
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

import numpy as np

from hearts_env.engine.backends.numba.memory import CACHE_LINE, fetch_and_add
from hearts_env.support.clock import thread_seconds

# In microseconds: the least work that repays waking a helper, and the work in one claim.
WORK_FOR_A_THREAD = 100
WORK_IN_A_CLAIM = 15
# In seconds. On a busy machine a helper may be put off in mid-claim, and the caller then waits.
# After that the helpers rest for many times as long, so stalls stay a small share of the time.
A_STALL, LONGEST_REST = 0.0005, 1.0
REST_FOR_A_STALL = 20

# Rounds of a busy loop, at 2 to 8 ns each. Sleeping and waking would take longer than a claim.
WAIT_FOR_HELPERS, WAIT_FOR_THE_NEXT_JOB = 10_000, 100_000

# `counters` has a cache line for the job, and then one for each thread's part.
LINE = CACHE_LINE // 8
FINISHED, PARTS, ROWS_IN_A_CLAIM, JOB = range(4)
CLAIMED, END = range(2)
CALLER = 0

_NO_COUNTERS, _jobs_begun = np.zeros(0, np.int64), np.zeros(1, np.int64)


def alone(rows: int) -> Any:
    """A kernel's `shares`: the rows, the thread's own part, the counters, and the jobs begun."""
    return rows, CALLER, _NO_COUNTERS, _jobs_begun


def claim(shares: Any, finished: int) -> tuple[int, int]:
    """In a kernel: report some rows as finished, and take the next run of them, if any is left."""
    rows, own, counters, jobs_begun = shares
    if not len(counters):
        return finished, rows
    fetch_and_add(counters, FINISHED, finished)
    if own == CALLER and not finished:
        fetch_and_add(jobs_begun, 0, 1)
    for step in range(counters[PARTS]):
        part = LINE * (1 + (own + step) % counters[PARTS])
        first = fetch_and_add(counters, part + CLAIMED, counters[ROWS_IN_A_CLAIM])
        if first < counters[part + END]:
            return first, min(first + counters[ROWS_IN_A_CLAIM], counters[part + END])
    if own == CALLER:
        spin_until(counters, FINISHED, rows, WAIT_FOR_HELPERS)
    else:
        spin_until(jobs_begun, 0, counters[JOB] + 1, WAIT_FOR_THE_NEXT_JOB)
    return rows, rows


def spin_until(counters: Any, index: int, least: int, rounds: int) -> None:
    while rounds and fetch_and_add(counters, index, 0) < least:
        rounds -= 1


def threads_for(rows: int, cost: float, most: int) -> int:
    """`cost` is the microseconds for one row."""
    return min(most, rows, int(rows * cost / WORK_FOR_A_THREAD))


def share(
    kernel: Callable[..., Any], rows: int, cost: float, threads: int, *arguments: Any
) -> None:
    started, own_time = time.perf_counter(), thread_seconds()
    if started < _pool.resting_until:
        kernel(alone(rows), *arguments)
        return
    counters = np.zeros(LINE * (1 + threads), np.int64)
    counters[: JOB + 1] = 0, threads, int(WORK_IN_A_CLAIM / cost) + 1, _jobs_begun[0] + 1
    starts = [rows * part // threads for part in range(threads + 1)]
    counters[LINE + CLAIMED :: LINE], counters[LINE + END :: LINE] = starts[:-1], starts[1:]
    for helper in range(1, threads):
        _pool.lend(helper, (kernel, (rows, helper, counters, _jobs_begun), *arguments))
    try:
        kernel((rows, CALLER, counters, _jobs_begun), *arguments)
    finally:
        worked = thread_seconds() - own_time
        while counters[FINISHED] < rows and counters[FINISHED] < _claimed(counters, starts):
            time.sleep(0)
    now = time.perf_counter()
    if (stall := now - started - worked) > max(A_STALL, worked / 2):
        _pool.resting_until = now + min(REST_FOR_A_STALL * stall, LONGEST_REST)


def _claimed(counters: Any, starts: list[int]) -> int:
    return int(np.minimum(counters[LINE + CLAIMED :: LINE], starts[1:]).sum()) - sum(starts[:-1])


class _Pool:
    def __init__(self) -> None:
        self._jobs = dict[int, SimpleQueue[tuple[Any, ...]]]()
        self.resting_until = 0.0

    def lend(self, helper: int, job: tuple[Any, ...]) -> None:
        if helper not in self._jobs:
            jobs = self._jobs.setdefault(helper, SimpleQueue())
            threading.Thread(target=_help, args=(jobs,), name="hearts-env", daemon=True).start()
        self._jobs[helper].put(job)


def _help(jobs: SimpleQueue[tuple[Any, ...]]) -> None:
    while True:
        _run(*jobs.get())


def _run(kernel: Callable[..., Any], *arguments: Any) -> None:
    kernel(*arguments)


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]
