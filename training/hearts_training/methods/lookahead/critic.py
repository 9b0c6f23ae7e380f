"""A critic that foresees who takes which points and who shoots. Values alone teach it far less."""

from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hearts_agents.neural import ONE, OpenHands, Trunk, output_layer
from hearts_training.methods.lookahead.outcomes import MOON, PARTS, REST, Floats, Payoffs

DEPTH = 2
IMPOSSIBLE, MOON_IS_RARE = -30.0, -3.0
# What the light, heavy and bonus cards weigh in the loss while all their points are still out.
CARD_WEIGHTS, MOON_WEIGHT, REWARD_WEIGHT, REST_WEIGHT = (4.0, 1.0, 1.0), 4.0, 2.0, 0.2
ROWS_AT_ONCE = 1024


class Positions(NamedTuple):
    """`OpenHands` as tensors."""

    suits: Tensor
    table: Tensor
    taken: Tensor
    may_shoot: Tensor

    @staticmethod
    def of(hands: OpenHands, device: torch.device) -> "Positions":
        return Positions(*(torch.from_numpy(each).to(device) for each in hands))

    @staticmethod
    def join(batches: Iterable["Positions"]) -> "Positions":
        return Positions(*map(torch.cat, zip(*batches, strict=True)))

    def take(self, rows: Tensor) -> "Positions":
        return Positions(*(each.index_select(0, rows) for each in self))


class OutcomeCritic(nn.Module):
    """It has a network for each number of seats. Seats count from the one to act."""

    def __init__(self, seats: Iterable[int], width: int) -> None:
        super().__init__()
        self.networks = nn.ModuleDict({str(each): _Network(each, width) for each in seats})

    def forward(self, positions: Positions, payoffs: Payoffs) -> tuple[Tensor, Tensor, Tensor]:
        """The expected outcomes, and two logarithms.

        Those are of each seat's share of the points still out, and of its moon or of none.
        """
        taken, logits = positions.taken, self.networks[str(payoffs.rules.players)](positions)
        # Rows go last, since a softmax over a short last axis is slow.
        logits = logits.float().T.unflatten(0, (PARTS, -1))
        shares = logits[:MOON].log_softmax(1).permute(2, 0, 1)
        moons = torch.where(positions.may_shoot.T, logits[MOON] + MOON_IS_RARE, IMPOSSIBLE)
        moons = nn.functional.pad(moons, (0, 0, 0, 1)).log_softmax(0).T
        still_out = taken.new_tensor(payoffs.in_all) - taken.sum(2, keepdim=True)
        rest = logits[REST].T * (payoffs.unit * payoffs.has_rest)
        parts = [taken + shares.exp() * still_out, moons[:, None, :-1].exp(), rest[:, None]]
        return torch.cat(parts, 1), shares, moons

    @torch.no_grad()
    def foresee(self, positions: Positions, payoffs: Payoffs) -> Floats:
        """(n, 5, players): the expected outcomes."""
        pieces = zip(*(each.split(ROWS_AT_ONCE) for each in positions), strict=True)
        expected = [self(Positions(*piece), payoffs)[0] for piece in pieces]
        return torch.cat(expected).cpu().numpy()

    def losses(
        self, positions: Positions, payoffs: Payoffs, outcomes: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each (n,): the whole loss, and the squared error of the rewards within it."""
        expected, shares, moons = self(positions, payoffs)
        mistakes, in_all = expected - outcomes, outcomes.new_tensor(payoffs.in_all)
        errors = (mistakes.flatten(1) @ outcomes.new_tensor(payoffs.to_rewards)).square().mean(1)
        weights = (outcomes.new_tensor(CARD_WEIGHTS)[:, None] / in_all).nan_to_num(0, 0)
        cards = (weights * (outcomes[:, :MOON] - positions.taken) * shares).sum((1, 2))
        shot = torch.cat([outcomes[:, MOON], 1 - outcomes[:, MOON].sum(1, keepdim=True)], 1)
        likelihood = cards + MOON_WEIGHT * (shot * moons).sum(1)
        rest = (mistakes[:, REST] / payoffs.unit).square().mean(1)
        return REWARD_WEIGHT * errors + REST_WEIGHT * rest - likelihood, errors


class _Network(nn.Module):
    """One layer reads each suit, and a trunk reads them together."""

    def __init__(self, players: int, width: int) -> None:
        super().__init__()
        (for_a_suit, for_the_table), suit_width = OpenHands.sizes(players), max(width // 3, 1)
        self.suit = nn.Linear(for_a_suit, suit_width)
        self.trunk = Trunk(4 * suit_width + for_the_table, width, DEPTH)
        self.outcome = output_layer(width, PARTS * players)

    def forward(self, positions: Positions) -> Tensor:
        suits = self.suit(positions.suits / ONE).relu_().flatten(1)
        logits: Tensor = self.outcome(self.trunk(torch.cat([suits, positions.table / ONE], 1)))
        return logits
