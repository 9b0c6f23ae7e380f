"""The PPO update, from top to bottom."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hearts_agents.neural import Choices, Network
from hearts_env import HeartsError
from hearts_training import losses
from hearts_training.collection import Experience
from hearts_training.descent import descend
from hearts_training.losses import Batch, Minibatch
from hearts_training.machine import Machine
from hearts_training.optimizer import Optimizer, TorchOptimizer
from hearts_training.parts import Parts
from hearts_training.settings import Settings
from hearts_training.thinning import thinned

ROWS_AT_ONCE = 1024
MOST_IMPORTANCE = 3.0


class Side(NamedTuple):
    """Networks that learn together, each clipped by itself, from some of the loss's terms."""

    networks: list[list[nn.Parameter]]
    terms: dict[str, Callable[[Minibatch], Tensor]]
    optimizer: Optimizer | TorchOptimizer


class Learner(nn.Module):
    """A policy, its critic and their optimizers. Dropout and batch norm train only in `update`."""

    def __init__(
        self, policy: Network, critic: nn.Module, settings: Settings, machine: Machine, parts: Parts
    ) -> None:
        super().__init__()
        self.policy, self.critic, self.settings, self.machine = policy, critic, settings, machine
        self.terms = nn.ModuleDict(
            {name: term for name, term in parts.losses.items() if isinstance(term, nn.Module)}
        )
        self.to(machine.device).eval()
        self.sides = self._sides(parts)
        self.optimizers = [side.optimizer for side in self.sides]
        # A researcher's own terms do not read the weights that make up for thinning.
        self.focus = 1.0 if parts.losses else settings.focus

    @torch.enable_grad()
    def update(
        self,
        played: list[Experience],
        progress: float,
        rng: np.random.Generator,
        stale: bool = False,
    ) -> dict[str, float]:
        """Learn from what was `played`, at `progress` from 0 to 1 through the budget.

        `stale` games were played by an earlier policy than the present one.
        """
        settings, decisions = self.settings, sum(len(each.trajectories) for each in played)
        # Every process must take as many steps as the others, since each step averages them all.
        fewest = self.machine.least(decisions)
        if fewest < 2:
            return {}
        batch, explained_variance = self._prepare(played, stale)
        kept = np.arange(decisions)
        if self.focus < 1:
            batch, kept = thinned(batch, self.focus, rng)
        steps = max(round(fewest * self.focus / settings.minibatch), 1)
        orders = (torch.from_numpy(rng.permutation(kept)) for _ in range(settings.epochs))
        rows = [each for o in orders for each in o.to(self.machine.device).tensor_split(steps)]

        self.train()
        jobs = [partial(self._fit, side, batch, rows, progress) for side in self.sides]
        figures = {name: v for each in self.machine.together(jobs) for name, v in each.items()}
        self.machine.share_buffers(self.eval())
        learning_rate = settings.learning_rate * (1 - progress)
        return figures | {"explained_variance": explained_variance, "learning_rate": learning_rate}

    def loss(self, side: Side, batch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        settings = self.settings
        weights = {
            "entropy": -settings.entropy_at(batch.progress),
            "value_loss": settings.value_weight,
        }
        figures = {name: term(batch) for name, term in side.terms.items()}
        for name, value in figures.items():
            if not isinstance(value, Tensor) or value.ndim:
                raise HeartsError(f"The loss term {name} must give one number, as .mean() does.")
        loss: Any = sum(weights.get(name, 1) * value for name, value in figures.items())
        return loss, figures | (losses.drift(batch) if "entropy" in figures else {})

    def _fit(
        self, side: Side, batch: Batch, rows: list[Tensor], progress: float
    ) -> dict[str, float]:
        found = (self.loss(side, Minibatch(self, batch, some, progress)) for some in rows)
        rates = self.settings.learning_rate * (1 - progress), self.settings.weight_decay
        return descend(found, side.networks, side.optimizer, self.machine, *rates)

    def _prepare(self, played: list[Experience], stale: bool) -> tuple[Batch, float]:
        settings, device = self.settings, self.machine.device
        games = [each.trajectories for each in played if each.choices]
        choices = Choices.join([each.choices for each in played if each.choices])
        kept = ((g.observations, g.extras["chosen"], g.extras["log_probability"]) for g in games)
        hands, chosen, log_probability = (
            torch.from_numpy(np.concatenate(each)).to(device) for each in zip(*kept, strict=True)
        )
        ones = torch.ones(len(choices), device=device)
        batch = Batch(choices, hands, chosen, log_probability, ones, ones, ones)
        wanted = ("values", "log_probability") if stale else ("values",)
        values, *present = self.machine.together([partial(self._now, batch, w) for w in wanted])

        by_rules = zip(games, values.cpu().split([*map(len, games)]), strict=True)
        estimates = [
            g.advantages(v.numpy(), settings.gamma, settings.gae_lambda) for g, v in by_rules
        ]
        advantages = torch.from_numpy(np.concatenate(estimates)).to(device)
        returns = values + advantages
        normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        explained_variance = float(1 - advantages.var() / (returns.var() + 1e-8))
        if stale:
            # Clipping around the policy that played would pull each update back to the one before
            # the last. So it is done around the present one, as in Hilton et al. (2021).
            normalised *= (present[0] - log_probability).exp().clamp(max=MOST_IMPORTANCE)
            batch = batch._replace(old_log_probability=present[0])
        return batch._replace(advantages=normalised, returns=returns), explained_variance

    @torch.no_grad()
    def _now(self, batch: Batch, attribute: str) -> Tensor:
        pieces = torch.arange(len(batch.chosen), device=self.machine.device).split(ROWS_AT_ONCE)
        return torch.cat([getattr(Minibatch(self, batch, rows, 0), attribute) for rows in pieces])

    def _sides(self, parts: Parts) -> list[Side]:
        """Our policy and critic share nothing, so each may learn on a core of its own."""
        terms: dict[str, Any] = {
            "policy": {"policy_loss": losses.policy_loss, "entropy": losses.entropy},
            "critic": {"value_loss": losses.value_loss},
        }
        named = {side: dict(getattr(self, side).named_parameters(side)) for side in terms}
        if not (parts.losses or parts.critic or parts.optimizer):
            return [
                Side([[*named[s].values()]], terms[s], Optimizer(named[s].items())) for s in terms
            ]
        everything = dict(self.named_parameters())
        networks = [
            [each for name, each in everything.items() if name.startswith(f"{owner}.")]
            for owner in (*terms, "terms")
        ]
        optimizer: Optimizer | TorchOptimizer = (
            TorchOptimizer(parts.optimizer, everything, self.settings.learning_rate)
            if parts.optimizer
            else Optimizer(everything.items())
        )
        all_terms = terms["policy"] | terms["critic"] | dict(parts.losses)
        return [Side([each for each in networks if each], all_terms, optimizer)]
