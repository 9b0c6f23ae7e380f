"""A run's folder: its settings, metrics, checkpoints and the state that resumes it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from hearts_agents.inference.checkpoints import read_metadata
from hearts_env import FileError, HeartsError
from hearts_env.support.checks import one_of
from hearts_env.support.files import AnyPath, check_version, is_unused, read_text, write_whole
from hearts_env.support.options import options_of
from hearts_env.support.settings import errors_in
from hearts_training.migrations import RunHeaders
from hearts_training.runs.record import Record
from hearts_training.settings import RECORD, Settings, read_settings_file

STATE_FORMAT, STATE_VERSION = "hearts-training-state", 2
METRICS_VERSION = 1
# Every method's rows have these, and `margins` after an evaluation.
SHARED_METRICS = (
    *("update", "deals", "seconds", "progress"),
    *("deals_per_second", "engine_seconds", "moon_rate"),
)
MAX_METRICS_BYTES = 2**31


class Run:
    """What `train` wrote to a folder. The folder's path is also an agent's spec."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder = Path(folder)
        self.settings_file = self.folder / "settings.toml"
        self.metrics_file = self.folder / "metrics.jsonl"
        self.policy_file = self.folder / "policy.safetensors"
        self.state_file = self.folder / "state.safetensors"
        self.checkpoints_folder = self.folder / "checkpoints"
        self.tensorboard_folder = self.folder / "tensorboard"

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def settings(self) -> Settings:
        """The settings that the run trains with. All that was left open is stored as decided."""
        return self.read()[0]

    @property
    def finished(self) -> bool:
        """Whether the run has spent its budget."""
        return self.policy_file.exists() and self._has_spent(self.settings)

    @property
    def metrics(self) -> list[dict[str, Any]]:
        """A row for each update, ready for `pandas.json_normalize`. Evaluations add `margins`."""
        if self.settings_file.exists() and not self.metrics_file.exists():
            return []  # before the first save
        rows = []
        for number, line in enumerate(
            read_text(self.metrics_file, MAX_METRICS_BYTES).split("\n"), 1
        ):
            if line.strip():
                place = f"{self.metrics_file}, line {number}"
                try:
                    row = dict(json.loads(line))
                except (ValueError, TypeError, RecursionError):
                    raise FileError(f"{place}: this is not a JSON object.") from None
                check_version(place, row.pop("version", None), METRICS_VERSION)
                rows.append(row)
        return rows

    def read(self) -> tuple[Settings, Record]:
        """The settings, and the record of all else that decides what the run learns."""
        if not self.settings_file.is_file():
            raise FileError(f"{self.folder} is not a training run: it has no settings.toml.")
        settings, record = read_settings_file(self.settings_file, self._headers)
        with errors_in(self.settings_file):
            known = options_of(Record)
            return settings, Record(**{one_of("record", key, known): record[key] for key in record})

    def write(self, settings: Settings, record: Record) -> None:
        import tomli_w

        text = f"{settings.to_toml()}\n{tomli_w.dumps({RECORD: record.to_dict()})}"
        write_whole(self.settings_file, text)

    def extended_to(self, longer: Settings) -> Record:
        """The run's record once it has the budget of these settings."""
        (settings, record), (deals, seconds) = self.read(), self._spent()
        if self._has_spent(longer):
            raise HeartsError(
                f"{self.folder} has already trained for {deals:,} deals and {seconds / 60:.3g} "
                "minutes. A new budget includes those, so give a larger one."
            )
        if not deals:
            return record
        budget = f"{settings.minutes:g} minutes" if settings.minutes else f"{settings.deals} deals"
        if not self._has_spent(settings):
            budget = f"{deals} deals of {budget}"
        return replace(record, history=(*record.history, f"extended after {budget}"))

    def _has_spent(self, settings: Settings) -> bool:
        deals, seconds = self._spent()
        if settings.deals is not None:
            return deals >= settings.deals
        return seconds >= round(60 * (settings.minutes or 0), 3)

    def _spent(self) -> tuple[int, float]:
        last = (self.metrics or [{"deals": 0, "seconds": 0}])[-1]
        try:
            return int(last["deals"]), float(last["seconds"])
        except (KeyError, TypeError, ValueError, OverflowError):
            raise FileError(f"{self.metrics_file} is damaged: a figure is missing.") from None

    def _headers(self) -> RunHeaders:
        policy, state = self.policy_file, self.state_file
        return RunHeaders(
            read_metadata(policy) if policy.exists() else {},
            read_metadata(state, STATE_FORMAT, STATE_VERSION) if state.exists() else {},
        )


def check_free(run: Run) -> None:
    if is_unused(run.folder):
        return
    if run.settings_file.exists():
        raise FileError(
            f"{run.folder} already holds a run. Choose another folder, or go on with --resume."
        )
    raise FileError(f"{run.folder} is not empty. Choose a new or empty folder.")


def metrics_line(row: dict[str, Any]) -> str:
    return json.dumps({"version": METRICS_VERSION} | row) + "\n"


def write_metrics(run: Run, lines: list[str]) -> None:
    write_whole(run.metrics_file, "".join(lines))
