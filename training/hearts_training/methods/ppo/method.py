"""PPO: its games, its advantages, its loss and its update, from top to bottom."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hearts_agents.neural import Choices
from hearts_env import HeartsError
from hearts_training.games.games import Games, Rollout
from hearts_training.methods.actor_critic import entropy_at, learning_rates
from hearts_training.methods.method import Method, Setup
from hearts_training.methods.minibatches import mean_figures, shuffled
from hearts_training.methods.optimizer import Optimizer, TorchOptimizer
from hearts_training.methods.ppo.critic import Critic, CriticInputs
from hearts_training.methods.ppo.focus import focused
from hearts_training.methods.ppo.minibatch import Batch, Minibatch
from hearts_training.methods.ppo.settings import PPOSettings

ROWS_AT_ONCE = 1024
# The most that a decision of stale games counts for, in place of 1.
MOST_IMPORTANCE = 3.0
# The value_weight at which the critic takes steps of the learning rate.
USUAL_VALUE_WEIGHT = 0.5


def policy_loss(batch: Minibatch) -> Tensor:
    """The clipped surrogate objective, negated."""
    ratio = (batch.log_probability - batch.old_log_probability).exp()
    clip = batch.learner.settings.clip
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return -batch.mean(torch.min(ratio * batch.advantages, clipped * batch.advantages))


def entropy(batch: Minibatch) -> Tensor:
    return -batch.mean((batch.log_policy.exp() * batch.log_policy).sum(1))


def value_loss(batch: Minibatch) -> Tensor:
    return batch.mean((batch.values - batch.returns).square())


@torch.no_grad()
def drift(batch: Minibatch) -> dict[str, Tensor]:
    """How far the policy has moved since the update began."""
    log_ratio = batch.log_probability - batch.old_log_probability
    change = log_ratio.expm1()
    clipped = change.abs() > batch.learner.settings.clip
    return {"kl": batch.mean(change - log_ratio), "clip_fraction": batch.mean(clipped)}


POLICY_TERMS = {"policy_loss": policy_loss, "entropy": entropy}
CRITIC_TERMS = {"value_loss": value_loss}


class PPO(Method):
    """Proximal policy optimization, with generalised advantages from a critic of all hands."""

    Settings = PPOSettings
    plays_with = ("policy",)
    inherits = ("critic",)
    takes_parts = ("losses", "critic", "optimizer", "reward")

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        settings, parts = self.settings, self.parts
        build = parts.critic or partial(Critic, width=settings.critic_width)
        self.critic = build(*self.critic_inputs.sizes(self.rules))
        self.terms = nn.ModuleDict(
            {name: term for name, term in parts.losses.items() if isinstance(term, nn.Module)}
        )
        optimizer: Any = Optimizer
        if parts.optimizer:
            optimizer = partial(TorchOptimizer, parts.optimizer, settings.learning_rate)
        networks = {"policy": self.policy, "critic": self.critic, "terms": self.terms}
        on_device = {name: each.to(self.machine.device) for name, each in networks.items()}
        self.optimizer = optimizer(self.machine, **on_device)

    @property
    def critic_inputs(self) -> CriticInputs:
        return CriticInputs(self.policy, self.settings.critic_inputs)

    def play(self, games: Games, rng: np.random.Generator) -> Rollout | None:
        return games.rollout(self.sampler(), rng, observe=self.critic_inputs.observe)

    def update(self, played: list[Rollout], rng: np.random.Generator) -> dict[str, float]:
        settings, machine = self.settings, self.machine
        # Every process must take as many steps as the others, since each step averages them all.
        fewest = machine.least(sum(len(each.chosen) for each in played))
        if fewest < 2:
            return {}
        batch, explained_variance = self.with_advantages(played)
        rows = np.arange(len(batch.chosen))
        steps = max(round(fewest / settings.minibatch), 1)
        # A researcher's own terms may not weight their rows, so they are given every decision.
        if settings.focus < 1 and not self.parts.losses:
            batch, rows = focused(batch, settings.focus, rng)
            steps = max(round(fewest * settings.focus / settings.minibatch), 1)
        minibatches = shuffled(rows, steps, settings.epochs, machine.device, rng)

        # Adam and Muon take steps of the same size under any weight, so a weight in the loss would
        # change nothing. The critic's step is scaled instead, as plain gradient descent's would be.
        policy_rate, rate = learning_rates(settings, self.progress, self.deals)
        policy = {"policy": policy_rate}
        critic = {"critic": rate * settings.value_weight / USUAL_VALUE_WEIGHT}
        # The policy and the critic share nothing, so each can learn on a core of its own.
        jobs: list[Any] = [(POLICY_TERMS, policy), (CRITIC_TERMS, critic)]
        if self.parts.losses or self.parts.critic or self.parts.optimizer:
            terms = POLICY_TERMS | CRITIC_TERMS | dict(self.parts.losses)
            jobs = [(terms, policy | critic | {"terms": rate})]
        with self.training_mode():
            figures = machine.together(
                [partial(mean_figures, self._steps(batch, minibatches, *job)) for job in jobs]
            )
        figures.append({"explained_variance": explained_variance, "learning_rate": policy_rate})
        return {name: value for each in figures for name, value in each.items()}

    def with_advantages(self, played: list[Rollout]) -> tuple[Batch, float]:
        """All the decisions as one batch, and how much of the returns the critic explains."""
        settings, device = self.settings, self.machine.device
        games = [each.trajectories for each in played]
        choices = Choices.join([each.choices for each in played])
        observed = torch.from_numpy(np.concatenate([each.observations for each in games]))
        chosen = torch.cat([each.chosen for each in played])
        as_played = torch.cat([each.log_probability for each in played])
        ones = torch.ones(len(choices), device=device)
        batch = Batch(choices, observed.to(device), chosen, as_played, ones, ones, ones)

        wanted = ("values", "log_probability") if self.stale else ("values",)
        values, *now = self.machine.together([partial(self._of_all, batch, w) for w in wanted])
        estimates = [
            each.advantages(own.numpy(), settings.gamma, settings.gae_lambda)
            for each, own in zip(games, values.cpu().split([*map(len, games)]), strict=True)
        ]
        advantages = torch.from_numpy(np.concatenate(estimates)).to(device)
        returns = values + advantages
        explained_variance = float(1 - advantages.var() / (returns.var() + 1e-8))
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        if self.stale:
            # Clipping around the policy that played would pull each update back to the one before
            # the last. So it is done around the present one, as in Hilton et al. (2021).
            advantages *= (now[0] - as_played).exp().clamp(max=MOST_IMPORTANCE)
            batch = batch._replace(old_log_probability=now[0])
        return batch._replace(advantages=advantages, returns=returns), explained_variance

    def loss(self, batch: Minibatch, terms: dict[str, Any]) -> tuple[Tensor, dict[str, Tensor]]:
        """The weighted sum of some terms, and each one's value."""
        weights = {
            "entropy": -entropy_at(self.settings, self.progress),
            "value_loss": USUAL_VALUE_WEIGHT,
        }
        figures = {name: term(batch) for name, term in terms.items()}
        for name, value in figures.items():
            if not isinstance(value, Tensor) or value.ndim:
                raise HeartsError(f"The loss term {name} must give one number, as .mean() does.")
        loss: Any = sum(weights.get(name, 1) * value for name, value in figures.items())
        return loss, figures | (drift(batch) if "policy_loss" in terms else {})

    def _steps(
        self,
        batch: Batch,
        minibatches: list[Tensor],
        terms: dict[str, Any],
        rates: dict[str, float],
    ) -> Iterator[dict[str, Tensor]]:
        for rows in minibatches:
            loss, figures = self.loss(Minibatch(self, batch, rows), terms)
            self.optimizer.step(loss, rates, self.settings.weight_decay)
            yield figures

    @torch.no_grad()
    def _of_all(self, batch: Batch, attribute: str) -> Tensor:
        """An attribute of a minibatch, for every decision."""
        pieces = torch.arange(len(batch.chosen), device=self.machine.device).split(ROWS_AT_ONCE)
        return torch.cat([getattr(Minibatch(self, batch, rows), attribute) for rows in pieces])
