"""`Trainer`: a run's method, opponents and counters, and how they are saved and restored."""

import copy
import multiprocessing
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from hearts_agents.inference.checkpoints import checkpoint_path, read_metadata
from hearts_agents.neural import Checkpoint, Network, load_checkpoint
from hearts_env import Agent, FileError, HeartsError, Seating, Tables, make_agent
from hearts_env.players import pinned, version_of
from hearts_env.support.options import errors_of
from hearts_env.support.seeds import derive_rng, derive_seed
from hearts_training.games.games import Tally
from hearts_training.games.seats import POOL, SELF
from hearts_training.games.source import GameSource
from hearts_training.methods.method import Method, Setup
from hearts_training.methods.parts import Parts
from hearts_training.runs.budget import Budget, Spent
from hearts_training.runs.decisions import decide
from hearts_training.runs.folder import Run
from hearts_training.runs.machine import Machine
from hearts_training.runs.record import Record, refuse_changes
from hearts_training.runs.second_core import Pending, second_process
from hearts_training.runs.state import read_state, write_state
from hearts_training.settings import Settings

# A second process takes some seconds to start, so a shorter run does without.
FEWEST_DEALS, FEWEST_MINUTES = 5000, 0.2
# A run keeps these as it began, even if its settings would now work them out otherwise.
_FOLLOW_THE_POINTS = {"moon_cards", "moon_value"}


class Players(NamedTuple):
    """Who plays the games of one update, besides the fixed opponents."""

    update: int
    method: Method
    past: list[Network]  # one copy from the pool, if it has any


@dataclass(frozen=True)
class Played:
    results: list[Any]  # what the method's `play` gave for each rule set
    tally: Tally


def play(source: GameSource, players: Players, episodes: int) -> Played:
    """The result depends only on the arguments, and not on the process that plays."""
    update, method, past = players
    rank, results, tallies = method.machine.rank, [], []
    rng = derive_rng(source.seed, "play", update, rank)
    with method.machine.seeded(derive_seed(source.seed, "torch in play", update, rank)):
        for games in source.games(update, episodes, next(map(method.sampler, past), None), rng):
            results.append(method.play(games, rng))
            tallies.append(games.tally)
            if not (games.tables.done.all() and games.tally.deals):
                raise HeartsError(
                    "The method's play must finish its games, "
                    "with games.rollout, games.collect or games.step."
                )
    kept = [each for each in results if each is not None]
    return Played(kept, Tally._make(map(sum, zip(*tallies, strict=True))))


