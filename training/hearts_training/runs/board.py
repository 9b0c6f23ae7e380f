"""A run's metrics as TensorBoard logs, with the deals played as the step."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from torch.utils.tensorboard import SummaryWriter

from hearts_env.support.files import file_errors
from hearts_training.runs.folder import SHARED_METRICS

_OF_PLAY = ("moon_rate", "deals_per_second")
_EVALUATION_TAGS = ("margin", "moon_rate", "moons_conceded")


class Board:
    """`kept` are a resumed run's rows. They replace all that it had logged, saved or not."""

    def __init__(self, folder: Path, method: str, kept: Iterable[dict[str, Any]] = ()) -> None:
        self._method = method
        with file_errors("write", folder):
            # An absolute path cannot be taken for the address of a cloud store.
            self._writer = SummaryWriter(str(folder.resolve()), purge_step=0, flush_secs=5)
        rows = list(kept)
        for row in rows:
            self.add(row, time.time() - rows[-1]["seconds"] + row["seconds"])

    def add(self, row: dict[str, Any], when: float | None = None) -> None:
        scalars = {f"play/{name}": row[name] for name in _OF_PLAY if name in row}
        for name, value in row.items():
            if name not in SHARED_METRICS and isinstance(value, int | float):
                scalars[f"{self._method}/{name}"] = value
        for baseline, figures in row.get("margins", {}).items():
            scalars |= {f"{n}/{baseline}": figures[n] for n in _EVALUATION_TAGS if n in figures}
        for tag, value in scalars.items():
            self._writer.add_scalar(tag, value, row["deals"], when)

    def close(self) -> None:
        self._writer.close()
