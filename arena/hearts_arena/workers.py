"""Where tasks are done: in this process, in local processes, or on Ray."""

import atexit
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Protocol, TypeVar

from hearts_env import AgentError, HeartsError
from hearts_env.support.options import TEXT, check_options, option, optional, whole
from hearts_env.support.processes import process_pool

__all__ = ["Workers"]

Task = TypeVar("Task", contravariant=True)
Result = TypeVar("Result", covariant=True)
Mapper = Callable[[Iterable[Task]], Iterator[Result]]

RAY_RETRIES = 3


class Work(Protocol[Task, Result]):
    """What all the tasks share. Each worker gets one copy."""

    def do(self, task: Task, /) -> Result: ...

    def close(self) -> None: ...


_work_of_this_worker: dict[str, Work[Any, Any]] = {}


@dataclass(frozen=True)
class Workers:
    """Where to work, which changes no result."""

    workers: int | None = option(
        None,
        optional(whole(1, 10_000)),
        "The number of processes that play. By default one, or every core on Ray.",
    )
    ray: str | None = option(
        None,
        optional(TEXT),
        "Play on Ray. local starts it on this machine, and HOST:PORT joins a cluster.",
    )

    def __post_init__(self) -> None:
        check_options(self)

    @property
    def here(self) -> bool:
        """Whether this process does the work itself."""
        return self.ray is None and self.workers in (None, 1)

    def doing(
        self, work: Work[Task, Result], cores_each: int = 1
    ) -> AbstractContextManager[Mapper[Task, Result]]:
        """Gives a function that does tasks, and yields each one's result as it ends."""
        if self.ray is not None:
            return _on_ray(work, self.ray, self.workers, cores_each)
        return _in_this_process(work) if self.here else _in_processes(work, self.workers or 1)


@contextmanager
def _in_this_process(work: Work[Task, Result]) -> Iterator[Mapper[Task, Result]]:
    yield lambda tasks: map(work.do, tasks)


@contextmanager
def _in_processes(work: Work[Task, Result], workers: int) -> Iterator[Mapper[Task, Result]]:
    key = uuid.uuid4().hex
    start = partial(_start_worker, key, _packed(work))
    with process_pool(workers, start, "Try fewer workers.") as pool:
        yield partial(
            _results_as_completed,
            lambda task: pool.submit(_do, key, b"", task),
            lambda: workers + 1,
        )
        pool.shutdown()  # so that agents are closed, and bots finish writing their logs


@contextmanager
def _on_ray(
    work: Work[Task, Result], address: str, workers: int | None, cores_each: int
) -> Iterator[Mapper[Task, Result]]:
    from hearts_arena.cluster import connected

    with connected(address, workers and workers * cores_each) as ray:
        key, packed = uuid.uuid4().hex, ray.put(_packed(work))
        remote = ray.remote(num_cpus=cores_each, max_retries=RAY_RETRIES)(_do)
        started: dict[Future[Any], object] = {}

        def submit(task: Task) -> Future[Any]:
            reference = remote.remote(key, packed, task)
            future: Future[Any] = reference.future()
            started[future] = reference
            future.add_done_callback(lambda done: started.pop(done, None))
            return future

        try:
            yield partial(
                _results_as_completed,
                submit,
                lambda: workers or int(ray.cluster_resources().get("CPU", 0)) + 1,
            )
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise HeartsError(f"Ray could not finish a task. {cause}") from None
        finally:
            for reference in list(started.values()):
                ray.cancel(reference, force=True)


def _results_as_completed(
    submit: Callable[[Task], "Future[Result | HeartsError]"],
    at_once: Callable[[], int],
    tasks: Iterable[Task],
) -> Iterator[Result]:
    waiting, running = iter(tasks), set[Future[Result | HeartsError]]()
    while running := running | set(map(submit, islice(waiting, max(at_once() - len(running), 0)))):
        ended, running = wait(running, return_when=FIRST_COMPLETED)
        outcomes = [each.exception() or each.result() for each in ended]
        yield from (each for each in outcomes if not isinstance(each, BaseException))
        for failure in outcomes:
            if isinstance(failure, BaseException):
                raise failure


def _packed(work: Work[Any, Any]) -> bytes:
    """Agents travel by value, weights and source included, so workers need no shared disk."""
    import cloudpickle

    try:
        packed: bytes = cloudpickle.dumps(work)
    except Exception as error:
        raise AgentError(f"An agent cannot be sent to workers ({error}). Use one worker.") from None
    return packed


def _do(key: str, packed: bytes, task: object) -> Any:
    """An error is returned, not raised, so that no pool wraps it in a traceback."""
    try:
        return (_work_of_this_worker.get(key) or _adopt(key, packed)).do(task)
    except HeartsError as error:
        return error


def _adopt(key: str, packed: bytes) -> Work[Any, Any]:
    import cloudpickle

    while _work_of_this_worker:
        _work_of_this_worker.popitem()[1].close()
    return _work_of_this_worker.setdefault(key, cloudpickle.loads(packed))


def _start_worker(key: str, packed: bytes) -> None:
    atexit.register(_adopt(key, packed).close)
