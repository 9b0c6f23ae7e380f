"""Policy networks, and the register that checkpoints name them from."""

import inspect
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hearts_agents.features.feature_sets import CARD_FEATURES, GENERAL_FEATURES
from hearts_agents.features.general.hands import hidden_hands
from hearts_agents.features.inputs import hidden_inputs
from hearts_agents.features.writing import ONE
from hearts_agents.neural.choices import Choices
from hearts_agents.options import Ints, Options
from hearts_agents.user_code.classes import ClassRegister, file_of
from hearts_env import HeartsError, Rules, Tables, View
from hearts_env.support.checks import flag
from hearts_env.support.options import errors_of, whole
from hearts_env.tables import find_encoding

__all__ = ["NETWORKS", "default_settings"]

WIDTH, DEPTH, CARD_DEPTH = whole(1, 4096), whole(0, 32), whole(1, 32)


class Network(nn.Module, ABC):
    """A policy that gives each option a score. Its class is called as `cls(rules, **settings)`."""

    encoding: dict[str, Any]
    """The name and version of what `read` computes. A checkpoint must match it."""

    reads_rules = False
    """Whether its features have one size and meaning under any rules, so that it plays them all."""

    summarises_table = False
    """Whether its features of a row are magnitudes that sum up the table, fit for a critic too."""

    remembers = False
    """Whether `read` uses the earlier deals of a match, which tables then keep."""

    plays_in_any_process = False
    """Whether it needs nothing that was only registered in the user's process."""

    def hidden(self, tables: Tables, seat: Ints) -> NDArray[np.int8]:
        """For the critic alone: features of the hands that `seat` cannot see, with 16 for 1."""
        return hidden_inputs(tables.hands(), seat)

    def candidates(self, view: View) -> NDArray[np.bool_]:
        """(n, actions): the legal actions that the policy chooses among."""
        return view.action_mask()

    @abstractmethod
    def read(self, view: View, options: Options) -> tuple[NDArray[Any], NDArray[Any]]:
        """The features of each row and of each option."""

    @abstractmethod
    def forward(self, choices: Choices) -> Tensor:
        """(m,): a logit for each option."""

    def floats(self, inputs: Tensor) -> Tensor:
        """Features as floats of about unit size."""
        return inputs.to(next(self.parameters()).dtype)

    def choices(self, view: View, candidates: NDArray[np.bool_]) -> Choices:
        options = Options.of(candidates)
        table, option = self.read(view, options)
        sizes = np.bincount(options.row, minlength=len(view))
        parts = (table, sizes, options.action, option)
        return Choices(*map(torch.from_numpy, parts)).to(next(self.parameters()).device)


class CardScorer(Network):
    """Rates each distinct legal action from its own features and a summary of the table.

    The summary is added to each option's units. If `gated`, it also scales them.
    """

    features = CARD_FEATURES
    summarises_table = plays_in_any_process = True

    def __init__(
        self,
        rules: Rules,
        width: int = 128,
        depth: int = 1,
        card_width: int = 64,
        card_depth: int = 1,
        gated: bool = False,
    ) -> None:
        super().__init__()
        self.encoding = dict(self.features.encoding)
        card_width = WIDTH.parse("card_width", card_width)
        sizes = self.features.constants(rules)
        self.table = Trunk(sizes["table_size"], width, depth)
        self.summary = nn.Linear(self.table.width, card_width)
        self.option = nn.Linear(sizes["option_size"], card_width, bias=False)
        self.mix = nn.Linear(card_width, card_width)
        self.score = output_layer(card_width, 1)
        deeper = range(CARD_DEPTH.parse("card_depth", card_depth) - 1)
        self.deeper = nn.ModuleList(nn.Linear(card_width, card_width) for _ in deeper)
        self.gate = output_layer(self.table.width, card_width) if flag("gated", gated) else None

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        if not hasattr(self, "deeper"):  # as in version 1
            self.deeper, self.gate = nn.ModuleList(), None

    def candidates(self, view: View) -> NDArray[np.bool_]:
        return view.distinct_actions()

    def read(self, view: View, options: Options) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.features.of_choices(view, options.row)

    def floats(self, inputs: Tensor) -> Tensor:
        return super().floats(inputs).mul_(1 / ONE)

    def forward(self, choices: Choices) -> Tensor:
        table = self.table(self.floats(choices.table))
        summary = self.summary(table).index_select(0, choices.row)
        hidden = torch.addmm(summary, self.floats(choices.option), self.option.weight.T).relu_()
        if self.gate:
            hidden = hidden * (self.gate(table) + 1).index_select(0, choices.row)
        for layer in (self.mix, *self.deeper):
            hidden = hidden + layer(hidden).relu_()
        scores: Tensor = self.score(hidden)
        return scores.squeeze(1)


