"""Sharing a kernel's rows between the caller's thread and helper threads.

Each thread starts on a part of its own, which is then likely to be in its cache, and goes on to
what is left of the others. It claims a few rows at a time, and the caller waits only for rows that
are under way. No runtime such as OpenMP is involved, which a fork could break.

Whether helpers pay depends on how busy the cores are and on how far apart their caches lie. So
every shared call is timed, and the helpers rest when they have been costing more than they save.

The standard library's pool puts its threads to sleep between calls, and the caller too while it
waits for them. This one is 1.3 times as fast at 4,096 tables: benchmarks/thread_pool.py.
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

# In microseconds: the least work that may repay a helper, and the work in one claim.
WORK_FOR_A_THREAD = 100
WORK_IN_A_CLAIM = 10

# Beside a helper the caller takes about this much longer for a row than it does alone.
SLOWDOWN_BY_SHARING = 1.2
# In seconds: what helpers may lose while their caches warm up, and the most savings that count.
FIRST_CREDIT, MOST_CREDIT = 0.001, 0.02
# Helpers that have used up their credit rest for this many times the loss, up to some seconds.
REST_FOR_A_LOSS, LONGEST_REST = 100, 1.0

# Rounds of a busy loop, at 2 to 8 ns each. Sleeping and waking would take longer than a claim.
WAIT_FOR_HELPERS, WAIT_FOR_THE_CALLER, WAIT_FOR_EACH_CHECK = 10_000, 200_000, 20

# `counters` has a cache line for the job, and then one for each thread.
LINE = CACHE_LINE // 8
THREADS, ROWS_IN_A_CLAIM, JOB, ANNOUNCED, OPEN = range(5)
CLAIMED, END, FINISHED = range(3)
CALLER = 0

_NO_COUNTERS, _jobs_announced = np.zeros(0, np.int64), np.zeros(LINE, np.int64)


def alone(rows: int) -> Any:
    """A kernel's `shares`: the rows, the thread's number, the counters, and the jobs announced."""
    return rows, CALLER, _NO_COUNTERS, _jobs_announced


def announce(shares: Any) -> None:
    """In a kernel: tell waiting helpers to fetch the job, now that the caller has freed the GIL.

    They start on it only when the caller first claims rows, so until then it may check its input.
    """
    _, own, counters, jobs_announced = shares
    if own == CALLER and len(counters) and not fetch_and_add(counters, ANNOUNCED, 1):
        fetch_and_add(jobs_announced, 0, 1)


def claim(shares: Any, finished: int) -> tuple[int, int]:
    """In a kernel: report some rows as finished, and take the next run of them, if any is left."""
    rows, own, counters, jobs_announced = shares
    if not len(counters):
        return finished, rows
    if finished:
        fetch_and_add(counters, LINE * (1 + own) + FINISHED, finished)
    elif own == CALLER:
        announce(shares)
        fetch_and_add(counters, OPEN, 1)
    elif not spin_until(counters, OPEN, 1, WAIT_FOR_THE_CALLER + WAIT_FOR_EACH_CHECK * rows):
        return rows, rows
    for step in range(counters[THREADS]):
        part = LINE * (1 + (own + step) % counters[THREADS])
        first = fetch_and_add(counters, part + CLAIMED, counters[ROWS_IN_A_CLAIM])
        if first < counters[part + END]:
            return first, min(first + counters[ROWS_IN_A_CLAIM], counters[part + END])
    if own == CALLER:
        spin_until_finished(counters, rows)
    else:
        spin_until(jobs_announced, 0, counters[JOB] + 1, WAIT_FOR_THE_CALLER)
    return rows, rows


def spin_until(counters: Any, index: int, least: int, rounds: int) -> bool:
    while rounds and fetch_and_add(counters, index, 0) < least:
        rounds -= 1
    return rounds > 0


def spin_until_finished(counters: Any, rows: int) -> None:
    for _ in range(WAIT_FOR_HELPERS // counters[THREADS]):
        finished = 0
        for thread in range(counters[THREADS]):
            finished += fetch_and_add(counters, LINE * (1 + thread) + FINISHED, 0)
        if finished == rows:
            return


def share(kernel: Callable[..., Any], rows: int, cost: float, most: int, *arguments: Any) -> Any:
    """Run a kernel on up to `most` threads, and return its result on this one.

    `cost` is roughly the microseconds for one row.
    """
    threads = most > 1 and min(most, rows, int(rows * cost / WORK_FOR_A_THREAD))
    if threads < 2 or (started := time.perf_counter()) < _pool.resting_until:
        return kernel(alone(rows), *arguments)
    counters = _new_counters(rows, int(WORK_IN_A_CLAIM / cost) + 1, threads)
    for helper in range(1, threads):
        _pool.lend(helper, (kernel, (rows, helper, counters, _jobs_announced), *arguments))
    before = thread_seconds()
    try:
        result = kernel((rows, CALLER, counters, _jobs_announced), *arguments)
    finally:
        worked, is_open = thread_seconds() - before, counters[OPEN]
        while sum(finished := counters[LINE + FINISHED :: LINE].tolist()) < rows and is_open:
            time.sleep(0)
    if is_open:
        # A caller that did few rows says little about their cost, so no more is credited than
        # if all threads had been equally fast.
        if_alone = worked * min(rows / max(finished[CALLER], 1), threads) / SLOWDOWN_BY_SHARING
        _pool.settle(if_alone - (time.perf_counter() - started))
    return result


def _new_counters(rows: int, rows_in_a_claim: int, threads: int) -> Any:
    counters = [0] * LINE * (1 + threads)
    counters[: JOB + 1] = threads, rows_in_a_claim, _jobs_announced.item(0) + 1
    starts = [rows * part // threads for part in range(threads + 1)]
    counters[LINE + CLAIMED :: LINE], counters[LINE + END :: LINE] = starts[:-1], starts[1:]
    return np.array(counters, np.int64)


class _Pool:
    def __init__(self) -> None:
        self._jobs = dict[int, SimpleQueue[tuple[Any, ...]]]()
        self._credit, self.resting_until = FIRST_CREDIT, 0.0

    def lend(self, helper: int, job: tuple[Any, ...]) -> None:
        if helper not in self._jobs:
            jobs = self._jobs.setdefault(helper, SimpleQueue())
            threading.Thread(target=_help, args=(jobs,), name="hearts-env", daemon=True).start()
        self._jobs[helper].put(job)

    def settle(self, seconds_saved: float) -> None:
        """Count what the helpers saved in one call, which is negative if they cost time."""
        self._credit = min(self._credit + seconds_saved, MOST_CREDIT)
        if self._credit < 0:
            rest = min(REST_FOR_A_LOSS * (FIRST_CREDIT - self._credit), LONGEST_REST)
            self._credit, self.resting_until = FIRST_CREDIT, time.perf_counter() + rest


def _help(jobs: SimpleQueue[tuple[Any, ...]]) -> None:
    while True:
        _run(*jobs.get())


def _run(kernel: Callable[..., Any], *arguments: Any) -> None:
    kernel(*arguments)


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]
