"""The update: the policy's logits are fitted to the options' values, and the critic to outcomes."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from hearts_agents.neural import Network
from hearts_training.lookahead.collection import ATTENTION, LOGIT, Lessons, Played
from hearts_training.lookahead.critic import OutcomeCritic
from hearts_training.machine import Machine
from hearts_training.optimizer import Optimizer
from hearts_training.ppo import Side, descend
from hearts_training.settings import Settings

Loss = Callable[[Lessons, Tensor], tuple[Tensor, dict[str, Tensor]]]


class LookaheadLearner(nn.Module):
    def __init__(
        self, policy: Network, critic: OutcomeCritic, settings: Settings, machine: Machine
    ) -> None:
        super().__init__()
        self.policy, self.critic, self.settings, self.machine = policy, critic, settings, machine
        self.to(machine.device).eval()
        named = (dict(getattr(self, side).named_parameters(side)) for side in ("policy", "critic"))
        self.sides = [Side([[*each.values()]], {}, Optimizer(each.items())) for each in named]

    @torch.enable_grad()
    def update(
        self, played: list[Played], progress: float, rng: np.random.Generator, stale: bool = False
    ) -> dict[str, float]:
        """Values hold whoever chose the moves, so `stale` games need no weighting."""
        settings, machine, lessons = self.settings, self.machine, played[0].lessons
        fewest = machine.least(len(lessons.choices) if lessons else 0)
        if not (fewest and lessons):
            return {}
        lessons = Lessons(*(each.to(machine.device) for each in lessons))  # type: ignore[arg-type]
        steps = max(round(fewest / settings.minibatch), 1)
        orders = (rng.permutation(len(lessons.choices)) for _ in range(settings.epochs))
        rows = [
            r for o in orders for r in torch.from_numpy(o).to(machine.device).tensor_split(steps)
        ]
        learning_rate = settings.learning_rate * (1 - progress)

        self.train()
        sides = zip(self.sides, (self._policy_loss, self._critic_loss), strict=True)
        jobs = [partial(self._fit, s, loss, lessons, rows, learning_rate) for s, loss in sides]
        figures = {name: v for each in machine.together(jobs) for name, v in each.items()}
        machine.share_buffers(self.eval())
        return figures | {"learning_rate": learning_rate}

    def _fit(
        self, side: Side, loss_of: Loss, lessons: Lessons, rows: list[Tensor], learning_rate: float
    ) -> dict[str, float]:
        logged = defaultdict(list)
        for some in rows:
            with self.machine.autocast():
                loss, figures = loss_of(lessons, some)
            descend(side, loss, self.machine, learning_rate, self.settings.weight_decay)
            for name, value in figures.items():
                logged[name].append(value.detach())
        return {name: float(torch.stack(values).mean()) for name, values in logged.items()}

    def _policy_loss(self, lessons: Lessons, rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Only the gaps between a decision's options matter, so the mean error is taken out.

        Where two options are both played, the corrections cancel the critic's bias between them.
        """
        choices, options = lessons.choices.take(rows), lessons.choices.options_of(rows)
        logits = self.policy(choices).float()
        with torch.no_grad():
            padded = choices.padded(logits)
            weights = (padded * (LOGIT / ATTENTION)).softmax(1)
            log_policy = padded.log_softmax(1)
        errors = choices.padded(logits * LOGIT - lessons.values[options])
        errors = errors - (weights * errors).sum(1, keepdim=True)
        misfit = (weights * errors.square()).sum(1).mean()
        gain = (logits * LOGIT * lessons.corrections[options]).sum() / len(rows)
        entropy = -(log_policy.exp() * log_policy).sum(1).mean()
        return misfit - 2 * gain, {"policy_loss": misfit, "entropy": entropy}

    def _critic_loss(self, lessons: Lessons, rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        loss, error = self.critic.loss(lessons.positions.take(rows), lessons.outcomes[rows])
        return loss, {"value_loss": error}
