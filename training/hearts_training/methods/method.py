"""`Method`: the contract between a learning algorithm and the loop that runs it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import make_dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from torch import nn

from hearts_agents.neural import Checkpoint, Network, NeuralAgent
from hearts_training.games.games import Games
from hearts_training.methods.parts import Parts
from hearts_training.runs.machine import Machine
from hearts_training.settings import Settings as RunSettings

__all__ = ["Method", "Setup"]

_GIVEN = ("settings", "rules", "machine", "parts", "deals", "progress", "stale")


class Setup(NamedTuple):
    """What a run gives its method to start from."""

    settings: RunSettings
    start: Checkpoint
    machine: Machine
    parts: Parts


class Method(ABC):
    """A way of learning. Subclass it, and write `play` and `update`.

    A run saves every attribute that you add, unless its name begins with an underscore: modules,
    optimizers and all else that has a `state_dict`, and tensors, arrays, rollouts, numbers, text,
    and lists, tuples, deques and dicts of those. To resume exactly, take random numbers only from
    the `rng` that you are given and from torch, which the run seeds for each call.

    Attributes:
        policy: the `Network` that the settings name, on the run's device.
        settings: the run's `Settings`, on which your own are attributes too.
        rules: the rules of the run. Under `mix`, each batch of games has its own.
        machine: has the `device`, and `autocast()` for the run's precision.
        progress: from 0 to 1 through the budget, for schedules.
        deals: how many deals have been learnt from so far.
        stale: whether the games of this update were played before the last update.
    """

    Settings: ClassVar[Any] = make_dataclass("Settings", [])
    """A dataclass of the method's own settings, with their types and defaults."""

    plays_with: ClassVar[tuple[str, ...]] = ()
    """The attributes that `play` reads, if it changes none. It may then run in a second process
    while `update` runs, which makes its games `stale`."""

    inherits: ClassVar[tuple[str, ...]] = ()
    """The modules to take from the run that `start_from` names, if they have the same shapes."""

    takes_parts: ClassVar[tuple[str, ...]] = ("reward",)
    """The `Parts` that it uses. A run refuses any others, except a callback."""

    def __init__(self, setup: Setup) -> None:
        self.settings, self.machine, self.parts = setup.settings, setup.machine, setup.parts
        self.policy, self.rules = setup.start.network, setup.start.rules
        self.deals, self.progress, self.stale = 0, 0.0, False
        self._start = replace(setup.start, network=None)  # type: ignore[arg-type]

    @abstractmethod
    def play(self, games: Games, rng: np.random.Generator) -> Any:
        """Play a batch of games to its end, and return what `update` needs of it, or None."""

    @abstractmethod
    def update(self, played: list[Any], rng: np.random.Generator) -> Mapping[str, Any]:
        """Learn from what `play` returned for each rule set, and return the numbers to log."""

    def final_policy(self) -> Network:
        """The network that checkpoints hold, which is of the same kind as `policy`."""
        return self.policy

    def sampler(self, network: Network | None = None) -> NeuralAgent:
        """The fastest agent that samples from `policy` as it is now, or from a copy of it."""
        return replace(self._start, network=network or self.policy).sampler(self.machine.bfloat16)

    @contextmanager
    def training_mode(self) -> Iterator[None]:
        """Turn on dropout and the statistics of batch norm, which are otherwise off."""
        for module in self.modules():
            module.train()
        yield
        for module in self.modules():
            self.machine.share_buffers(module.eval())

    def modules(self) -> list[nn.Module]:
        return [each for each in vars(self).values() if isinstance(each, nn.Module)]

    def state_dict(self) -> dict[str, Any]:
        """All that resuming needs."""
        return {
            name: dict(value.state_dict()) if hasattr(value, "state_dict") else value
            for name, value in vars(self).items()
            if name not in _GIVEN and not name.startswith("_")
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Take what `state_dict` gave."""
        for name in self.state_dict() | dict(state):
            if hasattr(getattr(self, name, None), "load_state_dict"):
                getattr(self, name).load_state_dict(state[name])
            else:
                setattr(self, name, state[name])

    def for_playing(self) -> Self:
        """A copy that holds only what `play` needs, and that later updates do not change."""
        player = object.__new__(type(self))
        vars(player).update({name: getattr(self, name) for name in (*_GIVEN, "_start")})
        vars(player).update(copy.deepcopy({name: getattr(self, name) for name in self.plays_with}))
        player.parts = Parts()
        return player
