"""Our agents as OpenSpiel's bots and policies, and its policies as our agents."""

from typing import Any

import numpy as np
import pyspiel
from numpy.typing import NDArray
from open_spiel.python.policy import Policy

from hearts_env.game.rules import Rules
from hearts_env.game.variants import describe
from hearts_env.openspiel.game import HeartsGame, HeartsState
from hearts_env.openspiel.nodes import Node
from hearts_env.openspiel.worlds import nodes_behind
from hearts_env.players.agent import Agent
from hearts_env.players.chances import SAMPLES, chances_of
from hearts_env.players.resolver import AgentSpec, make_agent
from hearts_env.support.checks import brief
from hearts_env.support.errors import AgentError, HeartsError
from hearts_env.tables.view import View

MOST_REMEMBERED = 1_000_000


class AgentBot(pyspiel.Bot):
    """One of our agents as an OpenSpiel bot. It plays whichever seat is to act.

    >>> import pyspiel
    >>> from hearts_env.openspiel import AgentBot
    >>> game = pyspiel.load_game("python_hearts_env", {"variant": "tiny"})
    >>> state = game.new_initial_state()
    >>> while state.is_chance_node():
    ...     state.apply_action(state.legal_actions()[0])
    >>> game.rules.action_names[AgentBot(game, "duck").step(state)]
    '2H'
    """

    def __init__(self, game: HeartsGame, agent: AgentSpec, seed: int = 0) -> None:
        super().__init__()
        self.agent, self._rng = (
            make_agent(agent, _checked_game(game).rules),
            np.random.default_rng(seed),
        )

    def restart_at(self, state: HeartsState) -> None:
        """Do nothing, since an agent keeps nothing between moves."""

    def step(self, state: HeartsState) -> int:
        return int(self.agent.act(state.view(), self._rng)[0])


class AgentPolicy(Policy):
    """One of our agents as an OpenSpiel policy, with the probabilities that `chances_of` finds."""

    def __init__(
        self, game: HeartsGame, agent: AgentSpec, samples: int = SAMPLES, seed: int = 0
    ) -> None:
        super().__init__(game, list(range(_checked_game(game).rules.players)))
        self.agent, self._samples = make_agent(agent, game.rules), samples
        self._rng, self._known = np.random.default_rng(seed), dict[str, dict[int, float]]()

    def action_probabilities(
        self, state: HeartsState, player_id: int | None = None
    ) -> dict[int, float]:
        node = state.node
        if len(node.legal) < 2:
            return dict.fromkeys(node.legal, 1.0)
        # A sampled answer must be the same each time that it is asked for.
        if (known := self._known.get(key := node.memory(node.player))) is None:
            chances = chances_of(self.agent, state.view(), self._rng, self._samples).chances[0]
            known = dict(zip(node.legal, chances[node.legal].tolist(), strict=True))
            if len(self._known) < MOST_REMEMBERED:
                self._known[key] = known
        return dict(known)


class PolicyAgent(Agent):
    """An OpenSpiel policy, such as a solver's `average_policy()`, as one of our agents.

    The policy is shown states whose hidden cards are made up, so it cannot cheat. In a match it
    plays each deal as a lone one.

    >>> import pyspiel
    >>> from open_spiel.python.policy import UniformRandomPolicy
    >>> from hearts_arena import exploitability
    >>> from hearts_env.openspiel import PolicyAgent
    >>> game = pyspiel.load_game("python_hearts_env", {"variant": "tiny"})
    >>> round(exploitability(PolicyAgent(game, UniformRandomPolicy(game))).nash_conv, 2)
    4.27
    """

    cost = 1000.0

    def __init__(self, game: HeartsGame, policy: Any) -> None:
        if not hasattr(policy, "action_probabilities"):
            raise AgentError(f"A policy needs action_probabilities(state), unlike {brief(policy)}.")
        self.game, self.policy = _checked_game(game), policy

    def prepare(self, rules: Rules) -> None:
        if rules != self.game.rules:
            raise AgentError(
                f"This policy is for {describe(self.game.rules)} and cannot play "
                f"{describe(rules)}. Give the rules of its game."
            )

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        return rng.multinomial(1, self.probabilities(view)).argmax(1)

    def probabilities(self, view: View) -> NDArray[np.float64]:
        self.prepare(view.rules)
        mask = view.action_mask()
        chances, rows = mask.astype(np.float64), np.flatnonzero(mask.sum(1) > 1)
        if len(rows):
            # Which hidden cards are made up makes no difference to a policy.
            nodes = nodes_behind(self.game.tree, view[rows], np.random.default_rng(0), self._chance)
            for row, node in zip(rows, nodes, strict=True):
                answer = self._ask(node)
                chances[row, node.legal] = [answer.get(action, 0.0) for action in node.legal]
        if not (chances.sum(1) > 0).all():
            raise AgentError("The policy gave no legal action any chance.")
        return chances / chances.sum(1, keepdims=True)

    def _ask(self, node: Node) -> dict[int, float]:
        return self.policy.action_probabilities(self.game.state_at(node))

    def _chance(self, node: Node, action: int) -> float:
        return self._ask(node).get(action, 0.0)


def _checked_game(game: object) -> HeartsGame:
    if not isinstance(game, HeartsGame):
        raise HeartsError(f'Give a game from load_game("python_hearts_env"), not {brief(game)}.')
    return game
