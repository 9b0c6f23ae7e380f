"""Starting and resuming runs. torch is loaded only when one of these is called."""

from collections.abc import Callable
from typing import Any

from hearts_env.support.extras import require
from hearts_env.support.files import AnyPath
from hearts_training.methods.parts import Parts
from hearts_training.runs.folder import Run
from hearts_training.settings import Settings

Watcher = Callable[[dict[str, Any]], None]


def train(
    settings: Settings, out: AnyPath, *, watch: Watcher | None = None, parts: Parts | None = None
) -> Run:
    """Train into the new or empty folder `out`. `watch` is given each update's row of metrics.

    Ctrl-C finishes the update, saves, and then raises `KeyboardInterrupt`.

        run = train(Settings(minutes=2), "runs/first")
    """
    require_training()
    from hearts_training.loop import run_training

    run_training(settings, run := Run(out), None, watch, parts or Parts())
    return run


def resume(
    folder: AnyPath,
    *,
    deals: int | None = None,
    minutes: float | None = None,
    watch: Watcher | None = None,
    parts: Parts | None = None,
) -> Run:
    """Go on with a run, from its last save to the end of its budget.

    `deals` or `minutes` gives it a new budget, which includes what it has already spent. Its
    schedules then go on from where they would be if it had had that budget from the start.

        resume("runs/first", minutes=10)
    """
    require_training()
    from hearts_training.loop import run_training

    run = Run(folder)
    settings, record = run.read()
    if deals is not None or minutes is not None:
        longer = settings.changed({"deals": deals, "minutes": minutes})
        if longer != settings:
            settings, record = longer, run.extended_to(longer)
    run_training(settings, run, record, watch, parts or Parts())
    return run


def require_training() -> None:
    require("train", "torch", "tensorboard", "tomli_w")
