"""Checkpoints as torch networks: saving them, and building them again."""

import copy
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor

from hearts_agents.inference.checkpoints import (
    FORMAT,
    METADATA_KEY,
    VERSION,
    Fitting,
    Weights,
    check_fit,
    checkpoint_path,
    checksum,
    read_weights,
)
from hearts_agents.inference.policies import BUILT_IN
from hearts_agents.neural.agent import CompiledSampler, NeuralAgent
from hearts_agents.neural.networks import (
    NETWORKS,
    Network,
    default_settings,
    make_network,
    with_the_users_file,
)
from hearts_agents.options import Ints
from hearts_env import Agent, Rules, Tables, View
from hearts_env.compiled import Player
from hearts_env.support.files import AnyPath, write_whole

# Compiled players take one row at a time, which beats torch only up to this many weights.
FITS_IN_CACHE = 100_000
# Up to this many weights, a checkpoint plays on one of torch's threads. Its operations are so short
# that shared ones take fifty times as long whenever another program is busy.
TOO_SMALL_FOR_THREADS = 2_000_000


@dataclass(frozen=True)
class Checkpoint:
    """A network, what builds it again, and how long it was trained."""

    network: Network
    rules: Rules
    network_name: str
    network_settings: dict[str, Any]
    budget: dict[str, Any]

    @classmethod
    def untrained(cls, name: str, rules: Rules, settings: dict[str, Any]) -> "Checkpoint":
        """A new network. Its defaults are written out, to mean the same if one changes."""
        name = NETWORKS.proper_name(name)
        network = make_network(name, rules, settings)
        return cls(network, rules, name, default_settings(type(network)) | settings, {})

    def save(self, path: Path) -> None:
        """Write the file whole, or not at all."""
        write_tensors(path, self.network.state_dict(), self._metadata())

    def player(self) -> Agent:
        """A greedy player with a copy of the weights, which is compiled if the network can be."""
        if self.network_name not in BUILT_IN:
            return NeuralAgent(copy.deepcopy(self.network))
        weights = Weights(Path(), _as_bytes(self.network.state_dict(), {}), self._metadata())
        return BUILT_IN[self.network_name](weights, self.network_name)

    def sampler(self, bfloat16: bool = False) -> NeuralAgent:
        """The fastest way to sample from the network as it is now."""
        parameters = list(self.network.parameters())
        small = sum(map(torch.numel, parameters)) <= FITS_IN_CACHE and parameters[0].is_cpu
        compiles = self.network_name in BUILT_IN and _default_backend() == "numba"
        if small and compiles and isinstance(player := self.player(), Player):
            return CompiledSampler(self.network, player)
        return NeuralAgent(self.network, 1, bfloat16)

    def _metadata(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "rules": self.rules.to_dict(),
            "encoding": self.network.encoding,
            "network": {"name": self.network_name, "settings": self.network_settings},
            "budget": self.budget,
        }


class CheckpointAgent(Fitting, NeuralAgent):
    """A checkpoint that is played by torch."""

    def __init__(self, weights: Weights, temperature: float = 0.0, network: str = "") -> None:
        checkpoint = _built(weights, network)
        super().__init__(_in_float64(checkpoint.network.eval(), checkpoint.rules), temperature)
        self.fingerprint = weights.fingerprint
        self.trained_on(checkpoint.rules, weights.path)

    def prepare(self, rules: Rules) -> None:
        if not self.network.reads_rules:
            super().prepare(rules)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        with _threads_for(self.network):
            return super().act(view, rng)

    def probabilities(self, view: View) -> NDArray[np.float64]:
        with _threads_for(self.network):
            return super().probabilities(view)


@contextmanager
def _threads_for(network: Network) -> Iterator[None]:
    threads = torch.get_num_threads()
    small = sum(map(torch.numel, network.parameters())) <= TOO_SMALL_FOR_THREADS
    torch.set_num_threads(1 if small else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@cache
def _default_backend() -> str:
    return Tables().backend


def _in_float64(network: Network, rules: Rules) -> Network:
    """In float32 a score's last bits depend on the rest of the batch, which can break a tie.

    A network that casts its own inputs, as with `.float()`, stays as it was trained.
    """
    wide = copy.deepcopy(network).double()
    try:
        NeuralAgent(wide).probabilities(Tables(rules, seed=0, backend="numpy").view())
    except RuntimeError:
        return network
    return wide


def load_checkpoint(source: AnyPath, rules: Rules | None = None, network: str = "") -> Checkpoint:
    """A checkpoint, or the latest of a run's folder. It must be able to play any `rules` given.

    If its network is a class in a file, `network` must name that file.
    """
    path = checkpoint_path(os.fspath(source))
    checkpoint = _built(read_weights(path), network)
    if rules is not None and not checkpoint.network.reads_rules:
        check_fit(path, checkpoint.rules, rules)
    return checkpoint


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, Any]) -> None:
    """Save with a checksum. `metadata` names its `format` and `version`."""
    described = json.dumps(metadata | {"sha256": checksum(_as_bytes(tensors, {}))})
    write_whole(path, _as_bytes(tensors, {METADATA_KEY: described}))


def read_tensors(path: Path, kind: str, newest: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors and metadata of a file from `write_tensors`, if it is whole and of this kind."""
    weights = read_weights(path, kind, newest)
    return safetensors.torch.load(weights.content), weights.metadata


def _as_bytes(tensors: dict[str, Tensor], header: dict[str, str]) -> bytes:
    # Each is a copy, since safetensors refuses tied weights.
    on_cpu = {name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}
    return safetensors.torch.save(on_cpu, header)


def _built(weights: Weights, file: str) -> Checkpoint:
    with weights.loading():
        rules, named = Rules(**weights.metadata["rules"]), weights.metadata["network"]
        name = with_the_users_file(named["name"], file)
        with torch.random.fork_rng(devices=[]), torch.device("cpu"):
            network = make_network(name, rules, named["settings"])
        weights.check_encoding(network.encoding)
        tensors = safetensors.torch.load(weights.content)
        for key, tensor in network.state_dict(keep_vars=True).items():
            tensor.data = tensor.data.to(tensors[key].dtype)  # not the process's default
        network.load_state_dict(tensors)
        budget = dict(weights.metadata["budget"])
        return Checkpoint(network, rules, name, named["settings"], budget)
