"""How a deal ends, in the terms that the critic foresees, and what each ending pays.

An outcome is (5, players): each seat's points from light, heavy and bonus cards, its share of a
moon, and the rest of its score, such as a pot. Scores are linear in it, so an expected outcome
gives the expected scores.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_agents.neural import match_rewards, points_by_kind, points_unit
from hearts_env import Rules, View
from hearts_env.cards import CARD_NAMES

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]

LIGHT, HEAVY, BONUS, MOON, REST, PARTS = range(6)
MOST_SCALE = 2


class Payoffs:
    """Rewards are relative, and in `points_unit`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.unit, sides = rules, points_unit(rules), len(rules.sides)
        side, deck = np.arange(rules.players) % sides, np.array(rules.deck)
        self.partners = np.equal.outer(side, side).astype(np.float32)
        points = points_by_kind(rules)[:, deck].astype(np.float32)
        in_a_moon = np.isin(np.take(CARD_NAMES, deck), rules.moon_cards or ())
        self.in_all = points.sum(1, keepdims=True)
        self.in_a_moon = points[:, in_a_moon].sum(1, keepdims=True)
        self.has_rest = bool(rules.no_tricks_bonus or rules.pot != "none" or rules.moon == "choose")

        self.moon_scores = (rules.moon_value or 0) * ((rules.moon != "subtract") - self.partners)
        for_a_moon = self.moon_scores - self.in_a_moon.sum() * self.partners
        self.to_scores = np.vstack([*[self.partners] * MOON, for_a_moon, np.eye(rules.players)])
        self.relative = (1 - sides * self.partners) / (rules.players - len(rules.sides[0]))
        self.to_rewards = (self.to_scores @ self.relative / self.unit).astype(np.float32)

    def outcomes(self, taken: Floats, moons: NDArray[np.bool_], scores: ArrayLike) -> Floats:
        """Of finished deals. Partners share a moon."""
        shares = moons @ self.partners / len(self.rules.sides[0])
        outcomes = np.hstack([taken, shares[:, None], np.zeros_like(taken[:, :1])])
        outcomes[:, REST] = np.subtract(scores, outcomes.reshape(len(taken), -1) @ self.to_scores)
        return outcomes.astype(np.float32)

    def of_lone_deals(self, outcomes: Floats) -> Floats:
        """(n, players)."""
        return outcomes.reshape(len(outcomes), -1) @ self.to_rewards

    def of_matches(self, outcomes: Floats, totals: Ints, deals_played: Ints) -> Floats:
        """(n, players). Winning is not linear in the scores, so each main ending counts apart."""
        chances, scores = self._endings(outcomes)
        before, played = totals[:, None], deals_played[:, None]
        paid = match_rewards(self.rules, scores @ self.relative, before, before + scores, played)
        rewards: Floats = np.einsum("ne,nes->ns", chances, paid).astype(np.float32)
        return rewards / np.float32(self.unit)

    def _endings(self, outcomes: Floats) -> tuple[Floats, Floats]:
        """Chances and scores: each seat takes the heavy cards, and then each shoots the moon."""
        moons, in_all, partners = outcomes[:, MOON], self.in_all, self.partners
        pooled = np.abs(outcomes[:, :MOON]) - moons[:, None] * np.abs(self.in_a_moon)
        shares = (pooled @ partners).clip(1e-6)
        shares /= shares.sum(2, keepdims=True)
        others = (shares * in_all)[:, [LIGHT, BONUS]].sum(1) @ partners
        plain = others[:, None] + in_all[HEAVY] * partners
        shot = ((shares * (in_all - self.in_a_moon)).sum(1) @ partners)[:, None] + self.moon_scores
        chances = np.hstack([shares[:, HEAVY] * (1 - moons.sum(1, keepdims=True)), moons])
        # A total that reaches the target, or ties, must not miss by a rounding error.
        return chances, (np.hstack([plain, shot]) + outcomes[:, None, REST]).round(3)


class Stakes:
    """What outcomes pay at each table of a batch, of which some are in the middle of a match.

    A seat's rewards in a match are scaled to vary as those of a lone deal do. That changes no best
    move, and keeps a match's last deal from drowning out all the others.
    """

    def __init__(self, start: View) -> None:
        self.payoffs = Payoffs(start.rules)
        self.totals, self.played = start.totals, start.deals_played
        self.scale = np.ones(self.totals.shape, np.float32)
        if len(rows := np.flatnonzero(self.played)):
            self.scale[rows] = self._scales(rows)

    def forecasts(self, outcomes: Floats, tables: Ints) -> Floats:
        """(n, 6, players): outcomes at these tables, and then what each seat is paid for them."""
        paid = self.payoffs.of_lone_deals(outcomes)
        if (in_match := self.played[tables] > 0).any():
            rows = tables[in_match]
            won = self.payoffs.of_matches(outcomes[in_match], self.totals[rows], self.played[rows])
            paid[in_match] = won * self.scale[rows]
        return np.hstack([outcomes, paid[:, None]])

    def _scales(self, rows: Ints) -> Floats:
        """From the endings in which one seat takes the heavy cards, or all without a moon."""
        payoffs, players = self.payoffs, self.totals.shape[1]
        by_taker = np.zeros((2, players, PARTS, players), np.float32)
        by_taker[:, :, :MOON] = payoffs.in_all * np.eye(players)[:, None]
        by_taker[0, :, LIGHT] = payoffs.in_all[LIGHT] / players
        endings, at = by_taker.reshape(-1, PARTS, players), rows.repeat(2 * players)
        everywhere = np.tile(endings, (len(rows), 1, 1))
        won = payoffs.of_matches(everywhere, self.totals[at], self.played[at])
        spread = won.reshape(len(rows), len(endings), players).std(1)
        scales: Floats = payoffs.of_lone_deals(endings).std(0) / (spread + 1e-6)
        return scales.clip(max=MOST_SCALE)
