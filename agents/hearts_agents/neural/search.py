"""Search guided by a policy."""

import numpy as np

from hearts_agents.neural.agent import NeuralAgent
from hearts_agents.options import Floats
from hearts_agents.search import SearchAgent
from hearts_env import View

# Points for each unit of log probability. It keeps the rollouts' noise from overruling the policy.
TRUST = 0.25
LEAST_PROBABILITY = 0.002


class PolicySearchAgent(SearchAgent):
    """Tries the policy's likeliest actions, and plays them out with the greedy policy."""

    def __init__(self, policy: NeuralAgent, worlds: int, actions: int) -> None:
        super().__init__(policy, worlds, actions)
        self.policy = policy
        # Search draws random numbers anyway, so float32's last bits do no harm, and it is faster.
        policy.network.float()

    def prior(self, view: View) -> Floats:
        probabilities = self.policy.probabilities(view)
        likely = probabilities > LEAST_PROBABILITY
        return np.where(likely, TRUST * np.log(probabilities.clip(LEAST_PROBABILITY)), -np.inf)
