"""What a match's score sheet alone tells: who has won, and whether it can be so."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import unpack
from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.scoring import least, seats_with, survivors
from hearts_env.engine.spec import spec_of
from hearts_env.game.rules import Rules
from hearts_env.support.errors import HeartsError


def match_winners(rules: Rules, totals: NDArray[Any]) -> Flags:
    """Which seats win a match that has ended with these totals. Both are (..., players)."""
    r = spec_of(rules, "match", "relative", "deal", False)
    t: Any = SimpleNamespace(totals=np.moveaxis(totals, -1, 0))
    seats = seats_with(r, t.totals, least(r, t.totals)) if r.lowest_wins else survivors(r, t)
    return unpack(seats, rules.players)


def check_partners(rules: Rules, totals: Ints) -> None:
    """Refuse totals, (..., players), in which two partners differ."""
    if rules.teams and (totals != totals[..., np.arange(rules.players) % rules.teams]).any():
        partners = ", ".join(" + ".join(map(str, side)) for side in rules.sides)
        raise HeartsError(
            "Partners score together, so their totals must be equal. Give each seat its team's "
            f"total, going round the table. The teams are the seats {partners}."
        )
