"""`Batch`: the state of many tables, and what a back end must be able to do with it."""

import importlib.util
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from hearts_env.checks import one_of
from hearts_env.engine.layout import Layout
from hearts_env.engine.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.errors import HeartsError

BACKENDS = ("auto", "numpy", "numba")
ACCEPTED = -1

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.int8]


class Batch(ABC):
    """Callers check shapes and types. Only the values of actions are checked here.

    `where` of None means every table, and `seats` of None means the seats to act.
    """

    name: ClassVar[str]

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        self.spec, self.layout, self.size, self.threads = spec, layout, size, threads

    def set_spec(self, spec: Spec) -> None:
        """Go on under other episode settings. The rules must be the same."""
        self.spec = spec

    @staticmethod
    @abstractmethod
    def bytes_per_table(players: int) -> int: ...

    @abstractmethod
    def __getitem__(self, field: str) -> NDArray[Any]:
        """A field of every table, not copied: (n,), or (n, entries)."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """A copy of some tables. Their `index` is left as it was."""

    @abstractmethod
    def start(self, rows: Ints, first_deals: Ints) -> None: ...

    @abstractmethod
    def redeal(self, rows: Ints) -> None: ...

    @abstractmethod
    def list_legal(self) -> None: ...

    @abstractmethod
    def step(self, actions: Ints, where: Flags | None, result: StepResult) -> int:
        """Step and return ACCEPTED, or change nothing and return the first table that refuses."""

    @abstractmethod
    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None: ...

    @abstractmethod
    def hide(self, seats: Ints) -> None: ...

    @abstractmethod
    def action_mask(self, out: Flags | None) -> Flags: ...

    @abstractmethod
    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes: ...

    @abstractmethod
    def observe_packed(self, seats: Ints | None, planes: Ints, facts: Bytes) -> None: ...


def batch_type(backend: str) -> type[Batch]:
    """The back end of that name. Numba is imported here, and only when it is chosen."""
    backend = one_of("backend", backend, BACKENDS)
    if backend == "numba" or (backend == "auto" and importlib.util.find_spec("numba")):
        try:
            from hearts_env.engine.numba_batch import NumbaBatch
        except ImportError as error:
            if backend == "numba":
                raise HeartsError(
                    f"backend='numba' needs Numba ({error}). Run: pip install 'hearts-env[fast]'"
                ) from None
        else:
            return NumbaBatch
    from hearts_env.engine.numpy_batch import NumpyBatch

    return NumpyBatch
