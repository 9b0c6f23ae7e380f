"""A table as a spectator sees it, with every hand face up: as text or as a picture."""

import warnings
from typing import Any

from hearts_env.rendering.text import as_text
from hearts_env.support.checks import one_of
from hearts_env.support.extras import require
from hearts_env.tables.tables import Tables

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}


def check_mode(render_mode: str | None) -> str | None:
    if render_mode is None:
        return None
    mode = one_of("render_mode", render_mode, RENDER_METADATA["render_modes"])
    if mode == "rgb_array":
        require("plot", "PIL")
    return mode


def render(tables: Tables, table: int, mode: str | None) -> Any:
    """Text in mode `ansi`, and pixels in mode `rgb_array`. Mode `human` prints the text."""
    scene = tables._scene(table)
    if mode == "ansi":
        return as_text(scene)
    if mode == "rgb_array":
        from hearts_env.rendering.picture import as_picture

        return as_picture(scene)
    if mode == "human":
        print(as_text(scene), end="\n\n")
    else:
        warnings.warn("render() needs a render_mode: ansi, human or rgb_array.", stacklevel=3)
    return None
