"""How likely an agent is to take each action, whether or not it can say."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env.players.agent import Agent
from hearts_env.support.errors import AgentError, HeartsError
from hearts_env.tables import arguments
from hearts_env.tables.view import View

SAMPLES = 32


class Chances(NamedTuple):
    """`exact` is false if they are the shares of a sample whose choices differed."""

    chances: NDArray[np.float64]  # (n, actions)
    exact: bool


def chances_of(
    agent: Agent, view: View, rng: np.random.Generator, samples: int = SAMPLES
) -> Chances:
    """Return the probability that `agent.act` takes each action, and whether that is exact.

    An agent that draws no random number is certain of its action. One that does is asked for its
    `chances`. If it has none, it is asked to act `samples` times.

    >>> import numpy as np
    >>> from hearts_env import Position, make_agent
    >>> from hearts_env.players import chances_of
    >>> view = Position(hand="S:AQ4 H:K72 D:J98 C:T653").view()
    >>> chances, exact = chances_of(make_agent("duck"), view, np.random.default_rng(0))
    >>> view.rules.action_names[chances.argmax()], float(chances.max()), exact
    ('AS', 1.0, True)
    """
    before, mask = rng.bit_generator.state, view.action_mask()
    counts = _chosen(agent, view, mask, rng)
    if rng.bit_generator.state == before:
        return Chances(counts, True)
    if (stated := stated_chances(agent, view)) is not None:
        return Chances(stated, True)
    for _ in range(samples - 1):
        counts += _chosen(agent, view, mask, rng)
    return Chances(counts / samples, samples > 1 and bool((counts.max(1) == samples).all()))


def stated_chances(agent: Agent, view: View) -> NDArray[np.float64] | None:
    """Return the agent's own `chances` once they have been checked, or None if it has none."""
    stated = agent.chances(view)
    return None if stated is None else _checked(np.asarray(stated, np.float64), view.action_mask())


def _chosen(
    agent: Agent, view: View, mask: NDArray[np.bool_], rng: np.random.Generator
) -> NDArray[np.float64]:
    actions = arguments.action_indices(agent.act(view, rng), len(view), view.rules)
    chosen = mask & (np.arange(mask.shape[1]) == actions[:, None])
    for row in np.flatnonzero(~chosen.any(1)).tolist():
        try:
            action = view.rules.parse_action(int(actions[row]))
        except HeartsError as error:
            raise AgentError(f"The agent chose badly: {error}", row) from None
        name, why = view.rules.action_names[action], view[row].why_illegal(action)
        raise AgentError(f"The agent chose {name}, which is illegal: {why}.", row)
    return chosen.astype(np.float64)


def _checked(chances: NDArray[np.float64], mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    if chances.shape == mask.shape:
        legal = chances * mask
        if (chances >= 0).all() and np.allclose([legal.sum(1), chances.sum(1)], 1, atol=1e-3):
            return legal / legal.sum(1, keepdims=True)
    raise AgentError(
        f"The agent's probabilities must have the shape {mask.shape}, and in each row add up to 1 "
        "over the legal actions."
    )
