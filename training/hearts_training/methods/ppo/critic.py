"""The critic. It sees every hand, which makes its values far less noisy, and it never plays."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hearts_agents.neural import (
    HAND_FEATURES,
    ONE,
    Choices,
    Network,
    Trunk,
    hidden_hands,
    output_layer,
    table_features,
)
from hearts_env import Rules, Tables


class Critic(nn.Module):
    """Values a decision for the seat that makes it, from a summary of the table and all hands."""

    def __init__(self, table_features: int, hand_features: int, width: int) -> None:
        super().__init__()
        self.trunk = Trunk(table_features + hand_features, width, depth=1)
        self.value = output_layer(width, 1)

    def forward(self, table: Tensor, hands: Tensor) -> Tensor:
        values: Tensor = self.value(self.trunk(torch.cat([table, hands], dim=1)))
        return values.squeeze(1)


class CriticInputs:
    """Where the critic's summary of the table comes from.

    A scorer's own features serve as they are. The inputs of any other network may be token ids,
    which mean nothing as magnitudes, so its critic is given the features of `rules-scorer`.
    """

    def __init__(self, policy: Network, choice: str) -> None:
        self._policy = policy
        self._reads_the_policys = choice == "network" or policy.summarises_table

    def observe(self, tables: Tables, seat: NDArray[np.int64]) -> NDArray[Any]:
        """What must be kept of a decision besides the policy's inputs: the hands come first."""
        if self._reads_the_policys:
            return self._policy.hidden(tables, seat)
        return np.hstack([hidden_hands(tables, seat), table_features(tables.view(seat))])

    def table(self, choices: Choices, rows: Tensor, observed: Tensor) -> Tensor:
        if self._reads_the_policys:
            return self._policy.floats(choices.table.index_select(0, rows))
        return observed[:, HAND_FEATURES:] / ONE

    def hands(self, observed: Tensor) -> Tensor:
        return (observed if self._reads_the_policys else observed[:, :HAND_FEATURES]) / ONE

    def sizes(self, rules: Rules) -> tuple[int, int]:
        """The numbers of table features and of hand features."""
        tables = Tables(rules, seed=0, backend="numpy")
        observed = self.observe(tables, tables.seat).shape[1]
        if not self._reads_the_policys:
            return observed - HAND_FEATURES, HAND_FEATURES
        choices = self._policy.choices(view := tables.view(), self._policy.candidates(view))
        return choices.table.shape[1], observed
