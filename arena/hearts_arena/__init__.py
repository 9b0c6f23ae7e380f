"""Duplicate tournaments between any agents, with honest intervals."""

from hearts_arena.results import Results
from hearts_arena.tournament import Tournament

__all__ = ["Results", "Tournament"]
