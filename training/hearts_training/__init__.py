"""Masked PPO on `Tables`. torch is loaded only when training starts."""

from collections.abc import Callable
from typing import Any

from hearts_env.extras import require
from hearts_env.files import AnyPath
from hearts_training.runs import Run
from hearts_training.settings import Settings

__all__ = ["Run", "Settings", "resume", "train"]


def train(
    settings: Settings, out: AnyPath, *, watch: Callable[[dict[str, Any]], None] | None = None
) -> Run:
    """Train into the new or empty folder `out`. `watch` is given each update's row of metrics.

    Ctrl-C finishes the update, saves, and then raises `KeyboardInterrupt`.
    """
    return _run(settings, Run(out), False, watch)


def resume(folder: AnyPath, *, watch: Callable[[dict[str, Any]], None] | None = None) -> Run:
    """Go on with a stopped or killed run, from its last save to the end of its budget."""
    run = Run(folder)
    return _run(run.settings, run, True, watch)


def _run(
    settings: Settings, run: Run, resumed: bool, watch: Callable[[dict[str, Any]], None] | None
) -> Run:
    require("train", "torch", "safetensors", "tomli_w")
    from hearts_training.loop import run_training

    run_training(settings, run, resumed, watch)
    return run
