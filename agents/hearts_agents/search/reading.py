"""Worlds in which both the hidden cards and the players fit the moves that were seen.

A few scouting worlds are shown to every model. They tell who each seat is like, and which cards it
would have played if it held them. The worlds to be played out weigh each card by that, and
each draws one hypothesis for each seat.
"""

from collections.abc import Sequence

import numpy as np

from hearts_agents.options import Floats
from hearts_agents.search.belief import TrainedBelief
from hearts_agents.search.opponents import Evidence, Hypotheses, OpponentModel
from hearts_agents.search.playing_out import Worlds
from hearts_env import Agent, AgentError, Rules, View, sample_histories, sample_worlds
from hearts_env.cards import unpack

# The scouts are this share of the worlds, within these limits.
SCOUTS_SHARE, FEWEST_SCOUTS, MOST_SCOUTS = 0.25, 8, 64
# The scouts follow the trained belief only mildly, so that every seat tries most of the cards.
SCOUTS_BELIEF = 0.6
# The evidence about a card is from few worlds, and ignores the other cards, so it is softened.
CARD_EVIDENCE = 0.4


class Reader:
    """Infers who sits in each seat, and what they hold.

    Args:
        models: what any other seat may be. Those that cannot play the rules are left out.
        remembers: whether the earlier deals of a match are evidence too.
    """

    def __init__(
        self, models: Sequence[OpponentModel], belief: TrainedBelief, remembers: bool
    ) -> None:
        names = [each.name for each in models]
        if twice := [name for name in names if names.count(name) > 1]:
            raise AgentError(f"Two opponent models are named {twice[0]}. Rename one.")
        self.models, self.belief, self.remembers = tuple(models), belief, remembers
        self._latest: dict[Rules, Hypotheses] = {}

    def hypotheses(self, rules: Rules) -> Hypotheses:
        if rules not in self._latest:
            self._latest = {rules: Hypotheses(self.models, rules)}
        return self._latest[rules]

    def posterior(self, view: View, rng: np.random.Generator) -> dict[str, Floats]:
        """For each model's name, (n, players): the chance that each seat is most like it."""
        chances, _ = self._scout(view, self.belief.weights(view), MOST_SCOUTS, rng)
        return self.hypotheses(view.rules).by_model(chances)

    def worlds(self, view: View, count: int, player: Agent, rng: np.random.Generator) -> Worlds:
        """`count` for each row, with `player` in the view's seat."""
        hypotheses, belief = self.hypotheses(view.rules), self.belief.weights(view)
        scouts = min(max(round(SCOUTS_SHARE * count), FEWEST_SCOUTS), MOST_SCOUTS)
        chances, evidence = self._scout(view, belief, scouts, rng)
        by_card = CARD_EVIDENCE * np.einsum("nsch,nsh->nsc", evidence.of_cards, chances)
        by_card += np.log(belief) * (chances @ hypotheses.likenesses)[:, :, None]
        by_card *= unpack(view.unseen)[:, None]
        tables = sample_worlds(view, count, rng, weights=np.exp(by_card), passer=player)

        row, seats = np.arange(len(view)).repeat(count), np.arange(view.rules.players)
        luck = rng.random((len(row), len(seats), 1))
        drawn = (chances.cumsum(2)[row, :, :-1] < luck).sum(2)
        others = seats != view.seat[row, None]
        return Worlds(
            tables,
            np.zeros((len(view), count)),
            [player, *(each.agent for each in hypotheses.models)],
            others * (1 + hypotheses.model_of[drawn]),
            others * hypotheses.temperatures[drawn],
        )

    def _scout(
        self, view: View, belief: Floats, scouts: int, rng: np.random.Generator
    ) -> tuple[Floats, Evidence]:
        """(n, players, hypotheses): each one's chance. And this deal's evidence about them."""
        hypotheses = self.hypotheses(view.rules)
        histories = sample_histories(view, scouts, rng, weights=belief**SCOUTS_BELIEF)
        evidence = hypotheses.from_this_deal(histories, len(view), rng)
        log_odds = hypotheses.log_prior + evidence.of_moves
        if self.remembers and view.remembers:
            log_odds += hypotheses.from_earlier_deals(view, rng)
        odds = np.exp(log_odds - log_odds.max(2, keepdims=True))
        return odds / odds.sum(2, keepdims=True), evidence
