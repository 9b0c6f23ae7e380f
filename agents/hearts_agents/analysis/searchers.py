"""The searcher that an analysis uses, and the worlds that it believes in."""

from functools import cache

import numpy as np

from hearts_agents.loading.python_file import FileAgent
from hearts_agents.options import Floats
from hearts_agents.search.playing_out import Worlds
from hearts_agents.search.rollouts import MAX_WORLDS, SearchAgent
from hearts_env import Agent, HeartsError, Position, Rules, View, make_agent
from hearts_env.cards import unpack
from hearts_env.players import AgentSpec
from hearts_env.support.checks import MAX_SEED, brief, whole_number

AnyPosition = Position | View | str

DEFAULT_SEARCHER = "expert"


class PlainSearch(SearchAgent):
    """Tries every action in equally likely worlds, which any agent plays out."""

    def __init__(self, player: Agent) -> None:
        super().__init__(player, worlds=2, actions=100)

    def prior(self, view: View) -> Floats:
        return np.where(view.distinct_actions(), 0.0, -np.inf)


def searcher_for(spec: AgentSpec | None, rules: Rules) -> SearchAgent:
    """An agent that does not search becomes the player of a plain search."""
    agent = make_agent(_default_searcher() if spec is None else spec, rules)
    inner = agent.agent if isinstance(agent, FileAgent) else agent
    return inner if isinstance(inner, SearchAgent) else PlainSearch(agent)


@cache
def _default_searcher() -> Agent:
    return make_agent(DEFAULT_SEARCHER)


def view_of(position: AnyPosition) -> View:
    position = Position.parse(position) if isinstance(position, str) else position
    view = position.view() if isinstance(position, Position) else position
    if not isinstance(view, View) or len(view) != 1 or view.in_phase("over")[0]:
        raise HeartsError(
            f"Give a Position, its text, or a view of one table in play, not {brief(position)}."
        )
    return view


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number("seed", seed, 0, MAX_SEED))


def weighted_worlds(
    searcher: SearchAgent, view: View, worlds: int, rng: np.random.Generator
) -> tuple[Worlds, Floats]:
    """Worlds for a view of one row, and their weights, which add up to 1."""
    sampled = searcher.sample(view, whole_number("worlds", worlds, 2, MAX_WORLDS), rng)
    weights = np.exp(sampled.log_weights[0] - sampled.log_weights.max())
    return sampled, weights / weights.sum()


def card_chances(
    position: AnyPosition, searcher: AgentSpec | None = None, *, worlds: int = 512, seed: int = 0
) -> Floats:
    """Return the probability that each seat holds each card now, in shape (players, 52).

    These are the searcher's beliefs. The view's seat need not be the one to act. If a card's
    probabilities add up to less than 1, the rest is the probability that it lies in no hand. With
    two decks, each is the probability of holding at least one copy.

    >>> from hearts_agents.analysis import card_chances
    >>> from hearts_env.cards import parse_card
    >>> position = "hand S:KQ83 H:K72 D:J84 C:93; plays 2C AC 5C 4C AS"
    >>> card_chances(position, "mc")[:, parse_card("AH")].round(1).tolist()
    [0.0, 0.3, 0.3, 0.3]
    """
    view = view_of(position)
    searching = searcher_for(searcher, view.rules)
    sampled, weights = weighted_worlds(searching, view, worlds, generator(seed))
    return np.einsum("w,wsc->sc", weights, unpack(sampled.tables.hands())).clip(0, 1)
