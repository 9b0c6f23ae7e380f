"""For critics alone: a position with every hand face up. Seats count from the one to act."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features.general.constants import general_constants
from hearts_agents.features.inputs import Bytes
from hearts_agents.features.open_hands import features
from hearts_agents.features.open_hands.rows import position_rows
from hearts_env import Rules, Tables
from hearts_env.cards import card_mask
from hearts_env.compiled import Function

_WRITE_FEATURES = Function(features.write_features, cost=1)
_WRITE_TAKEN = Function(features.write_taken, cost=0.1)


class OpenHands(NamedTuple):
    """Features have 16 for 1."""

    suits: Bytes  # (n, 4, features), the costliest first
    table: Bytes  # (n, features)
    taken: NDArray[np.float32]  # (n, 3, players): points, as in `points_by_kind`
    may_shoot: NDArray[np.bool_]  # (n, players)

    @staticmethod
    def of(tables: Tables) -> "OpenHands":
        n, players, rows = len(tables), tables.rules.players, position_rows(tables)
        write_features, write_taken = _writers(tables.rules)
        for_a_suit, for_the_table = OpenHands.sizes(players)
        written = write_features(rows, np.empty((n, 4 * for_a_suit + for_the_table), np.int8))
        suits, table = np.split(written, [4 * for_a_suit], 1)
        taken = write_taken(rows, np.empty((n, 4 * players), np.float32)).reshape(n, 4, players)
        return OpenHands(suits.reshape(n, 4, -1), table, taken[:, :3], taken[:, 3] > 0)

    @staticmethod
    def sizes(players: int) -> tuple[int, int]:
        """The features of one suit and of the table, under any rules for so many seats."""
        return (
            players * features.FOR_A_HOLDING + features.FOR_A_SUIT,
            players * features.FOR_A_SEAT + features.FOR_THE_TABLE,
        )


@lru_cache(maxsize=64)
def _writers(rules: Rules) -> tuple[Function, Function]:
    general = general_constants(rules)
    constants = general | {
        "players": rules.players,
        "sides": len(rules.sides),
        "two_decks": rules.two_decks,
        "has_stock": rules.stock != "none",
        "card_unit": general["unit"] / general["ordinary_cards"],
        "moon_cards": card_mask(rules.moon_cards or ()) * (rules.moon != "none"),
    }
    return _WRITE_FEATURES.using(constants), _WRITE_TAKEN.using(constants)
