"""Playing the next update's games in a second process, while this one learns.

A thread would wait for the interpreter's lock at each of torch's and NumPy's small operations.
"""

import multiprocessing
import pickle
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from hearts_env import Agent, Seating, Tables
from hearts_env.support.processes import process_pool
from hearts_training.games import Collected, Games, Order

# The second process takes some seconds to start.
FEWEST_DEALS, FEWEST_MINUTES = 5000, 0.2
SCORERS = ("card-scorer", "rules-scorer")

Pending = Callable[[], list[Collected]]
Starter = Callable[[Order, int], Pending]

_games_of_this_process: list[Games] = []


def worth_playing_ahead(games: Games) -> bool:
    """A user's own code stays in the user's process, where a callback may read or change it."""
    settings = games.settings
    long = (settings.deals or 0) >= FEWEST_DEALS or (settings.minutes or 0) >= FEWEST_MINUTES
    built_in = games.start.network_name in SCORERS and not games.reward
    compiled = all(each.as_compiled_player() for each in games.opponents.values())
    return long and built_in and compiled and not multiprocessing.current_process().daemon


@contextmanager
def playing_ahead(games: Games, baselines: Iterable[Agent]) -> Iterator[Starter]:
    """Until the second process is ready, this one plays the very same games itself."""
    import cloudpickle

    compiled = [each for each in baselines if each.as_compiled_player()]
    start = partial(_adopt, cloudpickle.dumps((replace(games, threads=1), compiled)))
    with process_pool(1, start, "Go on with --resume, or use one thread.") as pool:
        ready = pool.submit(int)
        yield (
            lambda *job: (
                pool.submit(_play, *job).result if ready.done() else partial(games.play, *job)
            )
        )


def _adopt(packed: bytes) -> None:
    # A scheduler signals every process of a job, and the first needs this one until it has saved.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    games, baselines = pickle.loads(packed)
    _games_of_this_process.append(games)
    # On a first run, this caches the players' code while the first process compiles the engine.
    rules = games.start.rules
    Seating(Tables(rules, 1), [games.start.player(), *baselines], [-1] * rules.players)


def _play(order: Order, episodes: int) -> list[Collected]:
    return _games_of_this_process[0].play(order, episodes)
