"""How a deal ends, in the terms that the critic foresees, and what each ending pays.

An outcome is (4, players): each seat's points from light, heavy and bonus cards, and its chance of
having shot the moon. Scores are linear in it, so an expected outcome gives the expected scores.
"""

import numpy as np
from numpy.typing import NDArray

from hearts_agents.neural import match_rewards, points_by_kind, points_unit
from hearts_env import Rules, View
from hearts_env.cards import parse_cards

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

LIGHT, HEAVY, BONUS, MOON = range(4)
MOST_SCALE = 2


class Payoffs:
    """Rewards are relative, and in `points_unit`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.unit, own = rules, points_unit(rules), np.eye(rules.players)
        points, moon_cards = points_by_kind(rules), parse_cards(rules.moon_cards or ())
        self.in_all = points[:, list(rules.deck)].sum(1, keepdims=True).astype(np.float32)
        self.in_a_moon = points[:, moon_cards].sum(1, keepdims=True).astype(np.float32)
        self.moon_scores = (rules.moon_value or 0) * ((rules.moon != "subtract") - own)
        self.relative = (1 - rules.players * own) / (rules.players - 1)
        scores = np.vstack([own, own, own, self.moon_scores - self.in_a_moon.sum() * own])
        self.matrix = (scores @ self.relative / self.unit).astype(np.float32)

    def of_lone_deals(self, outcomes: Floats) -> Floats:
        """(n, players)."""
        return outcomes.reshape(len(outcomes), -1) @ self.matrix

    def of_matches(self, outcomes: Floats, totals: Ints, deals_played: Ints) -> Floats:
        """(n, players). Winning is not linear in the scores, so each main ending counts apart."""
        chances, scores = self._endings(outcomes)
        before, played = totals[:, None], deals_played[:, None]
        paid = match_rewards(self.rules, scores @ self.relative, before, before + scores, played)
        rewards: Floats = np.einsum("ne,nes->ns", chances, paid).astype(np.float32)
        return rewards / np.float32(self.unit)

    def _endings(self, outcomes: Floats) -> tuple[Floats, Floats]:
        """Chances and scores: each seat takes the heavy cards, and then each shoots the moon."""
        moons, in_all = outcomes[:, MOON], self.in_all
        shares = np.abs(outcomes[:, :MOON]) - moons[:, None] * np.abs(self.in_a_moon)
        shares = shares.clip(1e-6)
        shares /= shares.sum(2, keepdims=True)
        others = (shares * in_all)[:, [LIGHT, BONUS]].sum(1)
        plain = others[:, None] + in_all[HEAVY] * np.eye(self.rules.players)
        shot = (shares * (in_all - self.in_a_moon)).sum(1)[:, None] + self.moon_scores
        no_moon = 1 - moons.sum(1, keepdims=True)
        # A total that reaches the target, or ties, must not miss by a rounding error.
        scores = np.hstack([plain, shot]).round(3)
        return np.hstack([shares[:, HEAVY] * no_moon, moons]), scores


class Stakes:
    """What outcomes pay at each table of a batch, of which some are in the middle of a match.

    A seat's rewards in a match are scaled to vary as those of a lone deal do. That changes no best
    move, and keeps a match's last deal from drowning out all the others.
    """

    def __init__(self, payoffs: Payoffs, start: View) -> None:
        self.payoffs, self.totals, self.played = payoffs, start.totals, start.deals_played
        self.scale = np.ones(self.totals.shape, np.float32)
        if len(rows := np.flatnonzero(self.played)):
            self.scale[rows] = self._scales(rows)

    def pay(self, outcomes: Floats, tables: Ints) -> Floats:
        """(n, players), for outcomes at these tables, with seats in their table numbering."""
        paid = self.payoffs.of_lone_deals(outcomes)
        if (in_match := self.played[tables] > 0).any():
            rows = tables[in_match]
            won = self.payoffs.of_matches(outcomes[in_match], self.totals[rows], self.played[rows])
            paid[in_match] = won * self.scale[rows]
        return paid

    def _scales(self, rows: Ints) -> Floats:
        """From the endings in which one seat takes the heavy cards, or all without a moon."""
        payoffs, players = self.payoffs, self.totals.shape[1]
        endings = np.zeros((2, players, 4, players), np.float32)
        endings[:, :, :MOON] = payoffs.in_all * np.eye(players)[:, None]
        endings[0, :, LIGHT] = payoffs.in_all[LIGHT] / players
        endings = endings.reshape(-1, 4, players)
        at = rows.repeat(len(endings))
        won = payoffs.of_matches(
            np.tile(endings, (len(rows), 1, 1)), self.totals[at], self.played[at]
        )
        spread = won.reshape(len(rows), len(endings), players).std(1)
        scales: Floats = payoffs.of_lone_deals(endings).std(0) / (spread + 1e-6)
        return scales.clip(max=MOST_SCALE)
