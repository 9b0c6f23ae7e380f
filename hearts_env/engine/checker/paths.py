"""Steering a function through all its branches, one call after another."""

from collections import Counter
from collections.abc import Iterator
from contextvars import ContextVar
from types import CodeType, FrameType
from typing import Any

Branch = tuple[int, int]

# No function of the dialect comes near this, unless a loop of it cannot end.
MAX_BRANCHINGS = 200_000


class Refusal(Exception):
    """Why a construct is not in the dialect. `line` is given if it is not the one being run."""

    def __init__(self, reason: str, line: tuple[CodeType, int | None] | None = None) -> None:
        super().__init__(reason)
        self.line = line


class Path:
    """One call. It begins with the given choices, and then takes the way less taken so far."""

    def __init__(self, begin_with: list[bool], paths: "Paths") -> None:
        self.choices, self._made, self._paths = begin_with, 0, paths
        self.calls: list[Any] = []
        self.loop: object | None = None

    def choose(self, frame: FrameType) -> bool:
        branch, taken = (id(frame.f_code), frame.f_lasti), self._paths.taken
        if self._made == len(self.choices):
            choice = taken[branch, True] <= taken[branch, False]
            if not taken[branch, not choice]:
                self._paths.untried.setdefault((branch, not choice), (self, self._made))
            self.choices.append(choice)
        if self._made > MAX_BRANCHINGS:
            raise Refusal("This loop never ends.")
        choice, self._made = self.choices[self._made], self._made + 1
        taken[branch, choice] += 1
        return choice


class Paths:
    def __init__(self) -> None:
        self.taken = Counter[tuple[Branch, bool]]()
        self.untried: dict[tuple[Branch, bool], tuple[Path, int]] = {}

    def __iter__(self) -> Iterator[Path]:
        yield Path([], self)
        while self.untried:
            way, (path, place) = self.untried.popitem()
            if not self.taken[way]:
                yield Path([*path.choices[:place], way[1]], self)


this_path: ContextVar[Path] = ContextVar("path")
