"""Duplicate tournaments between any agents, with honest intervals."""

from hearts_arena.benchmark.benchmark import Benchmark
from hearts_arena.benchmark.scores import Scores
from hearts_arena.exploitability.game_tree import is_enumerable
from hearts_arena.exploitability.nash_conv import Exploitability, exploitability
from hearts_arena.rating.rating import Rating, rate
from hearts_arena.recording.recording import record_games
from hearts_arena.tournament.results import Results
from hearts_arena.tournament.tournament import Tournament

__all__ = [
    "Benchmark",
    "Exploitability",
    "Rating",
    "Results",
    "Scores",
    "Tournament",
    "exploitability",
    "is_enumerable",
    "rate",
    "record_games",
]
