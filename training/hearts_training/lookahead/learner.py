"""The update: the policy's logits are fitted to the options' values, and the critic to outcomes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from hearts_agents.neural import Choices, Network
from hearts_training.descent import Loss, descend
from hearts_training.lookahead.collection import Lessons, Played
from hearts_training.lookahead.critic import OutcomeCritic
from hearts_training.lookahead.decisions import ATTENTION, LOGIT
from hearts_training.lookahead.outcomes import Payoffs
from hearts_training.machine import Machine
from hearts_training.optimizer import Optimizer
from hearts_training.settings import Settings


class LookaheadLearner(nn.Module):
    """A policy, its critic and their optimizers. Dropout and batch norm train only in `update`."""

    def __init__(
        self, policy: Network, critic: OutcomeCritic, settings: Settings, machine: Machine
    ) -> None:
        super().__init__()
        self.policy, self.critic, self.settings, self.machine = policy, critic, settings, machine
        self.to(machine.device).eval()
        self.optimizers = [
            Optimizer(getattr(self, side).named_parameters(side)) for side in ("policy", "critic")
        ]

    @torch.enable_grad()
    def update(
        self, played: list[Played], progress: float, rng: np.random.Generator, stale: bool = False
    ) -> dict[str, float]:
        """Values hold whoever chose the moves, so `stale` games need no weighting."""
        settings, machine, device = self.settings, self.machine, self.machine.device
        by_rules = [(_on(device, each.lessons), each.payoffs) for each in played if each.lessons]
        # Every process must take as many steps as the others, since each step averages them all.
        fewest = machine.least(sum(len(lessons.choices) for lessons, _ in by_rules))
        if fewest < 2:
            return {}
        steps = max(round(fewest / settings.minibatch), 1)

        def minibatches(decisions: int) -> list[Tensor]:
            orders = (torch.from_numpy(rng.permutation(decisions)) for _ in range(settings.epochs))
            return [rows for order in orders for rows in order.to(device).tensor_split(steps)]

        sizes = [len(lessons.choices) for lessons, _ in by_rules]
        losses = (
            self._policy_losses([lessons for lessons, _ in by_rules], minibatches(sum(sizes))),
            self._critic_losses(by_rules, [*map(minibatches, sizes)]),
        )
        rates = settings.learning_rate * (1 - progress), settings.weight_decay
        self.train()
        jobs = [
            partial(descend, own, [[*optimizer.parameters.values()]], optimizer, machine, *rates)
            for own, optimizer in zip(losses, self.optimizers, strict=True)
        ]
        figures = {name: v for each in machine.together(jobs) for name, v in each.items()}
        machine.share_buffers(self.eval())
        # Nothing is clipped here, but every run's metrics have the same names.
        return figures | {"clip_fraction": 0.0, "learning_rate": rates[0]}

    def _policy_losses(self, by_rules: list[Lessons], minibatches: list[Tensor]) -> Iterator[Loss]:
        """Only the gaps between a decision's options matter, so the mean error is taken out.

        Where two options are both played, the corrections cancel the critic's bias between them.
        """
        everything = Choices.join([each.choices for each in by_rules])
        targets = torch.cat([torch.stack([e.logits, e.values, e.corrections], 1) for e in by_rules])
        for rows in minibatches:
            choices = everything.take(rows)
            old_logits, values, corrections = targets[everything.options_of(rows)].unbind(1)
            with self.machine.autocast():
                logits = self.policy(choices).float()
            padded, errors = (
                choices.padded(logits.detach()),
                choices.padded(logits * LOGIT - values),
            )
            weights = (padded * (LOGIT / ATTENTION)).softmax(1)
            errors = errors - (weights * errors).sum(1, keepdim=True)
            misfit = (weights * errors.square()).sum(1).mean()
            gain = (logits * LOGIT * corrections).sum() / len(rows)

            now, before = padded.log_softmax(1), choices.padded(old_logits).log_softmax(1)
            entropy, kl = -(now.exp() * now).sum(1), (before.exp() * (before - now)).sum(1)
            figures = {"policy_loss": misfit, "entropy": entropy.mean(), "kl": kl.mean()}
            yield misfit - 2 * gain, figures

    def _critic_losses(
        self, by_rules: list[tuple[Lessons, Payoffs]], minibatches: list[list[Tensor]]
    ) -> Iterator[Loss]:
        """Each step takes a share of every rule set's positions."""
        rewards = [
            p.of_lone_deals(lessons.outcomes.cpu().numpy()).ravel() for lessons, p in by_rules
        ]
        variance = float(np.concatenate(rewards).var()) + 1e-8
        for step in zip(*minibatches, strict=True):
            found = [
                self.critic.losses(lessons.positions.take(rows), payoffs, lessons.outcomes[rows])
                for (lessons, payoffs), rows in zip(by_rules, step, strict=True)
            ]
            loss, error = (
                torch.cat(each).sum() / max(sum(map(len, step)), 1)
                for each in zip(*found, strict=True)
            )
            yield loss, {"value_loss": error, "explained_variance": 1 - error / variance}


def _on(device: torch.device, lessons: Lessons) -> Lessons:
    return Lessons._make(each.to(device) for each in lessons)
