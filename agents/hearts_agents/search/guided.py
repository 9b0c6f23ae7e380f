"""Search guided by a policy and a belief."""

from typing import Any

import numpy as np

from hearts_agents.options import Floats, Ints
from hearts_agents.search.belief import TrainedBelief
from hearts_agents.search.playing_out import Worlds
from hearts_agents.search.rollouts import SearchAgent
from hearts_env import Agent, AgentError, View, make_agent, sample_worlds
from hearts_env.cards import unpack

# A unit of log probability is worth a point in this many worlds. Search gains most where the policy
# is sure and wrong, so its plays get little trust. Passes differ less and their rollouts vary more,
# so they get more.
TRUST_IN_PLAYS = 10
TRUST_IN_PASSES = 30
# The belief places each card by itself, so it draws some hands that nobody would have played as
# the seats did. A world is weighted by how likely the policy finds their moves: mildly, since
# they may be strangers, and less the belief's own opinion, which rests on the same moves.
ANY_MOVE = 0.01
LIKELIHOOD_POWER = 0.28
BELIEF_POWER = -0.15


class PolicySearchAgent(SearchAgent):
    """Tries the policy's likeliest actions, and plays them out with the policy.

    The other seats sample their moves. If they were greedy, the search would count on their quirks.
    """

    others_sample = True
    winner: str | None = "lowest"

    likely_pass = 0.1
    """A pass is tried only if it is at least this likely, as a share of the likeliest."""

    def __init__(self, policy: Agent, belief: TrainedBelief, worlds: int, actions: int) -> None:
        super().__init__(policy, worlds, actions)
        self.policy, self.belief = policy, belief
        self.fingerprint = f"{policy.fingerprint} {belief.fingerprint}"

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 1 held the shipped networks in torch.
        if not isinstance(state["belief"], TrainedBelief):
            state = vars(
                make_agent(f"ppo-search-v1:worlds={state['worlds']},actions={state['actions']}")
            )
        vars(self).update(state)

    def prior(self, view: View) -> Floats:
        probabilities = self._probabilities(view)
        playing = view.in_phase("play")[:, None]
        floor = np.where(playing, 0, self.likely_pass * probabilities.max(1)[:, None])
        tried = probabilities > floor
        trust = np.where(playing, TRUST_IN_PLAYS, TRUST_IN_PASSES)
        return np.where(tried, trust * np.log(np.where(tried, probabilities, 1)), -np.inf)

    def sample(self, view: View, count: int, rng: np.random.Generator) -> Worlds:
        weights, log_likelihood = self.belief.weights(view), np.zeros(len(view) * count)

        def judge(worlds: Ints, mover: View, actions: Ints) -> None:
            log_likelihood[worlds] += np.log(self._chances(mover, actions) + ANY_MOVE)

        worlds = sample_worlds(view, count, rng, weights=weights, passer=self.policy, watch=judge)
        hands = unpack(worlds.hands()).reshape(len(view), count, *weights.shape[1:])
        log_belief = np.einsum("nwsc,nsc->nw", hands, np.log(weights))
        log_weights = LIKELIHOOD_POWER * log_likelihood + BELIEF_POWER * log_belief.reshape(-1)
        return self._with_its_player(view, worlds, log_weights.reshape(len(view), count))

    def _probabilities(self, view: View) -> Floats:
        if (probabilities := self.policy.probabilities(view)) is None:
            raise AgentError(
                "ppo-search needs a policy with probabilities, such as a run or a checkpoint."
            )
        return probabilities

    def _chances(self, view: View, actions: Ints) -> Floats:
        """(n,): how likely the policy is to take each action, or one that is as good."""
        # Of cards that are as good as each other, the lowest stands for all.
        chances = self._probabilities(view)
        stands_in = (chances > 0) & (np.arange(chances.shape[1]) <= actions[:, None])
        return chances[np.arange(len(view)), -1 - stands_in[:, ::-1].argmax(1)]
