"""Search guided by a policy and a belief."""

import numpy as np

from hearts_agents.neural.agent import NeuralAgent
from hearts_agents.neural.belief import Belief
from hearts_agents.options import Floats
from hearts_agents.search import SearchAgent
from hearts_env import View

# Points for each unit of log probability. It keeps the rollouts' noise from overruling the policy.
TRUST = 0.15


class PolicySearchAgent(SearchAgent):
    """Tries the policy's likeliest plays, and plays them out with the greedy policy.

    Passes are left to the policy: its candidates differ by far less than their rollouts do.
    """

    def __init__(self, policy: NeuralAgent, belief: Belief, worlds: int, actions: int) -> None:
        super().__init__(policy, worlds, actions)
        self.policy, self.belief = policy, belief
        self.fingerprint = f"{policy.fingerprint} {belief.fingerprint}"
        # Search draws random numbers anyway, so float32's last bits do no harm, and it is faster.
        policy.network.float()

    def prior(self, view: View) -> Floats:
        probabilities = self.policy.probabilities(view)
        likeliest = probabilities == probabilities.max(1, keepdims=True)
        tried = np.where(view.in_phase("play")[:, None], probabilities > 0, likeliest)
        return np.where(tried, TRUST * np.log(np.where(tried, probabilities, 1)), -np.inf)

    def weights(self, view: View) -> Floats | None:
        return self.belief.weights(view) if view.rules.deck == self.belief.rules.deck else None
