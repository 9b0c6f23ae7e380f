"""`Choices`: a batch of decisions as tensors, each with its own number of options."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

UNAVAILABLE = -1e9


@dataclass(frozen=True)
class Choices:
    """`n` decisions with `m` options in all. The options of a decision lie together, in order."""

    table: Tensor  # (n, table features)
    sizes: Tensor  # (n,) how many options each decision has
    action: Tensor  # (m,)
    option: Tensor  # (m, option features)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def row(self) -> Tensor:
        """(m,): the decision that each option belongs to."""
        return torch.repeat_interleave(self.sizes, output_size=len(self.action))

    @cached_property
    def starts(self) -> Tensor:
        """(n,): each decision's first option."""
        return self.sizes.cumsum(0) - self.sizes

    def options_of(self, rows: Tensor) -> Tensor:
        """The places of these decisions' options."""
        sizes = self.sizes[rows]
        moved_by = (self.starts[rows] - (sizes.cumsum(0) - sizes)).repeat_interleave(sizes)
        return moved_by + torch.arange(len(moved_by), device=moved_by.device)

    def take(self, rows: Tensor) -> "Choices":
        sizes, options = self.sizes[rows], self.options_of(rows)
        table, option = self.table.index_select(0, rows), self.option.index_select(0, options)
        return Choices(table, sizes, self.action[options], option)

    def to(self, device: torch.device) -> "Choices":
        return Choices(*(part.to(device) for part in self.parts()))

    @staticmethod
    def join(batches: Sequence["Choices"]) -> "Choices":
        if len(batches) == 1:
            return batches[0]
        return Choices(*map(torch.cat, zip(*(each.parts() for each in batches), strict=True)))

    def padded(self, scores: Tensor) -> Tensor:
        """(m,) scores as (n, most options). No softmax gives the padding any weight."""
        width = int(self.sizes.max())
        shift = torch.arange(len(self), device=scores.device) * width - self.starts
        places = torch.arange(len(scores), device=scores.device) + shift[self.row]
        padding = scores.new_full((len(self) * width,), UNAVAILABLE)
        return padding.scatter(0, places, scores).view(len(self), width)

    def parts(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The four tensors, in the order of the fields."""
        return self.table, self.sizes, self.action, self.option
