"""The belief's network in torch, for fitting it. `search.belief` says what it is, and plays it."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from hearts_agents.features.writing import ONE
from hearts_agents.neural.checkpoints import write_tensors
from hearts_agents.neural.choices import UNAVAILABLE
from hearts_agents.neural.networks import Trunk, output_layer
from hearts_agents.search.belief import FORMAT, VERSION, read_evidence
from hearts_env import Rules, Tables, View
from hearts_env.cards import N_RANKS, SUITS

__all__ = ["Belief"]

WIDTH = 128


class Belief(nn.Module):
    """One small network judges every seat's holding in every suit, given a summary of the table."""

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rules = rules
        table, known, shown, _ = read_evidence(Tables(rules, seed=0, backend="numpy").view())
        self.table = Trunk(table.shape[-1], WIDTH, depth=1)
        self.by_seat = nn.Linear(WIDTH, (rules.players - 1) * WIDTH)
        self.by_suit = nn.Linear(WIDTH, len(SUITS) * WIDTH)
        self.known = nn.Linear(known.shape[-1], WIDTH, bias=False)
        self.shown = nn.Linear(shown.shape[-1], WIDTH, bias=False)
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.ranks = output_layer(WIDTH, N_RANKS)

    @staticmethod
    def read(view: View) -> tuple[Tensor, ...]:
        """The arguments of `forward`. The last marks the cards that each other seat may hold."""
        return tuple(map(torch.from_numpy, read_evidence(view)))

    def forward(self, *evidence: Tensor) -> Tensor:
        """(n, other seats, cards): the log probability that each seat holds each card."""
        table, known, shown = (each.float() / ONE for each in evidence[:3])
        summary = self.table(table)
        by_seat = self.by_seat(summary).view(len(table), -1, 1, WIDTH)
        by_suit = self.by_suit(summary).view(len(table), -1, WIDTH) + self.known(known)
        hidden = (self.shown(shown) + by_seat + by_suit[:, None]).relu_()
        logits: Tensor = self.ranks(hidden + self.mix(hidden).relu_()).flatten(2)
        return logits.masked_fill(~evidence[3], UNAVAILABLE).log_softmax(1)

    def save(self, path: Path, budget: dict[str, Any]) -> None:
        described = {"format": FORMAT, "version": VERSION, "rules": self.rules.to_dict()}
        write_tensors(path, self.state_dict(), described | {"budget": budget})
