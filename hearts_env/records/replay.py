"""Replaying records on the engine, many side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.records.record import Deal, Record
from hearts_env.records.stepping import tables_for, winners_of
from hearts_env.support.errors import FileError
from hearts_env.tables.tables import Tables

SIDE_BY_SIDE = 2048
_NO_ACTION = -1

# Takes a step in place of `Tables.step`, given every table's action and which of them act.
Stepper = Callable[[Ints, Flags], StepResult]


def verify(records: Iterable[Record]) -> int:
    """Replay games and return their number. Raises `FileError` at the first that is wrong."""
    return sum(len(replay(batch)) for batch in alike_games(records))


def replay(
    records: list[Record], tables: Tables | None = None, step: Stepper | None = None
) -> list[Record]:
    """Replay games with the same rules and episode, and check what they say came of them."""
    for record, played in zip(records, _outcomes(records, tables, step), strict=True):
        for said, real in zip(record.deals, played.deals, strict=True):
            for what in ("number", "scores", "shooter"):
                given, true = getattr(said, what), getattr(real, what)
                if given != true:
                    _refuse(record, f"deal {said.number} has {what} {given}, but play gives {true}")
        if record.winners != played.winners:
            _refuse(
                record, f"it gives winners as {record.winners}, but its play gives {played.winners}"
            )
    return records


def with_outcome(record: Record) -> Record:
    """The record with the scores, shooters and winners that its actions lead to."""
    return _outcomes([record], None, None)[0]


def tables_before(deals: Sequence[tuple[Record, int]]) -> Tables:
    """A table at the start of each deal, given as its record and its index there.

    The records must share their rules and kind of episode.
    """
    so_far = [
        replace(record, deals=[*record.deals[:index], replace(record.deals[index], actions=[])])
        for record, index in deals
    ]
    tables = tables_for(so_far)
    _outcomes(so_far, tables, None)
    return tables


def _outcomes(records: list[Record], tables: Tables | None, step: Stepper | None) -> list[Record]:
    first, rows = records[0], np.arange(len(records))
    tables = tables or tables_for(records)
    script, deal_of = _script(records)
    deals = [[replace(d, scores=None, shooter=None) for d in record.deals] for record in records]
    winners: list[list[int] | None] = [None] * len(rows)
    scored = np.zeros(len(rows), np.int64)

    for actions, recorded_deal in zip(script, deal_of, strict=True):
        acting = actions != _NO_ACTION
        for row in rows[acting & (recorded_deal == scored) & tables.done]:
            _refuse(records[row], f"the match ended with deal {tables.deal[row]}, but more follow")
        for row in rows[acting & (recorded_deal != scored)]:
            too_few = recorded_deal[row] > scored[row]
            number = deals[row][min(recorded_deal[row], scored[row])].number
            _refuse(records[row], f"deal {number} has too {'few' if too_few else 'many'} actions")
        for row in rows[acting & ~tables.action_mask()[rows, actions]]:
            why = tables.view()[row].why_illegal(actions[row])
            name = first.rules.action_names[actions[row]]
            _refuse(records[row], f"{name} is illegal in deal {tables.deal[row]}: {why}")
        numbers = tables.deal
        result = step(actions, acting) if step else tables.step(actions, where=acting)
        for row in rows[result.deal_ended].tolist():
            deal = deals[row][scored[row]]
            deals[row][scored[row]] = Deal.scored(
                numbers[row], deal.deck, deal.actions, result, row
            )
            winners[row] = winners_of(result, row)
        scored += result.deal_ended
    return [replace(r, deals=d, winners=w) for r, d, w in zip(records, deals, winners, strict=True)]


def _script(records: list[Record]) -> tuple[Ints, Ints]:
    """(steps, games): each action, and which of its game's deals it is listed under."""
    longest = max(sum(len(deal.actions) for deal in record.deals) for record in records)
    script, deal_of = np.full((2, longest, len(records)), _NO_ACTION)
    for row, record in enumerate(records):
        start = 0
        for index, deal in enumerate(record.deals):
            span = slice(start, start + len(deal.actions))
            script[span, row], deal_of[span, row], start = deal.actions, index, span.stop
    return script, deal_of


def alike_games(records: Iterable[Record], most: int = SIDE_BY_SIDE) -> Iterator[list[Record]]:
    """Games to replay together: up to `most` lone deals, or an eighth as many matches."""
    for (_, episode), alike in groupby(records, lambda record: (record.rules, record.episode)):
        size = most if episode == "deal" else max(most // 8, 1)
        while batch := list(islice(alike, size)):
            yield batch


def _refuse(record: Record, cause: str) -> None:
    raise FileError(f"{record.origin}: the game does not replay: {cause}.")