class Trainer:
    """Every random number is derived from the seed and the update's number, so none is saved.

    `record` is that of a run that goes on, and `saved` says whether it has a state to go on from.
    """

    def __init__(
        self,
        settings: Settings,
        machine: Machine,
        parts: Parts,
        run: Run,
        record: Record | None,
        saved: bool,
    ) -> None:
        settings, kind, code = decide(settings, resumed=saved)
        settings = replace(settings, threads=machine.threads, precision=machine.precision)
        parts.check_use(settings.method, kind.takes_parts)
        code |= parts.digests()
        record = record.with_code(code, run.folder) if record else Record.of_a_new_run(code)
        self.settings, self.machine, self.parts = settings, machine, parts
        self.spent, self.pool = Spent(), list[Network]()

        specs = (*settings.other_players, *settings.evaluate_against)
        newest = {spec: version for spec in specs if (version := version_of(spec))}
        self.record = replace(record, versions=newest | dict(record.versions))
        with machine.seeded(derive_seed(settings.seed, "weights")), torch.device("cpu"):
            self._start = self._first_checkpoint(run if saved else None)
            self.method: Method = kind(Setup(settings, self._start, machine, parts))
        for module in self.method.modules():
            module.to(machine.device).eval()

        self.others: dict[str, Agent] = {}
        for name in ("opponents", "partners"):
            with errors_of(name):
                new = (s for s in getattr(settings, name) if s not in (SELF, POOL, *self.others))
                self.others |= {spec: self._agent(spec) for spec in new}
        with errors_of("evaluate_against"):
            evaluated = settings.evaluate_against if settings.evaluations else ()
            self.baselines = {spec: self._agent(spec) for spec in evaluated}
        files = self._digests_of_files(with_start=not saved)
        refuse_changes(run.folder, record.files, files)
        self.record = replace(self.record, files={**record.files, **files})

        shared = ("seed", "mix", "mid_match", "episode", "opponents", "partners", "threads")
        self._source = GameSource(
            **{name: getattr(settings, name) for name in shared},
            rules=self._start.rules,
            reward=parts.reward or settings.reward,
            memory=self._start.network.remembers,
            agents=self.others,
        )
        self._start_playing: Any = None
        self._pending: Pending | None = None
        self._ahead: Players | None = None  # of the next games, if those have been started
        if saved:
            self._restore(run)
        elif settings.start_from:
            self._inherit(Run(Path(settings.start_from).expanduser()))

    def play(self, budget: Budget) -> Played:
        """The games for this update. When playing ahead, those of the next are started too."""
        method, update = self.method, self.spent.updates
        method.deals, method.progress = self.spent.deals, budget.progress
        method.stale = self._ahead is not None
        players = self._ahead or self._players(update, method)
        played = (self._pending or partial(play, self._source, players, budget.episodes()))()
        self._pending = self._ahead = None
        if self._start_playing and (episodes := budget.episodes(played.tally.deals)) > 0:
            self._ahead = self._players(update + 1, method.for_playing())
            self._pending = self._start_playing(self._ahead, episodes)
        return played

    def learn(self, played: Played) -> dict[str, float]:
        settings, spent = self.settings, self.spent
        seed = derive_seed(settings.seed, "learn", spent.updates, self.machine.rank)
        figures: Any = {}
        if self.machine.least(len(played.results)):
            with self.machine.seeded(seed), torch.enable_grad():
                figures = self.method.update(played.results, np.random.default_rng(seed))
        spent.updates += 1
        spent.deals += self.machine.total(played.tally.deals)
        if POOL in settings.other_players and spent.updates % settings.pool_every == 0:
            if len(self.pool) == settings.pool_size:
                # A full pool drops a copy at random, so that some old ones stay.
                del self.pool[
                    derive_rng(settings.seed, "pool", spent.updates).integers(len(self.pool))
                ]
            self.pool.append(self._frozen_policy())
        return _as_numbers(figures)

    def checkpoint(self) -> Checkpoint:
        budget: dict[str, Any] = {
            "deals": self.spent.deals,
            "seconds": round(self.spent.seconds, 1),
            "threads": self.machine.threads * self.machine.processes,
            "method": self.settings.method,
        }
        if self._start.budget:
            budget["before"] = self._start.budget
        return replace(self._start, network=self.method.final_policy(), budget=budget)

    def save_state(self, run: Run) -> None:
        """The trainer's own entries begin with an underscore, as none of the method's does."""
        ahead = self._ahead and {
            "method": self._ahead.method.state_dict(),
            "past": [dict(each.state_dict()) for each in self._ahead.past],
            "progress": self._ahead.method.progress,
            "deals": self._ahead.method.deals,
        }
        pool = [dict(each.state_dict()) for each in self.pool]
        own = {"_spent": asdict(self.spent), "_pool": pool, "_ahead": ahead}
        write_state(run.state_file, self.method.state_dict() | own)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with ExitStack() as stack:
            for agent in (*self.others.values(), *self.baselines.values()):
                stack.callback(agent.close)
            if self._can_play_ahead():
                work = partial(play, replace(self._source, threads=1))
                compiled = [each for each in self.baselines.values() if each.as_compiled_player()]
                prepare = partial(_compile_players, self._start, compiled)
                self._start_playing = stack.enter_context(second_process(work, prepare))
            yield

    def _can_play_ahead(self) -> bool:
        """A user's network or reward stays in this process, where a callback may change it."""
        settings = self.settings
        return (
            self.machine.has_second_core
            and ((settings.deals or 0) >= FEWEST_DEALS or (settings.minutes or 0) >= FEWEST_MINUTES)
            and bool(self.method.plays_with)
            and self._start.network.plays_in_any_process
            and not {"network", "reward"} & self.record.code.keys()
            and all(each.as_compiled_player() for each in self.others.values())
            and not multiprocessing.current_process().daemon
        )

    def _players(self, update: int, method: Method) -> Players:
        rng = derive_rng(self.settings.seed, "past", update, self.machine.rank)
        return Players(
            update, method, [self.pool[rng.integers(len(self.pool))]] if self.pool else []
        )

    def _agent(self, spec: str) -> Agent:
        """An opponent, in the version that the run began with."""
        return make_agent(pinned(spec, self.record.versions.get(spec)), self._start.rules)

    def _frozen_policy(self, weights: dict[str, Any] | None = None) -> Network:
        network = copy.deepcopy(self.method.final_policy()).requires_grad_(False)
        if weights is not None:
            network.load_state_dict(weights)
        return network

    def _first_checkpoint(self, resumed: Run | None) -> Checkpoint:
        settings, rules = self.settings, self.settings.game
        if resumed:
            start = load_checkpoint(resumed.policy_file.absolute(), network=settings.network)
            as_it_began = replace(start.rules, winner=rules.winner)
            if set(rules.differences(as_it_began)) <= _FOLLOW_THE_POINTS:
                rules = as_it_began
            start = replace(start, budget=start.budget.get("before", {}))
        elif settings.start_from:
            with errors_of("start_from"):
                start = load_checkpoint(settings.start_from, rules, settings.network)
        else:
            start = Checkpoint.untrained(settings.network, rules, dict(settings.network_settings))
        if settings.mix and not start.network.reads_rules:
            raise HeartsError("mix needs a network that reads the rules. Use rules-scorer.")
        return replace(start, rules=rules, network_name=settings.network)

    def _digests_of_files(self, with_start: bool) -> dict[str, str]:
        files = {
            f"agent {spec}": f"{derive_seed(0, agent.fingerprint):016x}"
            for spec, agent in self.others.items()
            if agent.fingerprint and spec not in self.record.versions
        }
        if self.settings.start_from and with_start:
            start = read_metadata(checkpoint_path(self.settings.start_from))
            files["start_from"] = start["sha256"][:16]
        return files

    def _inherit(self, run: Run) -> None:
        if not (self.method.inherits and run.state_file.is_file()):
            return
        state = read_state(run.state_file, self.machine.device)
        for name in self.method.inherits:
            module, theirs = getattr(self.method, name), state.get(name, {})
            shared = {key: own for key, own in module.state_dict().items() if key in theirs}
            if all(theirs[key].shape == own.shape for key, own in shared.items()):
                module.load_state_dict({key: theirs[key] for key in shared}, strict=False)

    def _restore(self, run: Run) -> None:
        state = read_state(run.state_file, self.machine.device)
        try:
            self.spent = Spent(**state.pop("_spent"))
            self.pool = [*map(self._frozen_policy, state.pop("_pool"))]
            ahead = state.pop("_ahead")
            self.method.load_state_dict(state)
            if ahead:
                player = self.method.for_playing()
                player.load_state_dict(ahead["method"])
                player.progress, player.deals = ahead["progress"], ahead.get("deals", 0)
                past = [*map(self._frozen_policy, ahead["past"])]
                self._ahead = Players(self.spent.updates, player, past)
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise FileError(
                f"{run.state_file} does not fit {run.settings_file}. Restore the settings."
            ) from None


def _compile_players(start: Checkpoint, baselines: list[Agent]) -> None:
    """On a first run, this caches the players' code while the first process compiles the engine."""
    Seating(Tables(start.rules, 1), [start.player(), *baselines], [-1] * start.rules.players)


def _as_numbers(figures: Any) -> dict[str, float]:
    try:
        return {
            str(name): float(value.detach() if isinstance(value, torch.Tensor) else value)
            for name, value in figures.items()
        }
    except (AttributeError, TypeError, ValueError, RuntimeError):
        raise HeartsError(
            'The method\'s update must return a dict of single numbers, such as {"loss": 0.5}.'
        ) from None
