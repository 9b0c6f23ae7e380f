"""Clocks for timing work."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

_seconds_off = 0.0


def thread_seconds() -> float:
    """How long this thread has run, precisely enough to time a millisecond of work.

    On Windows a thread's own clock ticks only every 16 ms, so there this is the wall clock.
    """
    return time.perf_counter() if sys.platform == "win32" else time.thread_time()


def working_seconds() -> float:
    """A clock that stands still while code is being compiled, so that no agent pays for that."""
    return time.perf_counter() - _seconds_off


@contextmanager
def off_the_clock() -> Iterator[None]:
    global _seconds_off
    stopped_at = working_seconds()
    try:
        yield
    finally:
        _seconds_off += working_seconds() - stopped_at
