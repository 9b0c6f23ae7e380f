"""Recorded games: one seat's decisions as it saw them, and the course of a match."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from hearts_agents.analysis import card_sets
from hearts_agents.analysis.values import Analysis, analyse
from hearts_agents.analysis.winning import winning_chances
from hearts_agents.options import Floats
from hearts_env import HeartsError, Tables, View
from hearts_env.cards import parse_card
from hearts_env.players import AgentSpec
from hearts_env.records import Record, verify
from hearts_env.support.checks import whole_number


@dataclass(frozen=True)
class Decision:
    """One decision of a recorded game, with what the seat knew. A whole pass or discard is one."""

    deal: int
    """The deal's index in `record.deals`."""
    move: int
    """The index of its first move in that deal's `actions`."""
    view: View
    """What the seat knew."""
    action: str
    """The name of the action that it took, or all the cards of a pass or a discard."""

    @property
    def when(self) -> str:
        """When the move was made, in words such as `trick 3` or `pass`."""
        phase = str(self.view.phase[0])
        return f"trick {self.view.tricks_done[0] + 1}" if phase == "play" else phase


@dataclass(frozen=True)
class Verdict:
    """A decision together with its analysis."""

    decision: Decision
    analysis: Analysis

    @property
    def cost(self) -> float:
        """What the action taken lost against the best one."""
        return self.analysis[self.decision.action].cost

    @property
    def ci95(self) -> tuple[float, float]:
        """The 95% interval of that cost."""
        return self.analysis[self.decision.action].ci95

    @property
    def best(self) -> str:
        """The best action. It is the one that was taken, unless another is better."""
        return self.analysis.best.action if self.cost else self.decision.action


def decisions_of(record: Record, seat: int, deal: int | None = None) -> list[Decision]:
    """Return a seat's decisions in order, forced ones too. `deal` picks one of `record.deals`."""
    rules, last = record.rules, len(record.deals) - 1
    seat = whole_number("seat", seat, 0, rules.players - 1)
    wanted = range(last + 1) if deal is None else [whole_number("deal", deal, 0, last)]
    verify([record])
    tables = Tables(rules, seed=0, episode=record.episode, autoreset=False, memory=True)
    tables.reset(decks=[each.deck for each in record.deals], first_deal=record.deals[0].number)
    found: list[Decision] = []
    for index, played in enumerate(record.deals[: wanted[-1] + 1]):
        for move, action in enumerate(played.actions):
            if index in wanted and tables.seat[0] == seat:
                found.append(Decision(index, move, tables.view(), rules.action_names[action]))
            tables.step([action])
    return [_as_one(list(moves)) for _, moves in groupby(found, _decision_of_move)]


def _decision_of_move(move: Decision) -> tuple[int, int | str]:
    return move.deal, move.when if move.when in card_sets.PHASES else move.move


def _as_one(moves: list[Decision]) -> Decision:
    if len(moves) == 1:
        return moves[0]
    return replace(moves[0], action=card_sets.name_of([parse_card(each.action) for each in moves]))


def review(decision: Decision, searcher: AgentSpec | None = None, **settings: Any) -> Verdict:
    """Judge one decision, and return the `Verdict`. The settings are those of `analyse`.

    >>> from hearts_agents.analysis import decisions_of, review
    >>> from hearts_arena import record_games
    >>> record = next(record_games("duck", deals=1))
    >>> verdict = review(decisions_of(record, seat=0)[-5])
    >>> verdict.decision.when, verdict.decision.action, verdict.best
    ('trick 9', 'KH', 'JS')
    """
    analysis = analyse(decision.view, searcher, including=decision.action, **settings)
    return Verdict(decision, analysis)


def chances_along(record: Record) -> Floats:
    """Return each seat's chance of winning at the start of a match and after each scored deal.

    The result has shape (scored deals + 1, players).
    """
    if record.episode != "match":
        raise HeartsError("Only a match has chances of winning, and this record is a lone deal.")
    verify([record])
    rules = record.rules
    scores = [[0] * rules.players, *(deal.scores for deal in record.deals if deal.scores)]
    return np.array(
        [
            winning_chances(rules, totals, played, totals.sum() * (rules.pot != "none"))
            for played, totals in enumerate(np.cumsum(scores, 0))
        ]
    )
