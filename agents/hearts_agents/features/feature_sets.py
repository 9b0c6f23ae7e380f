"""The sets of features that a scorer can read, and working them out for a batch."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from hearts_agents.features import inputs
from hearts_agents.features.general import options, table
from hearts_agents.features.general.constants import general_constants
from hearts_agents.features.inputs import Bytes, options_of
from hearts_agents.options import Ints
from hearts_env import Rules, View
from hearts_env.cards import count
from hearts_env.compiled import Function, each, vector


class FeatureSet:
    """`write_table` and `write_option` are in the dialect, and read `constants(rules)`."""

    def __init__(
        self,
        encoding: dict[str, Any],
        constants: Callable[[Rules], dict[str, Any]],
        write_table: Callable[..., Any],
        write_option: Callable[..., None],
    ) -> None:
        self.encoding, self.constants = encoding, constants
        self.write_table, self.write_option = write_table, write_option

        def write_all(view: Any, out: Any, c: Any) -> None:
            suits = vector(view.seat, 4 * c.suit_size, np.int8)
            notes = vector(view.seat, c.notes_size, np.int64)
            noted, (legal, first) = write_table(view, out, suits, notes, c), options_of(view)
            for place in each(legal * (len(out) > c.table_size)):
                option = vector(place, c.option_size, np.int8)
                write_option(view, option, first + place, suits, noted, c)
                start = c.table_size + c.option_size * count(legal & ((1 << place) - 1))
                for entry in range(c.option_size):
                    out[start + entry] = option[entry]

        self._write_all = Function(write_all, cost=1.5)

    def of_tables(self, view: View) -> Bytes:
        """(n, table features)."""
        write, table_size, _ = _writer(self, view.rules)
        return write(view, np.empty((len(view), table_size), np.int8))

    def of_choices(self, view: View, rows: Ints) -> tuple[Bytes, Bytes]:
        """The features of each row, and of each distinct legal action, whose `rows` are given."""
        write, table_size, option_size = _writer(self, view.rules)
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        size = table_size + option_size * (places.max(initial=0) + 1)
        written = write(view, np.empty((len(view), size), np.int8))
        by_option = written[:, table_size:].reshape(len(view), -1, option_size)
        return written[:, :table_size].copy(), by_option[rows, places]


@lru_cache(maxsize=64)
def _writer(features: FeatureSet, rules: Rules) -> tuple[Function, int, int]:
    constants = features.constants(rules)
    return features._write_all.using(constants), constants["table_size"], constants["option_size"]


CARD_FEATURES = FeatureSet(
    {"name": "card-features", "version": 1, "winners": 1},
    inputs.feature_constants,
    inputs.write_table,
    inputs.write_option,
)
GENERAL_FEATURES = FeatureSet(
    {"name": "general-features", "version": 1},
    general_constants,
    table.write_table,
    options.write_option,
)
