"""`Trainer`: the networks, opponents and counters of a run, and how they are saved and restored."""

import copy
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hearts_agents.neural import (
    Checkpoint,
    Network,
    load_checkpoint,
    read_tensors,
    write_tensors,
)
from hearts_env import Agent, FileError, HeartsError, Tables, make_agent
from hearts_env.game import MAX_PLAYERS
from hearts_env.players import pinned, version_of
from hearts_env.support.checks import slug
from hearts_env.support.options import errors_of
from hearts_env.support.seeds import derive_rng, derive_seed
from hearts_training.budget import Budget, Spent
from hearts_training.critic import Critic
from hearts_training.games import Collected, Games, Order
from hearts_training.lookahead.critic import OutcomeCritic
from hearts_training.lookahead.learner import LookaheadLearner
from hearts_training.machine import Machine
from hearts_training.parts import Parts
from hearts_training.ppo import Learner
from hearts_training.runs import Run
from hearts_training.second_core import (
    SCORERS,
    Pending,
    Starter,
    playing_ahead,
    worth_playing_ahead,
)
from hearts_training.settings import LOOKAHEAD, POOL, SELF, Settings, with_its_method

STATE_FORMAT = "hearts-training-state"
STATE_VERSION = 1
# A run keeps these as it began, even if its settings would now work them out otherwise.
_FOLLOW_THE_POINTS = {"moon_cards", "moon_value"}

log = logging.getLogger(__name__)


