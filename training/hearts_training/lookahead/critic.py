"""A critic that foresees who takes which points and who shoots. That teaches it more than a value."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hearts_agents.neural import Trunk, open_hands, output_layer
from hearts_env import Rules, Tables
from hearts_training.lookahead.outcomes import MOON, Payoffs
from hearts_training.losses import ONE

DEPTH = 2
IMPOSSIBLE = -30.0
MOON_IS_RARE = -3.0
# What each kind of card weighs in the loss when all its points are still out, and then the moon.
WEIGHTS = (4.0, 1.0, 1.0, 4.0)
REWARD_WEIGHT = 2.0
ROWS_AT_ONCE = 1024


class Positions(NamedTuple):
    """`open_hands` as tensors."""

    suits: Tensor
    table: Tensor
    taken: Tensor
    may_shoot: Tensor

    @staticmethod
    def of(tables: Tables) -> "Positions":
        return Positions(*map(torch.from_numpy, open_hands(tables)))

    @staticmethod
    def join(batches: "list[Positions]") -> "Positions":
        return Positions(*map(torch.cat, zip(*batches, strict=True)))

    def take(self, rows: Tensor) -> "Positions":
        return Positions(*(each.index_select(0, rows) for each in self))

    def to(self, device: torch.device) -> "Positions":
        return Positions(*(each.to(device) for each in self))


class OutcomeCritic(nn.Module):
    """One layer reads each suit, and a trunk reads them together. Seats count from the mover."""

    in_all: Tensor
    payoffs: Tensor

    def __init__(self, rules: Rules, width: int) -> None:
        super().__init__()
        sample, payoffs = open_hands(Tables(rules, seed=0, backend="numpy")), Payoffs(rules)
        suit_width = max(width // 3, 1)
        self.suit = nn.Linear(sample.suits.shape[2], suit_width)
        self.trunk = Trunk(4 * suit_width + sample.table.shape[1], width, DEPTH)
        self.outcome = output_layer(width, 4 * rules.players)
        self.register_buffer("in_all", torch.from_numpy(payoffs.in_all), persistent=False)
        self.register_buffer("payoffs", torch.from_numpy(payoffs.matrix), persistent=False)

    def forward(self, positions: Positions) -> tuple[Tensor, Tensor]:
        """Logarithms: each seat's share of the points still out, and of its moon or of none."""
        suits = self.suit(positions.suits / ONE).relu_().flatten(1)
        hidden = self.trunk(torch.cat([suits, positions.table / ONE], 1))
        # Rows go last, since a softmax over a short last axis is slow.
        logits = self.outcome(hidden).float().T.reshape(4, -1, len(hidden))
        moons = torch.where(positions.may_shoot.T, logits[MOON] + MOON_IS_RARE, IMPOSSIBLE)
        moons = nn.functional.pad(moons, (0, 0, 0, 1)).log_softmax(0)
        return logits[:MOON].log_softmax(1).permute(2, 0, 1), moons.T

    @torch.no_grad()
    def foresee(self, positions: Positions) -> np.ndarray:
        """(n, 4, players): expected outcomes."""
        pieces = zip(*(each.split(ROWS_AT_ONCE) for each in positions), strict=True)
        on_device = (Positions(*piece).to(self.in_all.device) for piece in pieces)
        return torch.cat([self._expected(each, *self(each)) for each in on_device]).cpu().numpy()

    def loss(self, positions: Positions, outcomes: Tensor) -> tuple[Tensor, Tensor]:
        """The whole loss, and the squared error of the rewards within it."""
        shares, moons = self(positions)
        mistakes = self._expected(positions, shares, moons) - outcomes
        error = (mistakes.flatten(1) @ self.payoffs).square().mean()
        weights = self.in_all.new_tensor(WEIGHTS[:MOON])[:, None]
        to_come = (outcomes[:, :MOON] - positions.taken) * self.in_all.reciprocal().nan_to_num(0, 0)
        shot = torch.cat([outcomes[:, MOON], 1 - outcomes[:, MOON].sum(1, keepdim=True)], 1)
        likelihood = (weights * to_come * shares).sum() + WEIGHTS[MOON] * (shot * moons).sum()
        return REWARD_WEIGHT * error - likelihood / len(outcomes), error

    def _expected(self, positions: Positions, shares: Tensor, moons: Tensor) -> Tensor:
        still_out = self.in_all - positions.taken.sum(2, keepdim=True)
        points = positions.taken + shares.exp() * still_out
        return torch.cat([points, moons[:, None, :-1].exp()], 1)
