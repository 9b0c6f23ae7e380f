"""Write a player, a feature or an observation once, as for one seat, and run it on both back ends.

docs/compiled.md explains the dialect. Its helpers for sets of cards are in `hearts_env.cards`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.dialect import anywhere, as_number, pick, zero_like
from hearts_env.engine.rules.sight import play_at
from hearts_env.engine.state import BID, DISCARD, MOON, NAME, PASS, PLAY
from hearts_env.engine.vectors import add_layer, append, each, part, total, vector
from hearts_env.game.rules import Rules
from hearts_env.players.compiled import Function, Observation, Player, computed_once
from hearts_env.support.errors import HeartsError
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

__all__ = [
    "BID",
    "DISCARD",
    "MOON",
    "NAME",
    "PASS",
    "PLAY",
    "Function",
    "Observation",
    "Player",
    "add_layer",
    "anywhere",
    "append",
    "as_number",
    "compare_backends",
    "computed_once",
    "each",
    "part",
    "pick",
    "play_at",
    "total",
    "vector",
    "zero_like",
]


def compare_backends(
    work: Callable[[View], NDArray[Any]],
    rules: Rules | str = "standard",
    *,
    tables: int = 32,
    steps: int = 150,
    seed: int = 0,
    tolerance: float = 1e-5,
) -> None:
    """Raise `HeartsError` unless NumPy and Numba agree on `work(view)` throughout random matches.

    Give a player's `ratings`, an observation's `encode`, or a lambda that calls a `Function`.
    """
    rng = np.random.default_rng(seed)
    pair = [
        Tables(rules, tables, seed=seed, episode="match", backend=b) for b in ("numpy", "numba")
    ]
    for step in range(steps):
        first, second = (np.reshape(work(one.view()), (tables, -1)) for one in pair)
        for table, entry in np.argwhere(~np.isclose(first, second, tolerance, tolerance, True)):
            raise HeartsError(
                f"The back ends disagree at step {step}, table {table}, entry {entry}: NumPy gives "
                f"{first[table, entry]} and Numba {second[table, entry]}. See docs/compiled.md."
            )
        # Some tables sit out, so that one batch holds every phase.
        actions, moving = pair[0].view().random_actions(rng), rng.random(tables) < 0.8
        for one in pair:
            one.step(actions, where=moving)
