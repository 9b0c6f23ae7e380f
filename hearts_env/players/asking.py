"""Asking for actions by name, as `SimpleAgent` and outside bots are asked, and asking again."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hearts_env.engine.backends.batch import Ints
from hearts_env.support.checks import brief
from hearts_env.support.errors import BadChoiceError, MalformedActionError
from hearts_env.tables.turn import turn_fields
from hearts_env.tables.view import View

Fields = dict[str, Any]


def ask_by_name(
    view: View,
    ask: Callable[[list[Fields], list[int]], Sequence[Any]],
    *,
    who: str,
    earlier: bool,
    at_once: int | None,
    retries: int,
) -> Ints:
    """A legal action for each row, or else `BadChoiceError` once every row has been asked.

    `ask` gets the fields of up to `at_once` turns that have a choice, and their rows. A turn whose
    answer is refused is asked again up to `retries` times, with the reasons under `refused`.
    """
    mask = view.action_mask()
    actions, asked = mask.argmax(1).tolist(), np.flatnonzero(mask.sum(1) > 1).tolist()
    turns = dict(zip(asked, turn_fields(view[asked], earlier), strict=True)) if asked else {}
    faults, size = dict[int, str](), at_once or len(view) or 1
    for start in range(0, len(asked), size):
        rows = asked[start : start + size]
        for _ in range(1 + retries):
            for row, answer in zip(rows, ask([turns[row] for row in rows], rows), strict=True):
                actions[row], faults[row] = _judged(view, mask, row, answer)
                if faults[row]:
                    refused = [*turns[row].get("refused", ()), (str(answer), f"You {faults[row]}.")]
                    turns[row] = turns[row] | {"refused": refused}
            if not (rows := [row for row in rows if actions[row] < 0]):
                break
    if -1 in actions:
        raise BadChoiceError(f"{who} {faults[actions.index(-1)]}.", actions)
    return np.array(actions, np.int64)


def _judged(view: View, mask: Any, row: int, answer: Any) -> tuple[int, str]:
    """The action, or else -1 and what is wrong with the answer."""
    try:
        action = view.rules.parse_action(answer)
    except MalformedActionError:
        return -1, f"answered {brief(answer)}, which is no action"
    if mask[row, action]:
        return action, ""
    name = view.rules.action_names[action]
    return -1, f"chose {name}, which is illegal: {view[row].why_illegal(action)}"
