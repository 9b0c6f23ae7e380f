"""Worker processes on one thread each, which leave stopping to their parent and end with it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import Any

from hearts_env.support.errors import HeartsError
from hearts_env.support.interrupts import STOP_SIGNALS

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def process_pool(workers: int, start: Callable[[], None], advice: str) -> Iterator[Any]:
    """An executor whose workers first call `start`. `advice` is given if one of them dies."""
    from loky import ProcessPoolExecutor

    # loky would take a worker that grows by 300 MB for a leak, and restart it with a warning.
    env = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    # Nothing is sent through this pipe. The system closes it when this process ends in any way.
    lifeline, own_end = multiprocessing.Pipe(duplex=False)
    owner = threading.current_thread()
    with lifeline, own_end:
        pool = ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=(start, lifeline), env=env
        )
        try:
            yield pool
        except BrokenExecutor:
            raise HeartsError(
                f"A worker process died, perhaps for lack of memory. {advice}"
            ) from None
        finally:
            # The garbage collector may end an abandoned generator's block in the pool's own
            # thread, which would then wait for itself.
            pool.shutdown(wait=threading.current_thread() is owner, kill_workers=True)


def _start_worker(start: Callable[[], None], lifeline: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    # Terminals and schedulers signal every process of a job, and the parent may need its workers
    # until it has saved. Unlike SIG_IGN, a handler is not passed on to programs that they start.
    for each in STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    os.dup2(2, 1)  # what agents print must not get into the results on standard output
    threading.Thread(target=end_with_parent, daemon=True).start()
    start()
