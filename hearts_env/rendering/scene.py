"""The scene at one of many tables."""

from hearts_env.tables.scene import Scene, pass_words
from hearts_env.tables.tables import Tables

__all__ = ["pass_words", "scene_of"]


def scene_of(tables: Tables, table: int) -> Scene:
    return tables._scene(table)
