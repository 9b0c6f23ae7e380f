"""Playing the next update's games in a second process, while this one learns.

A thread would wait for the interpreter's lock at each of torch's and NumPy's small operations.
"""

import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import cloudpickle

from hearts_env.support.processes import process_pool

Pending = Callable[[], Any]

_work_of_this_process: list[Callable[..., Any]] = []


@contextmanager
def second_process(
    work: Callable[..., Any], prepare: Callable[[], None]
) -> Iterator[Callable[..., Pending]]:
    """Gives a function that starts `work(*arguments)`, and returns one that waits for the result.

    The second process first calls `prepare`. Until it is ready, this one does the work itself.
    """
    start = partial(_adopt, cloudpickle.dumps((work, prepare)))
    with process_pool(1, start, "Go on with --resume, or use one thread.") as pool:
        ready = pool.submit(int)

        def begin(*arguments: Any) -> Pending:
            if ready.done():
                return pool.submit(_do, *arguments).result
            return partial(work, *arguments)

        yield begin


def _adopt(packed: bytes) -> None:
    # The first process does the same work at first, so it has already given every notice.
    logging.disable(logging.WARNING)
    work, prepare = pickle.loads(packed)
    _work_of_this_process.append(work)
    prepare()


def _do(*arguments: Any) -> Any:
    return _work_of_this_process[0](*arguments)
