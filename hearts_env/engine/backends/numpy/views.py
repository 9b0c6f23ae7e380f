"""Running programs on NumPy."""

from collections.abc import Callable
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.numpy.rows import Array, Rows
from hearts_env.engine.backends.numpy.twins import ForNumpy
from hearts_env.engine.programs import Kind, Program
from hearts_env.engine.rules.sight import FACTS, FACTS_BY_SEAT
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import ALL, FIELDS, Int
from hearts_env.engine.vectors import PassesOverlap, Vector, run

# A program's arrays have an entry for each card too, so its blocks are smaller than the engine's.
BLOCK = 1024


class SeatView:
    """The `view` of a compiled function. Each fact is worked out when it is first read."""

    def __init__(self, spec: Spec, t: Rows, seat: Int) -> None:
        self.rules, self._arguments = _rules_of(spec), (spec, t, seat)

    def __getattr__(self, name: str) -> Any:
        t = self._arguments[1]
        if name in FACTS:
            value = FACTS[name](*self._arguments)
        elif name in FACTS_BY_SEAT:
            seats = range(self._arguments[0].players)
            value = np.stack([FACTS_BY_SEAT[name](*self._arguments, other) for other in seats])
        elif name in FIELDS and FIELDS[name].seen_by == ALL:
            value = t.arrays[name][..., t.span].astype(np.int64, order="C")
        else:
            raise AttributeError(f"A seat's view has no {name!r}.")
        value = read_only(value)
        return vars(self).setdefault(name, Vector(value) if value.ndim > 1 else value)


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    values = values.view()
    values.flags.writeable = False
    return values


@lru_cache(maxsize=256)
def _rules_of(spec: Spec) -> SimpleNamespace:
    return _as_fields({name: np.asarray(value) for name, value in vars(spec).items()})


def _as_fields(arrays: dict[str, NDArray[Any]]) -> SimpleNamespace:
    return SimpleNamespace(
        **{
            name: Vector(read_only(value.reshape(-1))) if value.ndim else value[()]
            for name, value in arrays.items()
        }
    )


class _Copy:
    """A program's function for NumPy, and whether the passes of its loops were seen to overlap."""

    def __init__(self, function: Any, *_: Any) -> None:
        self.function, self.in_order = ForNumpy().translated(function), False


def caller(program: Program, on_view: bool, out: np.dtype[Any]) -> Callable[[Any, Array], Array]:
    """A function of a source and of `out`, (entries, tables), that returns a written copy of it."""
    copy, constants = program.built(Kind(on_view, out), _Copy)
    fields = _as_fields(constants.arrays)

    def call(source: Any, out: Array) -> Array:
        written = np.array(out, order="C")
        try:
            work = partial(copy.function, source, Vector(written), fields)
            run(work, out.shape[1], copy.in_order)
        except PassesOverlap:
            copy.in_order = True
            return call(source, out)
        return written

    return call


def blocks_by_size(sizes: Int) -> list[Int]:
    """Rows with about as many options go together, since `each` pads them all to the most."""
    return np.split(sizes.argsort(kind="stable"), range(BLOCK, len(sizes), BLOCK)) * (
        len(sizes) > 0
    )