class Trainer:
    """Every random number is derived from the seed and the update's number, so none is saved."""

    def __init__(
        self, settings: Settings, machine: Machine, parts: Parts, resumed: Run | None = None
    ) -> None:
        settings = with_its_method(settings, parts)
        self.settings, self.machine, self.rules = settings, machine, settings.game
        self.parts, self.spent, self.pool = parts, Spent(), list[Network]()
        stored = read_tensors(resumed.state_file, STATE_FORMAT, STATE_VERSION) if resumed else None
        self.versions = _versions(settings, stored[1] if stored else None)
        fixed = [spec for spec in settings.opponents if spec not in (SELF, POOL)]
        with errors_of("opponents"):
            self.opponents = {spec: self.agent(spec) for spec in fixed}
        with machine.seeded(derive_seed(settings.seed, "weights")), torch.device("cpu"):
            self._start = self._first_policy(resumed)
            policy = self._start.network
            if settings.mix and not policy.reads_rules:
                raise HeartsError("mix needs a network that reads the rules. Use rules-scorer.")
            critic = self._first_critic(policy)
        if isinstance(critic, OutcomeCritic) and settings.start_from and not resumed:
            inherited = _inherit(critic, Run(Path(settings.start_from).expanduser()))
            if self._start.budget.get("deals") and not inherited:
                log.warning(
                    "start_from brings no critic, so its policy gets worse until a new one has "
                    "learnt. Give the folder of a run that looked ahead, and its critic_width."
                )
        if resumed and set(self.rules.differences(self._start.rules)) <= _FOLLOW_THE_POINTS:
            self.rules = self._start.rules
        specs = settings.evaluate_against if settings.evaluations else ()
        with errors_of("evaluate_against"):
            self.baselines = {spec: self.agent(spec) for spec in specs}
        self.learner: Learner | LookaheadLearner = (
            LookaheadLearner(policy, critic, settings, machine)
            if isinstance(critic, OutcomeCritic)
            else Learner(policy, critic, settings, machine, parts)
        )
        self._games = Games(
            settings,
            replace(self._start, rules=self.rules),
            self.opponents,
            parts.reward,
            machine.rank,
            machine.threads,
            machine.bfloat16,
        )
        self._start_playing: Starter | None = None
        self._pending: Pending | None = None
        self._ahead: Order | None = None  # the next games, if those have been started
        self._stale = False
        if resumed and stored:
            self._restore(resumed, *stored)

    def agent(self, spec: str) -> Agent:
        """An opponent, in the version that the run began with."""
        return make_agent(pinned(spec, self.versions[spec]), self.rules)

    def frozen_policy(self) -> Network:
        return copy.deepcopy(self.learner.policy).requires_grad_(False)

    def play(self, budget: Budget) -> list[Collected]:
        """The games for this update. When playing ahead, those of the next are started too."""
        update, rank = self.spent.updates, self.machine.rank
        order = self._ahead or self._order(update, budget.progress)
        with self.machine.seeded(derive_seed(self.settings.seed, "torch in play", update, rank)):
            played = (
                self._pending() if self._pending else self._games.play(order, budget.episodes())
            )
        self._stale, self._pending, self._ahead = bool(self._ahead), None, None
        if self._start_playing:
            episodes = budget.episodes(sum(each.deals for each in played))
            if episodes > 0:
                self._ahead = copy.deepcopy(self._order(update + 1, budget.progress))
                self._pending = self._start_playing(self._ahead, episodes)
        return played

    def learn(self, played: list[Any], progress: float) -> dict[str, float]:
        settings, spent = self.settings, self.spent
        seed = derive_seed(settings.seed, "learn", spent.updates, self.machine.rank)
        with self.machine.seeded(seed):
            rng = np.random.default_rng(seed)
            figures = self.learner.update(played, progress, rng, self._stale)
        spent.updates += 1
        spent.deals += self.machine.total(sum(each.deals for each in played))
        if POOL in settings.opponents and spent.updates % settings.pool_every == 0:
            self.pool = [
                *self._room_in_pool(rng=derive_rng(settings.seed, "pool", spent.updates)),
                self.frozen_policy(),
            ]
        return figures

    def checkpoint(self) -> Checkpoint:
        budget: dict[str, Any] = {
            "deals": self.spent.deals,
            "seconds": round(self.spent.seconds, 1),
            "threads": self.machine.threads * self.machine.processes,
        }
        if self._start.budget:
            budget["before"] = self._start.budget
        return replace(self._start, rules=self.rules, budget=budget)

    def save_state(self, run: Run) -> None:
        metadata = {
            "format": STATE_FORMAT,
            "version": STATE_VERSION,
            "spent": asdict(self.spent),
            "pool": len(self.pool),
            "ahead": len(self._ahead.networks) if self._ahead else 0,
            "ahead_progress": self._ahead.progress if self._ahead else 0,
            "versions": self.versions,
            "parts": self.parts.names,
        }
        states = (each.state for each in self.learner.optimizers)
        optimizers = {f"optimizer.{name}": each for own in states for name, each in own.items()}
        write_tensors(run.state_file, self._tensors() | optimizers, metadata)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with ExitStack() as stack:
            for agent in (*self.opponents.values(), *self.baselines.values()):
                stack.callback(agent.close)
            if self.machine.has_second_core and worth_playing_ahead(self._games):
                ahead = playing_ahead(self._games, self.baselines.values())
                self._start_playing = stack.enter_context(ahead)
            yield

    def _order(self, update: int, progress: float) -> Order:
        rng = derive_rng(self.settings.seed, "past", update, self.machine.rank)
        past = [self.pool[rng.integers(len(self.pool))]] if self.pool else []
        critic = self.learner.critic if isinstance(self.learner, LookaheadLearner) else None
        return Order(update, [self.learner.policy, *past], critic, progress)

    def _room_in_pool(self, rng: np.random.Generator) -> list[Network]:
        """A full pool drops a copy at random, so that some old ones stay."""
        dropped = rng.integers(len(self.pool)) if len(self.pool) == self.settings.pool_size else -1
        return [network for index, network in enumerate(self.pool) if index != dropped]

    def _first_policy(self, resumed: Run | None) -> Checkpoint:
        settings = self.settings
        if resumed:
            saved = load_checkpoint(resumed.policy_file.absolute(), network=settings.network)
            return replace(saved, budget=saved.budget.get("before", {}))
        given = dict(settings.network_settings)
        if not settings.start_from:
            return Checkpoint.untrained(settings.network, self.rules, given)
        with errors_of("start_from"):
            start = load_checkpoint(settings.start_from, self.rules, settings.network)
        if slug(settings.network) not in (*SCORERS, slug(start.network_name)):
            log.warning("network has no effect: start_from brings its own, %s.", start.network_name)
        if start.network_settings | given != start.network_settings:
            raise HeartsError(
                f"start_from brings its own network, with {start.network_settings}. "
                "Leave network_settings out."
            )
        return start

    def _first_critic(self, policy: Network) -> torch.nn.Module:
        if self.settings.method == LOOKAHEAD:
            seats = range(2, MAX_PLAYERS + 1) if self.settings.mix else [self.rules.players]
            return OutcomeCritic(seats, self.settings.critic_width)
        tables = Tables(self.rules, seed=0, backend="numpy")
        table = policy.choices(view := tables.view(), policy.candidates(view)).table
        sizes = table.shape[1], policy.hidden(tables, tables.seat).shape[1]
        own = self.parts.critic
        return own(*sizes) if own else Critic(*sizes, self.settings.critic_width)

    def _tensors(self) -> dict[str, torch.Tensor]:
        groups = {"learner": self.learner.state_dict()}
        groups |= {f"pool.{index}": each.state_dict() for index, each in enumerate(self.pool)}
        if ahead := self._ahead:
            groups |= {f"ahead.{i}": each.state_dict() for i, each in enumerate(ahead.networks)}
            groups |= {"ahead.critic": ahead.critic.state_dict()} if ahead.critic else {}
        return {f"{g}.{name}": t for g, tensors in groups.items() for name, t in tensors.items()}

    def _restore(self, run: Run, saved: dict[str, torch.Tensor], metadata: dict[str, Any]) -> None:
        if (began := metadata.get("parts", [])) != self.parts.names:
            raise HeartsError(
                f"{run.folder} began with the parts {began}, not {self.parts.names}. "
                "Give the same ones to hearts_training.resume(folder, parts=...)."
            )
        try:
            self.spent = Spent(**metadata["spent"])
            self.pool = [self.frozen_policy() for _ in range(min(metadata["pool"], len(saved)))]
            if players := [self.frozen_policy() for _ in range(min(metadata.get("ahead", 0), 2))]:
                order = self._order(self.spent.updates, metadata.get("ahead_progress", 0))
                self._ahead = copy.deepcopy(order._replace(networks=players))
            for name, tensor in self._tensors().items():
                tensor.copy_(saved[name].view_as(tensor))
            own = {n.partition(".")[2]: t for n, t in saved.items() if n.startswith("optimizer.")}
            for optimizer in self.learner.optimizers:
                optimizer.load(own)
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise FileError(
                f"{run.state_file} does not fit {run.settings_file}. Restore the settings."
            ) from None


def _inherit(critic: OutcomeCritic, run: Run) -> bool:
    """Take those of another run's critics that have the same seats and width. True if any has."""
    inherited = False
    if run.state_file.is_file():
        saved, _ = read_tensors(run.state_file, STATE_FORMAT, STATE_VERSION)
        for seats, network in critic.networks.items():
            own, prefix = network.state_dict(), f"learner.critic.networks.{seats}."
            theirs = {name: saved[prefix + name] for name in own if prefix + name in saved}
            if [each.shape for each in theirs.values()] == [each.shape for each in own.values()]:
                network.load_state_dict(theirs)
                inherited = True
    return inherited


def _versions(settings: Settings, stored: dict[str, Any] | None) -> dict[str, str | None]:
    specs = (*settings.opponents, *settings.evaluate_against)
    began_with = {} if stored is None else stored.get("versions")
    found = {spec: version_of(spec, oldest=began_with is None) for spec in specs}
    return found | (began_with or {})
