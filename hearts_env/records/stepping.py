"""Between records and the engine: dealing a record's cards, and reading what a step ended."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hearts_env.engine.rules.rewards import StepResult
from hearts_env.records.record import Record
from hearts_env.tables.tables import Tables


def tables_for(records: Sequence[Record], **settings: Any) -> Tables:
    """A table at the start of each record. They must share their rules and kind of episode."""
    tables = Tables(
        records[0].rules,
        len(records),
        seed=0,
        episode=records[0].episode,
        autoreset=False,
        threads=1,
        **settings,
    )
    decks = [[np.array(deal.deck) for deal in record.deals] for record in records]
    tables.reset(decks=decks, first_deal=[record.deals[0].number for record in records])
    return tables


def winners_of(result: StepResult, row: int) -> list[int] | None:
    """Return a `Record`'s `winners` for one table of a step: None unless it `terminated`."""
    return np.flatnonzero(result.winners[row]).tolist() if result.terminated[row] else None