class RulesScorer(CardScorer):
    """The same, with features that read the rules and the match."""

    features, reads_rules = GENERAL_FEATURES, True

    def __init__(
        self,
        rules: Rules,
        width: int = 96,
        depth: int = 1,
        card_width: int = 64,
        card_depth: int = 2,
        gated: bool = True,
    ) -> None:
        super().__init__(rules, width, depth, card_width, card_depth, gated)

    def hidden(self, tables: Tables, seat: Ints) -> NDArray[np.int8]:
        return hidden_hands(tables, seat)


class Perceptron(Network):
    """A plain network over an encoding, with one output for each action."""

    def __init__(
        self, rules: Rules, width: int = 256, depth: int = 1, encoding: str = "default"
    ) -> None:
        super().__init__()
        self._encoding = find_encoding(encoding)
        self.remembers = self._encoding.remembers
        self.encoding = {"name": self._encoding.name, "version": self._encoding.version}
        self.table = Trunk(self._encoding.size(rules), width, depth)
        self.score = output_layer(self.table.width, len(rules.action_names))

    def read(self, view: View, options: Options) -> tuple[NDArray[Any], NDArray[Any]]:
        return view.observe(self._encoding), np.zeros((len(options.row), 0), np.int8)

    def floats(self, inputs: Tensor) -> Tensor:
        return super().floats(inputs).asinh()

    def forward(self, choices: Choices) -> Tensor:
        scores: Tensor = self.score(self.table(self.floats(choices.table)))
        return scores[choices.row, choices.action]


class Trunk(nn.Module):
    """An input layer and `depth` residual layers."""

    def __init__(self, inputs: int, width: int, depth: int) -> None:
        super().__init__()
        self.width = width = WIDTH.parse("width", width)
        depth = DEPTH.parse("depth", depth)
        self.first = nn.Linear(inputs, width)
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))

    def forward(self, inputs: Tensor) -> Tensor:
        hidden: Tensor = self.first(inputs).relu_()
        for layer in self.layers:
            hidden = hidden + layer(hidden).relu_()
        return hidden


def output_layer(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts near zero, so that an untrained policy is near uniform."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.zeros_(layer.bias)
    return layer


NETWORKS = ClassRegister(
    "network",
    f"{__name__}:Network",
    {
        "rules-scorer": f"{__name__}:RulesScorer",
        "card-scorer": f"{__name__}:CardScorer",
        "mlp": f"{__name__}:Perceptron",
        "transformer": "hearts_agents.neural.transformer:Transformer",
    },
)


def register_network(name: str, network: type[Network]) -> None:
    """Let settings and checkpoints use `network` under `name`.

    An installed package can do the same through the entry point group `hearts_env.networks`.
    """
    NETWORKS.add(name, network)


def make_network(name: str, rules: Rules, settings: dict[str, Any]) -> Network:
    network = NETWORKS.find(name)
    with errors_of("network_settings"):
        try:
            return network(rules, **settings)
        except TypeError as error:
            raise HeartsError(f"{name} refuses them: {error}.") from None


def default_settings(network: type[Network]) -> dict[str, Any]:
    """The plain defaults of a network's class. Stored with it, they hold even if one changes."""
    parameters = list(inspect.signature(network).parameters.values())[1:]
    return {p.name: p.default for p in parameters if isinstance(p.default, int | float | str)}


def with_the_users_file(stored: str, given: object) -> str:
    """The network that a checkpoint names. Of a class in a file, only the user may say where."""
    if not file_of(stored):
        return stored
    if not (file := file_of(str(given))):
        raise HeartsError(
            f"Its network is in a file, and a checkpoint never runs code by itself. "
            f"If you trust that file, add :network={file_of(stored)} to the agent."
        )
    return f"{file}:{str(given)[len(file) + 1 :] or stored.rpartition(':')[2]}"
