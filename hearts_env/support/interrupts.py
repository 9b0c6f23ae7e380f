"""Ctrl-C, SIGTERM and SIGHUP all ask a program to stop. This decides when it does."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Schedulers, `timeout` and `docker stop` send SIGTERM. A terminal that closes sends SIGHUP.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

# `timeout` signals its command and then the whole process group, so one request can arrive twice.
_SECONDS_OF_ONE_REQUEST = 0.5


class StopRequests:
    """Counts the requests to stop. They raise `KeyboardInterrupt` only within `interruptible`."""

    def __init__(self) -> None:
        self.count = 0
        self._interruptible, self._latest = False, -math.inf

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """A block that a request stops at once. It does not start if one has come already."""
        try:
            self._interruptible = True
            if self.count:
                raise KeyboardInterrupt
            yield
        finally:
            self._interruptible = False

    def note(self, number: int, frame: object) -> None:
        """The signal handler."""
        if (now := time.monotonic()) - self._latest < _SECONDS_OF_ONE_REQUEST:
            return
        self.count, self._latest = self.count + 1, now
        if self._interruptible:
            raise KeyboardInterrupt


@contextmanager
def stop_requests() -> Iterator[StopRequests]:
    """Take over the stop signals for a block, except any that is ignored, as under `nohup`.

    Only the main thread gets signals, so in any other no request ever comes.
    """
    requests = StopRequests()
    is_main = threading.current_thread() is threading.main_thread()
    before = {
        each: signal.signal(each, requests.note)
        for each in STOP_SIGNALS
        if is_main and signal.getsignal(each) not in (signal.SIG_IGN, None)
    }
    try:
        yield requests
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
