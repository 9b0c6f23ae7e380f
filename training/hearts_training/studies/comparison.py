"""`Comparison`: groups' margins and their differences, as numbers and as tables."""

import csv
import io
import json
from collections.abc import Callable
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from hearts_arena.tournament.statistics import LEVEL, holm
from hearts_env import Rules
from hearts_env.game import describe
from hearts_env.support.checks import one_of, printable
from hearts_env.support.columns import columns, latex, markdown, spreadsheet_text
from hearts_env.support.files import AnyPath, file_errors, write_whole
from hearts_training.studies import seed_statistics
from hearts_training.studies.seed_statistics import Numbers

__all__ = ["FORMATS", "Comparison"]

VERSION = 1
FORMATS = ("text", "markdown", "csv", "latex")

_CSV_HEADINGS = ("group", "minus", "seeds", "value", "ci95_low", "ci95_high", "p", "p_holm")

Row = dict[str, Any]


class Comparison:
    """`groups` and `differences` each load with `pandas.DataFrame`. `print` gives the tables."""

    margins: dict[str, Numbers]
    """For each group, (runs, deals): each run's margin in each deal or match."""

    def __init__(
        self, margins: dict[str, Numbers], folders: dict[str, list[str]], played: Row
    ) -> None:
        self.margins, self._folders, self._played = margins, folders, played

    def __str__(self) -> str:
        return self.table()

    __repr__ = __str__

    @cached_property
    def groups(self) -> list[Row]:
        """A row for each group, in the order given."""
        rows = []
        for name, margins in self.margins.items():
            margin, interval, _ = seed_statistics.mean(margins)
            runs = dict(zip(self._folders[name], margins.mean(1).tolist(), strict=True))
            rows.append(
                {"name": name, "seeds": len(runs), "margin": margin, "ci95": interval, "runs": runs}
            )
        return rows

    @cached_property
    def differences(self) -> list[Row]:
        """A row for each pair of groups. A positive difference favours `a`."""
        rows: list[Row] = []
        for a, b in combinations(self.margins, 2):
            value, interval, p = seed_statistics.difference(self.margins[a], self.margins[b])
            rows.append({"a": a, "b": b, "difference": value, "ci95": interval, "p": p})
        for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True):
            row |= {"p_holm": p, "significant": p is not None and p < 1 - LEVEL}
        return rows

    def to_dict(self) -> Row:
        """What `--json` prints."""
        figures = {"groups": self.groups, "differences": self.differences}
        return {"version": VERSION} | self._played | figures

    def table(self, format: str = "text") -> str:
        """As `text`, `markdown`, `csv` or `latex`."""
        format = one_of("format", format, FORMATS)
        if format == "csv":
            return self._csv()
        heading, notes = self._heading(), self._notes()
        if format == "latex":
            return "\n\n".join([f"% {heading}", *self._tables(latex)])
        if format == "markdown":
            return "\n\n".join(self._tables(markdown))
        return "\n\n".join([heading, *self._tables(columns), notes])

    def save(self, folder: AnyPath) -> None:
        """Write `comparison.json`, `.md`, `.csv` and `.tex` in a folder."""
        with file_errors("create", folder):
            Path(folder).mkdir(parents=True, exist_ok=True)
        texts = {"json": json.dumps(self.to_dict(), indent=2)}
        texts |= {"md": self.table("markdown"), "tex": self.table("latex"), "csv": self._csv()}
        # Spreadsheets need a byte order mark to read UTF-8.
        texts["csv"] = "\ufeff" * (not texts["csv"].isascii()) + texts["csv"]
        for ending, text in texts.items():
            write_whole(Path(folder) / f"comparison.{ending}", text + "\n")

    def _heading(self) -> str:
        played = self._played
        plural = {"deal": "s", "match": "es"}[played["episode"]] * (played["played"] != 1)
        return printable(
            f"{describe(Rules(**played['rules']))}: {played['played']:,} {played['episode']}"
            f"{plural} against {played['against']}, {played['seatings']} seatings, "
            f"seed {played['seed']}"
            + (f", with {played['against_version']}" if played["against_version"] else "")
        )

    def _notes(self) -> str:
        side = "team" if self._played["rules"].get("teams") else "seat"
        notes = [
            f"Margins are points per {side} per {self._played['episode']}, and higher is better. "
            "Intervals count both seeds and deals."
        ]
        if self.differences:
            notes.append("Significant means p < 0.05, after Holm's correction for all the pairs.")
        if any(group["seeds"] == 1 for group in self.groups):
            notes.append("One seed gives no interval. Train several, with --seeds 5.")
        return "\n".join(notes)

    def _tables(self, layout: Callable[[list[list[str]], int], str]) -> list[str]:
        margin = f"margin over {printable(self._played['against'])}"
        groups = [["group", "seeds", margin, "95% interval"]] + [
            [row["name"], str(row["seeds"]), f"{row['margin']:+z.2f}", _span(row["ci95"])]
            for row in self.groups
        ]
        differences = [["a", "b", "a minus b", "95% interval", "p", "significant"]] + [
            [
                *(row["a"], row["b"], f"{row['difference']:+z.2f}", _span(row["ci95"])),
                *(_chance(row["p_holm"]), _verdict(row)),
            ]
            for row in self.differences
        ]
        return [layout(groups, 1)] + [layout(differences, 2)] * bool(self.differences)

    def _csv(self) -> str:
        """One table, where a row with `minus` is a difference."""
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(_CSV_HEADINGS)
        for row in self.groups:
            figures = [row["seeds"], row["margin"], *(row["ci95"] or ["", ""])]
            writer.writerow([spreadsheet_text(row["name"]), "", *figures, "", ""])
        for row in self.differences:
            figures = [row["difference"], *(row["ci95"] or ["", ""]), row["p"], row["p_holm"]]
            writer.writerow([*map(spreadsheet_text, (row["a"], row["b"])), "", *figures])
        return text.getvalue().removesuffix("\n")


def _span(interval: list[float] | None) -> str:
    return " to ".join(f"{end:+z.2f}" for end in interval) if interval else "-"


def _verdict(difference: Row) -> str:
    return "-" if difference["p"] is None else "yes" if difference["significant"] else "no"


def _chance(p: float | None) -> str:
    return "-" if p is None else f"{p:.3f}" if p >= 0.001 else "<0.001"
