"""Recorded games as local Minari datasets."""

from hearts_env.adapters.minari.export import to_minari

__all__ = ["to_minari"]
