"""Duplicate tournaments: who sits where, the games, their statistics, and the folder."""
