"""Placing every item in an allowed slot, with each complete placing about equally likely.

One placing comes from a bipartite matching, so the search cannot fail. A Markov chain then turns
random cycles of slots, which leaves the uniform distribution unchanged and can reach every placing.
"""

import numpy as np

from hearts_env.engine.batch import Flags, Ints

# The lengths of the cycles in successive sweeps. Longer ones free seats whose voids interlock.
CYCLES = (2, 2, 3, 2, 2, 3, 2, 4)
ROUNDS = 8


def first_placing(allowed: Flags) -> Ints:
    """(n, slots): an item for each slot, from `allowed` of shape (n, slots, items)."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    n, size, _ = allowed.shape
    slot, item = np.divmod(np.flatnonzero(allowed), size)
    starts = np.searchsorted(slot, np.arange(n * size + 1)).astype(np.int32)
    columns = (slot // size * size + item).astype(np.int32)
    graph = csr_array((np.ones(len(slot), bool), columns, starts), shape=(n * size, n * size))
    matched = maximum_bipartite_matching(graph, perm_type="column")
    assert (matched >= 0).all(), "the real cards are one such placing"
    return matched.reshape(n, size) % size


def shuffled(
    placing: Ints, source: Ints, allowed: Flags, settled: Flags, rng: np.random.Generator
) -> Ints:
    """Run the chain from each placing. `source` is the row of `allowed` that it belongs to."""
    placing, size = placing.copy(), placing.shape[1]
    free = ~settled[source[:, None], placing]
    counts = free.sum(1)
    for count in np.unique(counts[counts > 1]):
        worlds = np.flatnonzero(counts == count)
        # Each world lists its free slots in its own order, so that worlds move independently.
        slots = np.where(free[worlds], rng.random((len(worlds), size)), 2).argsort(1)[:, :count].T
        items, bases = placing[worlds, slots], (source[worlds] * size + slots) * size
        for length in CYCLES * ROUNDS + tuple(range(5, min(count, 11))):
            cycles = rng.permutation(count)[: count // length * length].reshape(length, -1)
            here = items[cycles]
            turned = np.roll(here, 1, axis=0)
            turns = allowed.take(bases[cycles] + turned).all(0)
            # Sitting out now and then stops a chain from swapping back and forth in step.
            turns &= rng.integers(8, size=turns.shape, dtype=np.uint8) > 0
            items[cycles] = np.where(turns, turned, here)
        placing[worlds, slots] = items
    return placing
