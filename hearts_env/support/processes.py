"""Worker processes on one thread each, which leave Ctrl-C to their parent and end with it."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

from hearts_env.support.errors import HeartsError

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def process_pool(workers: int, start: Callable[[], None], advice: str) -> Iterator[Any]:
    """An executor whose workers first call `start`. `advice` is given if one of them dies."""
    from loky import ProcessPoolExecutor

    # loky would take a worker that grows by 300 MB for a leak, and restart it with a warning.
    env = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    pool = ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(start, os.getpid()), env=env
    )
    try:
        yield pool
    except BrokenExecutor:
        raise HeartsError(f"A worker process died, perhaps for lack of memory. {advice}") from None
    finally:
        pool.shutdown(kill_workers=True)


def _start_worker(start: Callable[[], None], parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what agents print must not get into the results on standard output
    threading.Thread(target=follow_parent, daemon=True).start()
    start()
