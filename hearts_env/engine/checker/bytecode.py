"""What stand-ins cannot notice: statements that are not in the dialect, and the life of locals."""

import dis
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from types import CodeType
from typing import NamedTuple

from hearts_env.engine.checker.paths import Refusal

_STATEMENTS = {
    ("BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET", "BUILD_LIST"): (
        "There are no lists, sets or dicts. Use a tuple or a vector."
    ),
    ("MAKE_FUNCTION", "RETURN_GENERATOR", "IMPORT_NAME"): (
        "Define functions and import modules outside it, and write loops with for."
    ),
    ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"): "Only locals and vectors can be written.",
    ("RAISE_VARARGS", "PUSH_EXC_INFO"): "There is no assert, raise, try or with.",
}
_REASONS = {opname: reason for opnames, reason in _STATEMENTS.items() for opname in opnames}
_ENDS = ("RETURN_VALUE", "RETURN_CONST", "JUMP_FORWARD", "JUMP_BACKWARD")


class WhileLoop(NamedTuple):
    """Python may compile a loop's test twice. Both copies have the same place in the source."""

    test: dis.Positions | None
    assigned: frozenset[str]


class Flow:
    """A function's instructions, and where each may lead."""

    def __init__(self, code: CodeType) -> None:
        self._code, self._steps = code, list(dis.get_instructions(code))
        self._places = {step.offset: place for place, step in enumerate(self._steps)}

    def check_statements(self) -> None:
        # A call such as f(a, *b) builds its arguments in a list.
        spreads = any("LIST_TO_TUPLE" in step.opname + step.argrepr for step in self._steps)
        for step in self._steps:
            if step.opname in _REASONS and not (spreads and step.opname == "BUILD_LIST"):
                raise self._refusal(_REASONS[step.opname], step)

    def check_loop_over_cards(self, offset: int) -> None:
        """No local that the body of this `for` assigns may be read before it is assigned again."""
        head = self._place_of(offset)
        if self._steps[head].opname != "FOR_ITER":
            raise Refusal("Use each() only as `for card in each(mask)`.")
        body = sorted(self._reached(head + 1, lambda place: place != head) - {head})
        for place in body:
            if self._steps[place].opname.startswith("RETURN"):
                raise self._refusal("A loop over each() cannot be left early.", self._steps[head])
        assigned = {
            name: self._steps[place]
            for place in body
            for action, name in self._uses(place)
            if action == "STORE"
        }
        for name, step in assigned.items():
            if self._is_read_after(head, name):
                raise self._refusal(
                    f"{name} is assigned inside each(), and read by a later pass or after the "
                    "loop. Keep it in an entry of a vector.",
                    step,
                )

    def while_loop_at(self, offset: int) -> WhileLoop | None:
        place = self._place_of(offset)
        while self._steps[place].opcode not in dis.hasjrel:
            place += 1
        loop = min((each for each in self._loops if place in each), key=len, default=None)
        if loop is None:
            return None
        if self._steps[self._place_of(self._steps[loop[0]].offset)].opname == "FOR_ITER":
            return None
        ways_on = [self._reached(way, loop.__contains__) for way in self._next_after(place)]
        if all(loop[0] in way or loop[-1] in way for way in ways_on):
            return None
        stored = [name for each in loop for action, name in self._uses(each) if action == "STORE"]
        return WhileLoop(self._steps[place].positions, frozenset(stored))

    @cached_property
    def _loops(self) -> list[range]:
        """The stretches that jumps go back over. Those of one loop overlap, and are joined."""
        ends = {
            self._places[step.argval]: place + 1
            for place, step in enumerate(self._steps)
            if step.opcode in dis.hasjrel and step.argval <= step.offset
        }
        loops: list[range] = []
        for start, end in sorted(ends.items()):
            for number, outer in enumerate(loops):
                if start < outer.stop < end:
                    loops[number] = range(outer.start, end)
                    break
            else:
                loops.append(range(start, end))
        return loops

    def _is_read_after(self, start: int, name: str) -> bool:
        def first_use(place: int) -> str | None:
            return next((action for action, used in self._uses(place) if used == name), None)

        reached = self._reached(start, lambda place: first_use(place) is None)
        return any(first_use(place) == "LOAD" for place in reached)

    def _reached(self, start: int, passes: Callable[[int], bool]) -> set[int]:
        reached, waiting = set(), [start]
        while waiting:
            if (place := waiting.pop()) not in reached:
                reached.add(place)
                waiting += self._next_after(place) if passes(place) else ()
        return reached

    def _next_after(self, place: int) -> Iterator[int]:
        step = self._steps[place]
        if step.opcode in dis.hasjrel:
            yield self._places[step.argval]
        if step.opname not in _ENDS:
            yield place + 1

    def _uses(self, place: int) -> Iterator[tuple[str, str]]:
        """Newer versions of Python load or store two locals in one instruction."""
        step = self._steps[place]
        if "_FAST" in step.opname:
            names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
            yield from zip(re.findall("(LOAD|STORE)_FAST", step.opname), names, strict=False)

    def _place_of(self, offset: int) -> int:
        """A frame's offset may point at an instruction's prefix, or into its inline cache."""
        while offset not in self._places:
            offset -= 2
        place = self._places[offset]
        return place + (self._steps[place].opname == "EXTENDED_ARG")

    def _refusal(self, reason: str, step: dis.Instruction) -> Refusal:
        line = step.positions.lineno if step.positions else None
        return Refusal(reason, (self._code, line))


@lru_cache(maxsize=1024)
def flow_of(code: CodeType, file: str) -> Flow:
    """Code objects from different files may compare equal, so the file is part of the key."""
    flow = Flow(code)
    flow.check_statements()
    return flow


@lru_cache(maxsize=1024)
def while_loop_at(code: CodeType, offset: int) -> WhileLoop | None:
    """The `while` loop that the test at this offset may end, if there is one."""
    return Flow(code).while_loop_at(offset)
