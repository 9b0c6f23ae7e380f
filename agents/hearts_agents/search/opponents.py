"""Models of the other seats, and how well each explains the moves that a seat has made."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearts_agents.options import Floats
from hearts_agents.search.likelihood import Decisions
from hearts_env import Agent, AgentError, Histories, Rules, View, sample_histories
from hearts_env.cards import N_CARDS, unpack
from hearts_env.compiled import Player
from hearts_env.support.checks import number

# A seat may be a model itself, or only somewhat like it. So each model gives two hypotheses, which
# differ in their shares of its temperature and in how often any move at all is played.
LOOSENESS = np.array([0.2, 1.0])
SLIPS = np.array([0.02, 0.1])
# Each finished deal shows about ten real decisions of each seat, so a few settle who it is like.
DEALS_READ = 4


@dataclass(frozen=True)
class OpponentModel:
    """One guess at how a seat plays.

    Args:
        name: Its key in the posterior.
        agent: Any agent. A compiled one is read by its ratings and plays inside the engine. Any
            other is read by its `probabilities` or `chances`, or else by the move that it makes.
        prior: Its weight among the models before any move is seen.
        temperature: The gap in rating or in log probability at which a seat that is somewhat like
            it plays a move e times less often.
        likeness: From 0 to 1, how far its manner of play resembles a trained network's. That is
            how far the trained belief is trusted to place its cards.

    >>> from hearts_agents.search import OpponentModel
    >>> from hearts_env import make_agent
    >>> expert = make_agent("expert").with_models([OpponentModel("duck", make_agent("duck"))])
    >>> [model.name for model in expert.models]
    ['duck']
    """

    name: str
    agent: Agent
    prior: float = 1.0
    temperature: float = 1.0
    likeness: float = 0.4

    def __post_init__(self) -> None:
        for name in ("prior", "temperature"):
            number(f"The {name} of {self.name}", getattr(self, name), 1e-6, 1e6, AgentError)
        number(f"The likeness of {self.name}", self.likeness, 0, 1, AgentError)

    def ratings(self, view: View, rng: np.random.Generator) -> Floats:
        """(n, actions): higher for the moves that it prefers."""
        if isinstance(player := self.agent.as_compiled_player(), Player):
            return player.ratings(view)
        if (chances := self.agent.probabilities(view)) is None:
            chances = self.agent.chances(view)
        if chances is None:
            chances = np.eye(len(view.rules.action_names))[self.agent.act(view, rng)]
        return np.log(chances.clip(1e-30))


class Evidence(NamedTuple):
    """Logarithms of how likely each seat's moves in this deal are, under each hypothesis."""

    of_moves: Floats
    """(n, players, hypotheses): over all the hands that it may hold."""
    of_cards: Floats
    """(n, players, cards, hypotheses): if it holds a card, as a share of that if it does not."""


class Hypotheses:
    """The models that can play some rules, each taken closely and loosely.

    Hypothesis `h` is of model `models[model_of[h]]`.
    """

    def __init__(self, models: Iterable[OpponentModel], rules: Rules) -> None:
        self.models = []
        for model in models:
            with suppress(AgentError):
                model.agent.prepare(rules)
                self.models.append(model)
        if not self.models:
            raise AgentError(f"No opponent model can play {rules.name}. Add one that can.")
        self.model_of = np.arange(len(self.models)).repeat(len(LOOSENESS))
        self.log_prior = np.log([each.prior for each in self.models])[self.model_of]
        self.temperatures = np.outer([each.temperature for each in self.models], LOOSENESS).ravel()
        self.likenesses = np.array([each.likeness for each in self.models])[self.model_of]
        self._slips = np.tile(SLIPS, len(self.models))[:, None]

    def from_earlier_deals(self, view: View, rng: np.random.Generator) -> Floats:
        """(n, players, hypotheses): the log likelihood of each seat's moves in the latest deals."""
        found = np.zeros((len(view), view.rules.players, len(self.model_of)))
        rows, deals = view.earlier
        deals_ago = rows.searchsorted(rows, "right") - np.arange(len(rows))
        latest = np.flatnonzero(deals_ago <= DEALS_READ)
        if not len(latest):
            return found
        for deal, movers, actions in sample_histories(deals[latest], 1, rng).moves():
            decisions = Decisions(movers, actions)
            log_chances = decisions.log_chances(self._logits(decisions, movers, rng), self._slips)
            np.add.at(found, (rows[latest[deal]], movers.seat), log_chances.T)
        return found

    def from_this_deal(self, histories: Histories, n: int, rng: np.random.Generator) -> Evidence:
        """`histories` holds equally many for each of `n` rows."""
        count, shape = len(histories) // n, (histories.rules.players, len(self.model_of))
        of_moves = np.zeros((len(histories), *shape))
        of_cards = np.zeros((n, shape[0], len(histories.rules.action_names), shape[1]))
        for history, movers, actions in histories.moves():
            decisions = Decisions(movers, actions)
            logits = self._logits(decisions, movers, rng)
            log_chances = decisions.log_chances(logits, self._slips)
            np.add.at(of_moves, (history, movers.seat), log_chances.T)
            (move, action), log_chances = decisions.spared(logits, self._slips)
            np.add.at(of_cards, (history[move] // count, movers.seat[move], action), log_chances.T)
        by_row = of_moves.reshape(n, count, *shape)
        best = by_row.max(1)
        held = unpack(histories.tables().hands()).reshape(n, count, -1, N_CARDS, 1).sum(1)
        return Evidence(
            best + np.log(np.exp(by_row - best[:, None]).mean(1)),
            of_cards[:, :, :N_CARDS] / held.clip(1),
        )

    def by_model(self, chances: Floats) -> dict[str, Floats]:
        """The chances of hypotheses, (..., hypotheses), added up for each model's name."""
        sums = chances.reshape(*chances.shape[:-1], len(self.models), -1).sum(-1)
        return {model.name: sums[..., index] for index, model in enumerate(self.models)}

    def _logits(self, decisions: Decisions, movers: View, rng: np.random.Generator) -> Floats:
        """(hypotheses, options)."""
        gaps = np.stack([decisions.gaps(each.ratings(movers, rng)) for each in self.models])
        return gaps[self.model_of] / self.temperatures[:, None]
