"""Branches and loops. Their bodies are called once, and what they write is gathered afterwards."""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from operator import itemgetter
from types import FrameType
from typing import Any, Protocol

import jax
import numpy as np
from jax import lax

from hearts_env.engine.backends.jax.arithmetic import varying_with
from hearts_env.engine.backends.jax.graph import (
    LOOP,
    Node,
    Value,
    cast,
    computed,
    dtype_of,
    is_same,
    needed_for,
    pick,
)
from hearts_env.engine.checker import Refusal, WhileLoop, while_loop_at

# No function of the dialect comes near this, unless a loop of it cannot end.
MAX_QUESTIONS = 100_000


class Writable(Protocol):
    contents: list[Value]


class Recording:
    """One call of a function. `active` is whether the table has come to the line being run."""

    def __init__(self) -> None:
        self.active: Value = np.True_
        self.writables: list[Writable] = []
        self.open_loops: dict[tuple[FrameType, WhileLoop], tuple[Loop, Any]] = {}
        self.questions = 0


this_recording: ContextVar[Recording] = ContextVar("recording")


@contextmanager
def recording() -> Iterator[None]:
    token = this_recording.set(Recording())
    try:
        with jax.enable_x64(True), np.errstate(all="ignore"):
            yield
    finally:
        this_recording.reset(token)


def when(t: Any, condition: Value) -> Iterator[Any]:
    """The body changes the table, and the changes are kept where the condition holds."""
    if not isinstance(condition, Node) and not condition:
        return
    now = this_recording.get()
    outer, before = now.active, [(each, each.contents) for each in now.writables]
    now.active = outer & condition
    yield t
    now.active = outer
    for writable, contents in before:
        pairs = zip(writable.contents, contents, strict=True)
        writable.contents = [pick(condition, new, old) for new, old in pairs]


class Loop:
    """Between its making and `close`, one pass is recorded. That pass must use `self.locals`.

    Each value that the pass may change is replaced by a node, which stands for that value at the
    start of any pass. If the loop is never closed, these give the values before it.
    """

    def __init__(self, going: Value, local_values: Sequence[Value]) -> None:
        now = this_recording.get()
        self._outer, self._writables = now.active, list(now.writables)
        self._before = self._gathered(going, local_values)
        self._inside = [Node(dtype_of(each), _itself, each) for each in self._before]
        self.locals = self._scattered(self._inside)
        now.active = self._inside[0]

    def close(self, going: Value, local_values: Sequence[Value]) -> list[Value]:
        """Repeat the pass while `going` holds after it. Returns the locals after the last pass."""
        after = self._gathered(going, local_values)
        changed = [0] + [
            place
            for place, value in enumerate(after[1:], 1)
            if value is not self._inside[place] and not is_same(value, self._before[place])
        ]
        before, inside, after = (
            [values[place] for place in changed] for values in (self._before, self._inside, after)
        )
        fixed = _fixed_values(inside, after)
        loop = Node(LOOP, _repeating(inside, fixed, after), *before, *fixed)
        results = list(self._before)
        for number, place in enumerate(changed):
            results[place] = Node(inside[number].dtype, itemgetter(number), loop)
        self.abandon()
        return self._scattered(results)

    def abandon(self) -> None:
        """Let the pass count as one that every table takes."""
        this_recording.get().active = self._outer

    def _gathered(self, going: Value, local_values: Sequence[Value]) -> list[Value]:
        written = [value for each in self._writables for value in each.contents]
        return [self._outer & cast(going, bool), *written, *local_values]

    def _scattered(self, values: Sequence[Value]) -> list[Value]:
        rest = iter(values[1:])
        for writable in self._writables:
            writable.contents = [next(rest) for _ in writable.contents]
        return list(rest)


def _itself(value: Any) -> Any:
    return value


def _fixed_values(inside: list[Node], after: list[Value]) -> list[Node]:
    """The nodes that a pass reads and that no pass changes. They are computed before the loop."""
    changing, read = {node.serial for node in inside}, list(after)
    for node in needed_for(after, lambda node: node.serial < inside[0].serial):
        if any(isinstance(each, Node) and each.serial in changing for each in node.arguments):
            changing.add(node.serial)
            read += node.arguments
    nodes = {each.serial: each for each in read if isinstance(each, Node)}
    return [node for serial, node in nodes.items() if serial not in changing]


def _repeating(inside: list[Node], fixed: list[Node], after: list[Value]) -> Callable[..., Any]:
    def repeat(*arrays: Any) -> Any:
        first, others = list(arrays[: len(inside)]), arrays[len(inside) :]

        def one_pass(carried: list[Any]) -> list[Any]:
            return computed(after, zip([*inside, *fixed], [*carried, *others], strict=True))

        return while_first_holds(one_pass, first)

    return repeat


def while_first_holds(one_pass: Callable[[Any], Any], first: Any) -> Any:
    """Under `vmap`, a loop goes on while any table is in it, and is skipped if none is."""
    return lax.while_loop(
        lambda now: now[0],
        lambda now: varying_with(now[0], one_pass(now)),
        varying_with(first[0], first),
    )


class Anywhere:
    """The body of an `if` is always run, which the dialect allows. A `while` becomes a loop.

    Python gives a loop's test no hold on its body. So the first test replaces the locals that the
    body assigns, as a debugger would, and the next test reads what one pass has made of them.
    """

    def __init__(self, condition: Value) -> None:
        self._condition = condition

    def __bool__(self) -> bool:
        frame, now = sys._getframe(1), this_recording.get()
        now.questions += 1
        if now.questions > MAX_QUESTIONS:
            raise Refusal("On JAX, this loop never ends. Write it as `while anywhere(condition)`.")
        found = while_loop_at(frame.f_code, frame.f_lasti)
        if found is None:
            return isinstance(self._condition, Node) or bool(self._condition)
        loop, types = now.open_loops.pop((frame, found), (None, None))
        variables = _Locals(frame, found.assigned)
        if loop and types == variables.types:
            variables.replace(loop.close(self._condition, variables.numbers))
            return False
        if loop:
            # A local is new, or has become a fraction. The next pass starts with the right types.
            loop.abandon()
        if not isinstance(self._condition, Node) and not self._condition:
            return False
        loop = Loop(self._condition, variables.numbers)
        now.open_loops[frame, found] = loop, variables.types
        variables.replace(loop.locals)
        return True


class _Locals:
    """The numbers in some locals of a running function, also those in tuples."""

    def __init__(self, frame: FrameType, names: frozenset[str]) -> None:
        held = {name: value for name, value in frame.f_locals.items() if name in names}
        self._frame, (self._leaves, self._tree) = frame, jax.tree.flatten(held)
        self.numbers = list(filter(_is_number, self._leaves))
        self.types = self._tree, [_is_number(each) and dtype_of(each).str for each in self._leaves]

    def replace(self, numbers: Sequence[Value]) -> None:
        new = iter(numbers)
        leaves = [next(new) if _is_number(each) else each for each in self._leaves]
        self._frame.f_locals.update(jax.tree.unflatten(self._tree, leaves))
        if sys.version_info < (3, 13):
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(self._frame), ctypes.c_int(0))


def _is_number(value: Any) -> bool:
    return isinstance(value, Node | np.generic | int | float)
