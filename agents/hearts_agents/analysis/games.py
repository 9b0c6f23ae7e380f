"""Recorded games: one seat's decisions as it saw them, and the course of a match."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hearts_agents.analysis.values import Analysis, analyse
from hearts_agents.analysis.winning import winning_chances
from hearts_agents.options import Floats
from hearts_env import HeartsError, Tables, View
from hearts_env.players import AgentSpec
from hearts_env.records import Record, verify
from hearts_env.support.checks import whole_number


@dataclass(frozen=True)
class Decision:
    """`action` names `record.deals[deal].actions[move]`, and `view` is what its seat then knew."""

    deal: int
    move: int
    view: View
    action: str

    @property
    def when(self) -> str:
        """`trick 3`, or the phase, such as `pass`."""
        phase = str(self.view.phase[0])
        return f"trick {self.view.tricks_done[0] + 1}" if phase == "play" else phase


@dataclass(frozen=True)
class Verdict:
    """A decision and its analysis. `cost` and `ci95` are those of the action that was taken."""

    decision: Decision
    analysis: Analysis

    @property
    def cost(self) -> float:
        return self.analysis[self.decision.action].cost

    @property
    def ci95(self) -> tuple[float, float]:
        return self.analysis[self.decision.action].ci95

    @property
    def best(self) -> str:
        """The action taken, if none is better."""
        return self.analysis.best.action if self.cost else self.decision.action


def decisions_of(record: Record, seat: int, deal: int | None = None) -> list[Decision]:
    """Every move of a seat in order, forced ones too. `deal` picks one of `record.deals`."""
    rules, last = record.rules, len(record.deals) - 1
    seat = whole_number("seat", seat, 0, rules.players - 1)
    wanted = range(last + 1) if deal is None else [whole_number("deal", deal, 0, last)]
    verify([record])
    tables = Tables(rules, seed=0, episode=record.episode, autoreset=False, memory=True)
    tables.reset(decks=[each.deck for each in record.deals], first_deal=record.deals[0].number)
    found = []
    for index, played in enumerate(record.deals[: wanted[-1] + 1]):
        for move, action in enumerate(played.actions):
            if index in wanted and tables.seat[0] == seat:
                found.append(Decision(index, move, tables.view(), rules.action_names[action]))
            tables.step([action])
    return found


def review(decision: Decision, searcher: AgentSpec | None = None, **settings: Any) -> Verdict:
    """Judge one decision. The settings are those of `analyse`."""
    return Verdict(decision, analyse(decision.view, searcher, **settings))


def chances_along(record: Record) -> Floats:
    """(scored deals + 1, players): each seat's chance of winning, at first and after each deal."""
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
