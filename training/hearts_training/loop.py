"""The training loop: play, learn, evaluate and save, until the budget is spent."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from hearts_agents.inference.checkpoints import read_metadata
from hearts_env import HeartsError
from hearts_env.support.clock import working_seconds
from hearts_env.support.files import file_errors, locked
from hearts_env.support.seeds import derive_seed
from hearts_training.games.games import Tally
from hearts_training.games.seats import POOL
from hearts_training.methods.optimizer import DivergedError
from hearts_training.methods.parts import Parts
from hearts_training.registry import label_of
from hearts_training.runs.board import Board
from hearts_training.runs.budget import FEWEST_UPDATES, Budget
from hearts_training.runs.evaluation import evaluate
from hearts_training.runs.folder import SHARED_METRICS, Run, check_free, metrics_line, write_metrics
from hearts_training.runs.machine import Machine
from hearts_training.runs.record import Record
from hearts_training.settings import Settings, notices
from hearts_training.trainer import Trainer

SAVE_EVERY_SECONDS = 20

Watcher = Callable[[dict[str, Any]], None]

log = logging.getLogger(__name__)


def run_training(
    settings: Settings, run: Run, record: Record | None, watch: Watcher | None, parts: Parts
) -> None:
    """`record` is that of a run that goes on, and None for a new one."""
    machine = Machine(settings)
    if record is None:
        check_free(run)
    saved = record is not None and _holds_progress(run)
    with ExitStack() as stack:
        stack.enter_context(machine.in_use())
        _check_peers_agree(settings, machine)
        trainer = Trainer(settings, machine, parts, run, record, saved)
        stack.enter_context(trainer.in_use())
        loop = Loop(trainer, run, watch if machine.rank == 0 else None)
        stack.callback(loop.close)
        with _deferred_interrupt() as interrupted:
            if machine.rank == 0:
                stack.enter_context(locked(run.folder))
                if record is None:
                    check_free(run)
                # With its settings alone, a run can be resumed.
                run.write(trainer.settings, trainer.record)
                for notice in notices(trainer.settings):
                    log.warning(notice)
                loop.open(saved)
            try:
                loop.run(interrupted)
            except DivergedError as error:
                raise DivergedError(
                    f"{error} Training stopped in update {trainer.spent.updates + 1}, and "
                    f"{run.policy_file} holds the last good checkpoint. Lower the learning rate."
                ) from None


def _holds_progress(run: Run) -> bool:
    """False for what a kill leaves during the first save, which is safe to start again."""
    if run.state_file.exists() or run.metrics:
        return True
    return run.policy_file.exists() and read_metadata(run.policy_file)["budget"].get("deals") != 0


def _check_peers_agree(settings: Settings, machine: Machine) -> None:
    shared = replace(settings, device="cpu", threads=None).to_toml()
    digest = derive_seed(0, shared) % 2**32
    if machine.least(digest) != machine.most(digest):
        raise HeartsError(
            "These processes train one run together, but their settings differ. "
            "For a run in each, unset WORLD_SIZE."
        )


class Loop:
    """Under torchrun every process runs this in step, and the first alone evaluates and writes."""

    def __init__(self, trainer: Trainer, run: Run, watch: Watcher | None) -> None:
        self.trainer, self.folder, self.watch = trainer, run, watch
        self.settings, self.machine, self.spent = trainer.settings, trainer.machine, trainer.spent
        self.budget = Budget(self.settings, self.spent, self.machine.processes)
        self.lines: list[str] = []
        self.board: Board | None = None

    def open(self, saved: bool) -> None:
        run, kept = self.folder, []
        if saved:
            kept = [row for row in run.metrics if row["update"] <= self.spent.updates]
            self.lines = [metrics_line(row) for row in kept]
        else:
            self.save()
        self.board = Board(run.tensorboard_folder, label_of(self.settings.method), kept)

    def close(self) -> None:
        if self.board:
            self.board.close()

    def run(self, interrupted: threading.Event) -> None:
        spent, budget, saved_at = self.spent, self.budget, self.spent.seconds
        started, stopped = working_seconds() - spent.seconds, False
        while budget.progress < 1 and not self.machine.most(interrupted.is_set() or stopped):
            before, began = (spent.deals, spent.seconds), working_seconds()
            played = self.trainer.play(budget)
            figures = self.trainer.learn(played)
            learnt = working_seconds()
            budget.record_update(played.tally.episodes, learnt - began)
            spent.seconds = self.machine.most(learnt - started)
            if taken := figures.keys() & {*SHARED_METRICS, "margins", "version"}:
                raise HeartsError(f"Every run logs {min(taken)}. Give the method's another name.")
            row = self._row(played.tally, *before) | figures
            if budget.evaluation_due():
                row["margins"] = self._evaluate()
                budget.record_evaluation(working_seconds() - learnt)
            if callback := self.trainer.parts.callback:
                stopped = callback(self.trainer.method, row) is True
            self.lines.append(metrics_line(row))
            if self.board:
                self.board.add(row)
            if "margins" in row or spent.seconds > saved_at + SAVE_EVERY_SECONDS:
                self.save(keep="margins" in row)
                saved_at = spent.seconds
            if self.watch:
                self.watch(row)
        self.save()
        if budget.progress == 1 and spent.updates and self.machine.rank == 0:
            self._mention_a_short_budget()

    def save(self, keep: bool = False) -> None:
        """The state goes last: a kill between two files then only repeats some updates."""
        if self.machine.rank:
            return
        modules = self.trainer.method.modules()
        if not all(each.isfinite().all() for own in modules for each in own.parameters()):
            raise DivergedError("The weights are no longer numbers.")
        run, checkpoint = self.folder, self.trainer.checkpoint()
        if keep:
            with file_errors("create", run.checkpoints_folder):
                run.checkpoints_folder.mkdir(exist_ok=True)
            checkpoint.save(run.checkpoints_folder / f"{self.spent.deals:010}.safetensors")
        checkpoint.save(run.policy_file)
        write_metrics(run, self.lines)
        self.trainer.save_state(run)

    def _mention_a_short_budget(self) -> None:
        updates = self.spent.updates
        if self.budget.paced and updates < FEWEST_UPDATES // 2:
            log.warning(
                "The time ran out at update %d, as matches are long. Raise minutes.", updates
            )
        if POOL in self.settings.other_players and not self.trainer.pool:
            log.warning("The run ended before a copy joined the pool. Lower pool_every.")

    def _row(self, played: Tally, deals: int, seconds: float) -> dict[str, Any]:
        spent = self.spent
        return {
            "update": spent.updates,
            "deals": spent.deals,
            "seconds": round(spent.seconds, 3),
            "progress": self.budget.progress,
            "deals_per_second": round((spent.deals - deals) / (spent.seconds - seconds), 1),
            "engine_seconds": round(played.engine_seconds, 5),
            "moon_rate": played.moons / played.deals,
        }

    def _evaluate(self) -> dict[str, Any]:
        trainer = self.trainer
        if self.machine.rank:
            return {}
        too_short = self.budget.too_short_to_evaluate_matches()
        on_matches = self.settings.episode == "match" and not too_short
        margins = evaluate(trainer.checkpoint(), trainer.baselines, self.settings, on_matches)
        for spec, figures in margins.items():
            figures["version"] = trainer.record.versions.get(spec)
            if too_short:
                figures["episode"] = "deal"
        if too_short and margins:
            log.warning("The time is too short to evaluate on matches. The margins are per deal.")
        return margins


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Hold Ctrl-C or SIGTERM back until the block has saved. A second one is not held."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def hold(number: int, frame: object) -> None:
        if interrupted.is_set():
            raise KeyboardInterrupt
        interrupted.set()

    before = {each: signal.signal(each, hold) for each in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
