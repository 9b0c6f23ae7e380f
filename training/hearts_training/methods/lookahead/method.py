"""Looking ahead: logits are fitted to the options' values, and the critic to deals' outcomes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices
from hearts_env import HeartsError
from hearts_env.game import MAX_PLAYERS
from hearts_training.games.games import Games
from hearts_training.methods.actor_critic import entropy_at, learning_rates
from hearts_training.methods.lookahead.collection import Lessons, play
from hearts_training.methods.lookahead.critic import OutcomeCritic
from hearts_training.methods.lookahead.decisions import ATTENTION, LOGIT, Explorer
from hearts_training.methods.lookahead.settings import LookaheadSettings
from hearts_training.methods.method import Method, Setup
from hearts_training.methods.minibatches import mean_figures, shuffled
from hearts_training.methods.optimizer import Optimizer

# With this share of the entropy setting as its temperature, a policy explores about as PPO's does.
TEMPERATURE, COLDEST = 0.5, 1e-4

Loss = tuple[Tensor, dict[str, Tensor]]  # and the figures to log


class Lookahead(Method):
    """The engine makes several moves in each position, and a critic of all hands values them."""

    Settings = LookaheadSettings
    plays_with = ("policy", "critic")
    inherits = ("critic",)
    takes_parts = ()

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        settings = self.settings
        if (settings.episode, settings.reward) != ("deal", "relative"):
            raise HeartsError(
                "lookahead plays lone deals for the relative reward. Use mid_match, or method ppo."
            )
        seats = range(2, MAX_PLAYERS + 1) if settings.mix else [self.rules.players]
        self.critic = OutcomeCritic(seats, settings.critic_width)
        self.optimizer = Optimizer(self.machine, policy=self.policy, critic=self.critic)

    def play(self, games: Games, rng: np.random.Generator) -> Lessons | None:
        settings, device = self.settings, self.machine.device
        temperature = max(TEMPERATURE * entropy_at(settings, self.progress), COLDEST)
        explorer = Explorer(
            self.sampler(), self.critic, settings.valued_options, temperature, device
        )
        return play(games, explorer, settings.gae_lambda, rng)

    def update(self, played: list[Lessons], rng: np.random.Generator) -> dict[str, float]:
        """Values hold whoever chose the moves, so stale games need no weighting."""
        settings, machine = self.settings, self.machine
        sizes = [len(lessons.choices) for lessons in played]
        # Every process must take as many steps as the others, since each step averages them all.
        fewest = machine.least(sum(sizes))
        if fewest < 2:
            return {}
        steps = max(round(fewest / settings.minibatch), 1)
        of_all, *by_rules = (
            shuffled(size, steps, settings.epochs, machine.device, rng)
            for size in (sum(sizes), *sizes)
        )
        policy_rate, critic_rate = learning_rates(settings, self.progress, self.deals)
        sides = (
            self._steps(self._policy_losses(played, of_all), {"policy": policy_rate}),
            self._steps(self._critic_losses(played, by_rules), {"critic": critic_rate}),
        )
        with self.training_mode():
            policy, critic = machine.together([partial(mean_figures, side) for side in sides])
        return policy | critic | {"learning_rate": policy_rate}

    def _steps(
        self, losses: Iterator[Loss], rates: dict[str, float]
    ) -> Iterator[dict[str, Tensor]]:
        for loss, figures in losses:
            self.optimizer.step(loss, rates, self.settings.weight_decay)
            yield figures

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
        self, by_rules: list[Lessons], minibatches: list[list[Tensor]]
    ) -> Iterator[Loss]:
        """Each step takes a share of every rule set's positions."""
        rewards = [
            each.payoffs.of_lone_deals(each.outcomes.cpu().numpy()).ravel() for each in by_rules
        ]
        variance = float(np.concatenate(rewards).var()) + 1e-8
        for step in zip(*minibatches, strict=True):
            found = [
                self.critic.losses(each.positions.take(rows), each.payoffs, each.outcomes[rows])
                for each, rows in zip(by_rules, step, strict=True)
            ]
            loss, error = (
                torch.cat(each).sum() / max(sum(map(len, step)), 1)
                for each in zip(*found, strict=True)
            )
            yield loss, {"value_loss": error, "explained_variance": 1 - error / variance}
