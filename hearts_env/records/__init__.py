"""Game records: JSON Lines that replay exactly. docs/formats.md describes the format."""

from hearts_env.records.dataset import Dataset
from hearts_env.records.handovers import agents_at, handovers_of, notes_after, was_inherited
from hearts_env.records.jsonl import read_records, scan_records, write_records
from hearts_env.records.record import Deal, Record, to_json
from hearts_env.records.replay import tables_before, verify
from hearts_env.records.stepping import winners_of
from hearts_env.records.transcript import transcript
from hearts_env.records.transitions import Transitions

__all__ = [
    "Dataset",
    "Deal",
    "Record",
    "Transitions",
    "agents_at",
    "handovers_of",
    "notes_after",
    "read_records",
    "scan_records",
    "tables_before",
    "to_json",
    "transcript",
    "verify",
    "was_inherited",
    "winners_of",
    "write_records",
]
