"""What to play in a position, and where a game was lost. docs/analysis.md describes it."""

from hearts_agents.analysis.games import Decision, Verdict, chances_along, decisions_of, review
from hearts_agents.analysis.searchers import DEFAULT_SEARCHER, card_chances
from hearts_agents.analysis.values import CHANCES, MEASURES, ActionValue, Analysis, analyse
from hearts_agents.analysis.winning import winning_chances

__all__ = [
    "CHANCES",
    "DEFAULT_SEARCHER",
    "MEASURES",
    "ActionValue",
    "Analysis",
    "Decision",
    "Verdict",
    "analyse",
    "card_chances",
    "chances_along",
    "decisions_of",
    "review",
    "winning_chances",
]
