"""The same deal of the same match, with other cards."""

import numpy as np
from numpy.typing import ArrayLike

from hearts_env.support.errors import HeartsError
from hearts_env.tables.tables import Tables


def dealt_again(tables: Tables, rows: ArrayLike, decks: ArrayLike) -> Tables:
    """A copy of some `rows` of tables at which nobody has moved in this deal, dealt from `decks`.

    The deal's number, the totals and the pot stay as they are. `decks` is as `Tables.decks` gives.
    """
    twin, given = tables.copy(rows), np.asarray(decks)
    if given.shape != twin.decks().shape or (np.sort(given) != tables.rules.deck).any():
        raise HeartsError(f"decks must hold {len(twin):,} rows, each with every card in play.")
    if twin.done.any() or twin._batch["event_count"].any() or twin._batch["passed"].any():
        raise HeartsError("A deal can be dealt again only before its first move.")
    twin._batch["deck"][:] = given
    twin._batch.deal(np.arange(len(twin)), None)
    return twin
