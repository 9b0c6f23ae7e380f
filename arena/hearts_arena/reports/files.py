"""The files that a finished tournament leaves for people: JSON, CSV and one HTML page."""

import csv
import io
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hearts_arena.reports.text import Row
from hearts_env.support.columns import spreadsheet_text
from hearts_env.support.files import write_whole, writing

_BLOCK = 2**16


def write_reports(folder: Path, results: Row, deals: Row, objects: Collection[str]) -> None:
    """`deals` holds columns. `objects` names the agents that were given as Python objects."""
    from hearts_arena.reports.page import page

    write_whole(folder / "results.json", json.dumps(results, indent=2) + "\n")
    # Spreadsheets need a byte order mark to read UTF-8. Other readers are better off without one.
    encoding = "ascii" if all(row["name"].isascii() for row in results["agents"]) else "utf-8-sig"
    tables = {"standings": results["agents"], "pairs": results["pairs"]}
    if "crossplay" in results:
        tables["crossplay"] = results["crossplay"]["teams"]
    for name, rows in tables.items():
        flat = [dict(_flattened(row)) for row in rows]
        _write_csv(folder / f"{name}.csv", encoding, list(flat[0]), (row.values() for row in flat))
    _write_csv(folder / "deals.csv", encoding, list(deals), _rows_of(list(deals.values())))
    write_whole(folder / "report.html", page(results, objects))


def _flattened(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if key.endswith("ci95"):
            yield from zip((f"{key}_low", f"{key}_high"), value or (None, None), strict=True)
        else:
            yield key, spreadsheet_text(value) if isinstance(value, str) else value


def _rows_of(columns: list[Any]) -> Iterator[Iterable[Any]]:
    names = {name: spreadsheet_text(name) for column in columns[:2] for name in set(column)}
    for start in range(0, len(columns[0]), _BLOCK):
        a, b, *numbers = (column[start : start + _BLOCK].tolist() for column in columns)
        yield from zip(map(names.get, a), map(names.get, b), *numbers, strict=True)


def _write_csv(
    path: Path, encoding: str, headings: Sequence[str], rows: Iterable[Iterable[Any]]
) -> None:
    with writing(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        writer = csv.writer(text)
        writer.writerow(headings)
        writer.writerows(rows)
        text.detach()
