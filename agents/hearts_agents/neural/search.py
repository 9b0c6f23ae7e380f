"""Search guided by a policy and a belief."""

import numpy as np

from hearts_agents.neural.agent import NeuralAgent
from hearts_agents.neural.belief import Belief
from hearts_agents.options import Floats, Ints
from hearts_agents.search import SearchAgent
from hearts_env import View

# Points for each unit of log probability. Search gains most where the policy is sure and wrong, so
# its plays get little trust. Passes differ less and their rollouts vary more, so they get much.
TRUST_IN_PLAYS = 2
TRUST_IN_PASSES = 30
# A pass is tried only if it is at least this likely, as a share of the likeliest.
LIKELY_PASS = 0.1


class PolicySearchAgent(SearchAgent):
    """Tries the policy's likeliest actions, and plays them out with the policy.

    The other seats sample their moves. If they were greedy, the search would count on their quirks.
    """

    def __init__(self, policy: NeuralAgent, belief: Belief, worlds: int, actions: int) -> None:
        super().__init__(policy, worlds, actions)
        self.policy, self.belief = policy, belief
        self.fingerprint = f"{policy.fingerprint} {belief.fingerprint}"
        # Search draws random numbers anyway, so float32's last bits do no harm, and it is faster.
        policy.network.float()

    def prior(self, view: View) -> Floats:
        probabilities = self.policy.probabilities(view)
        playing = view.in_phase("play")[:, None]
        tried = probabilities > np.where(playing, 0, LIKELY_PASS * probabilities.max(1)[:, None])
        trust = np.where(playing, TRUST_IN_PLAYS, TRUST_IN_PASSES)
        return np.where(tried, trust * np.log(np.where(tried, probabilities, 1)), -np.inf)

    def play_on(self, view: View, whims: Floats, rng: np.random.Generator) -> Ints:
        return self.policy.decide(view, rng, whims).actions

    def weights(self, view: View) -> Floats | None:
        return self.belief.weights(view) if view.rules.deck == self.belief.rules.deck else None
