"""The decisions of an update, and the minibatch that the terms of PPO's loss read."""

from functools import cached_property
from typing import Any, NamedTuple

from torch import Tensor

from hearts_agents.neural import Choices


class Batch(NamedTuple):
    choices: Choices
    observed: Tensor  # what the critic reads and the policy does not
    chosen: Tensor
    old_log_probability: Tensor
    advantages: Tensor
    returns: Tensor
    weights: Tensor  # how many decisions each one stands for, under `focus`


class Minibatch:
    """`n` decisions. Each attribute is worked out when it is first read.

    Attributes:
        learner: the method, which has the `policy`, the `critic` and the `settings`.
        progress: from 0 to 1 through the budget.
        chosen: (n,) the place of the action that was taken among its decision's options.
        old_log_probability: (n,) of that action, as the update began.
        advantages: (n,) normalised over the update, and weighted if an earlier policy played.
        returns: (n,) what the critic should give.
    """

    def __init__(self, learner: Any, batch: Batch, rows: Tensor) -> None:
        self.learner, self.progress = learner, learner.progress
        self._batch, self._rows = batch, rows

    def __getattr__(self, name: str) -> Tensor:
        if name not in Batch._fields:
            raise AttributeError(f"A minibatch has no {name}.")
        return vars(self).setdefault(name, getattr(self._batch, name).index_select(0, self._rows))

    def mean(self, values: Tensor) -> Tensor:
        """Of a value for each decision."""
        return (self.weights * values).mean()

    @cached_property
    def choices(self) -> Choices:
        """What the policy is given."""
        return self._batch.choices.take(self._rows)

    @cached_property
    def table(self) -> Tensor:
        """(n, features): the critic's summary of what the seat knows."""
        return self.learner.critic_inputs.table(self._batch.choices, self._rows, self.observed)

    @cached_property
    def hands(self) -> Tensor:
        """(n, features): the hidden hands. Only critics and losses may read them."""
        return self.learner.critic_inputs.hands(self.observed)

    @cached_property
    def log_policy(self) -> Tensor:
        """(n, most options), padded with very low numbers."""
        with self.learner.machine.autocast():
            scores = self.learner.policy(self.choices)
        return self.choices.padded(scores.float()).log_softmax(1)

    @cached_property
    def log_probability(self) -> Tensor:
        """(n,): of the action that was taken, under the policy as it is now."""
        return self.log_policy.gather(1, self.chosen[:, None]).squeeze(1)

    @cached_property
    def values(self) -> Tensor:
        """(n,): the critic's."""
        with self.learner.machine.autocast():
            return self.learner.critic(self.table, self.hands).reshape(len(self._rows)).float()
