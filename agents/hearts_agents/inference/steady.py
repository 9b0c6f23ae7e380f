"""Networks that make the same choices on every back end and processor."""

import numpy as np

from hearts_agents.inference.policies import Policy
from hearts_agents.options import Ints
from hearts_env import Agent, Rules, View

__all__ = ["steady"]

# Numba adds in float32, in an order that suits the processor. That moves a logit by far less.
CLOSE = 2e-4


def steady(agent: Agent) -> Agent:
    """A network as it plays on NumPy, at nearly Numba's speed. Any other agent is left as it is."""
    player = agent.as_compiled_player()
    return SteadyPolicy(player) if isinstance(player, Policy) else agent


class SteadyPolicy(Agent):
    """Asks NumPy, which adds in float64, whenever the two best logits are close."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.cost, self.fingerprint = policy, policy.cost, policy.fingerprint

    def prepare(self, rules: Rules) -> None:
        self.policy.prepare(rules)

    def act(self, view: View, rng: np.random.Generator) -> Ints:
        logits = self.policy.ratings(view)
        close = (logits > logits.max(1, keepdims=True) - CLOSE).sum(1) > 1
        if close.any():
            logits[close] = self.policy.ratings(view[close].on_backend("numpy"))
        return logits.argmax(1)
