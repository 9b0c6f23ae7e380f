"""One scripted player with many temperaments. Its habits are constants, so it is compiled once."""

from typing import Any, NamedTuple

import numpy as np

from hearts_agents.features.counting import beats
from hearts_agents.scripted.baselines import DuckAgent
from hearts_agents.scripted.heuristic import HeuristicAgent, rate_like_a_club_player
from hearts_agents.scripted.shooter import rate_boldly
from hearts_env import Rules
from hearts_env.cards import N_CARDS, N_RANKS, SUITS
from hearts_env.compiled import PASS, PLAY, as_number, computed_once, each, pick, vector

PASSING, LEADING, FOLLOWING, THROWING = range(4)
# What a favourite suit adds to a card's rating, in ordinary penalty cards.
LIKING = 3.0
# A shooter accepts one more likely loser before the pass, which can get rid of it.
LOSERS_PASSED = 1.0

_rate_like_a_duck = DuckAgent.rate


class Style(NamedTuple):
    """The defaults are `heuristic`. Weights are in its units, which are ordinary penalty cards."""

    club: float = 1.0
    """The weight of `heuristic`'s opinion, which includes all defence against moons."""
    timid: float = 0.0
    """The weight of each rank in `duck`'s opinion."""
    moon: float = 0.0
    """It goes for the moon with up to this many likely losers. `shooter` accepts 5.5."""
    vengeful: float = 0.0
    """The gain from each point given to the leading opponent, and the loss if another gets it."""
    careless: float = 0.0
    """The share of its decisions in which it plays any card."""
    leads_high: float = 0.0
    """The gain from each rank when it leads."""
    follows_high: float = 0.0
    """The gain from each rank when it follows suit."""
    leads: str = ""
    """The suits that it likes to lead."""
    sheds: str = ""
    """The suits that it likes to pass and to throw."""
    keeps: str = ""
    """The suits that it does not like to pass."""


class StyledAgent(HeuristicAgent):
    """Plays in a `Style`. It draws no random number: even its slips follow from what it sees."""

    cost = 10.0

    def __init__(self, style: Style) -> None:
        self.style = style

    def __getstate__(self) -> dict[str, Any]:
        return self.style._asdict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.style = Style(**state)

    @staticmethod
    def rate(view: Any, ratings: Any, c: Any) -> None:
        rate_like_a_club_player(view, ratings, c)
        ducking = vector(view.seat, view.rules.actions, np.float64)
        _rate_like_a_duck(view, ducking, c)
        at_the_leader = _aims_at_the_leader(view)
        for card in each(view.legal_cards):
            in_play = pick(card // N_RANKS == view.led_suit, FOLLOWING, THROWING)
            moment = pick(view.phase == PLAY, pick(view.led_suit < 0, LEADING, in_play), PASSING)
            given_away = (view.phase == PASS) | ((view.phase == PLAY) & ~beats(view, card))
            spite = pick(given_away, at_the_leader * view.rules.card_points[card] / c.unit, 0.0)
            opinion = c.club * ratings[card] + c.timid * ducking[card]
            ratings[card] = opinion + c.vengeful * spite + c.habits[moment * N_CARDS + card]
        if view.rules.moon and c.moon > 0:
            rate_boldly(view, ratings, c.moon + LOSERS_PASSED, c.moon)
        whim = (view.hand % 1_000_003 * 7_919 + view.gone % 999_983 * 104_729) % 1_000_033
        for card in each(view.legal_cards * (whim % 100 < 100 * c.careless)):
            ratings[card] = (whim + card) * (whim + card) % 1_000_003 * 7_919 % 1_009

    @computed_once
    def constants(self, rules: Rules) -> dict[str, Any]:
        style, ranks = self.style, np.arange(N_CARDS) % N_RANKS

        def liking(suits: str) -> Any:
            return LIKING * np.repeat([suit in suits for suit in SUITS], N_RANKS)

        habits = np.zeros((4, N_CARDS))
        habits[PASSING] = liking(style.sheds) - 3 * liking(style.keeps)
        habits[LEADING] = style.leads_high * ranks + liking(style.leads)
        habits[FOLLOWING] = style.follows_high * ranks
        habits[THROWING] = liking(style.sheds)
        weights = ("club", "timid", "moon", "vengeful", "careless")
        own = {name: float(getattr(style, name)) for name in weights}
        return super().constants(rules) | own | {"habits": habits}


def _aims_at_the_leader(view: Any) -> Any:
    """1 if a card given away now would go to the opponent with the lowest score, and else -1."""
    players, sides = view.rules.players, view.rules.teams or view.rules.players
    least, receivers = 2**40 + 0 * view.seat, 2**41 + 0 * view.seat
    for seat in range(players):
        score = view.totals[seat] + view.points[seat]
        opposes = (seat - view.seat) % sides != 0
        takes_the_trick = (view.trick[seat] >= 0) & (view.trick[seat] == view.winning_card)
        gets_the_pass = seat == (view.seat + view.pass_offset) % players
        receives = pick(view.phase == PASS, gets_the_pass, takes_the_trick)
        least = pick(opposes & (score < least), score, least)
        receivers = pick(opposes & receives, score, receivers)
    return 2 * as_number(receivers == least) - 1
