"""Pickles that outlive the layout of the code.

Our classes are pickled as `hearts_env.unpickle(name)` and a versioned state. Pickles of version 1
name the modules of their day, which still answer for every class in the one table below.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from hearts_env.support.files import check_version

VERSION = 2

_HOMES = {
    "hearts_env.game.rules": "Rules",
    "hearts_env.game.card_options": "CardPoints",
    "hearts_env.engine.rules.rewards": "StepResult",
    "hearts_env.tables.tables": "Tables",
    "hearts_env.tables.view": "View Events Packed",
    "hearts_env.tables.turn": "Turn",
    "hearts_env.tables.encodings": "Encoding DefaultEncoding HistoryEncoding",
    "hearts_env.tables.deck_queues": "DeckQueues",
    "hearts_env.tables.stored": "NumbaBatch NumpyBatch",
    "hearts_env.players.agent": "Agent SimpleAgent",
    "hearts_env.adapters.aec": "HeartsEnv",
    "hearts_env.adapters.illegal": "IllegalActions",
    "hearts_env.adapters.learner_tables": "LearnerTables",
    "hearts_env.adapters.one_table": "OneTable",
    "hearts_env.adapters.sb3": "HeartsVecEnv",
    "hearts_env.adapters.single": "HeartsGymEnv",
    "hearts_env.adapters.vector": "HeartsVectorEnv",
    "hearts_agents.scripted.baselines": "RandomAgent DuckAgent",
    "hearts_agents.scripted.heuristic": "HeuristicAgent",
    "hearts_agents.scripted.shooter": "ShooterAgent",
    "hearts_agents.scripted.styles": "StyledAgent",
    "hearts_agents.search.rollouts": "MonteCarloAgent MatchMonteCarloAgent",
    "hearts_agents.shipped.players": "MoonChoosingPolicy ShippedPolicy",
    "hearts_agents.inference.policies": "ScorerPolicy GeneralPolicy PerceptronPolicy SampledPolicy",
    "hearts_agents.search.belief": "TrainedBelief",
    "hearts_agents.search.guided": "PolicySearchAgent",
    "hearts_agents.search.expert": "ExpertAgent",
    "hearts_agents.shipped.expert": "QuietFirstPolicy",
    "hearts_agents.neural.checkpoints": "CheckpointAgent",
    "hearts_agents.loading.outside.bot": "OutsideBot",
    "hearts_agents.loading.python_file": "FileAgent",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
_RENAMED = {"GivenDecks": "DeckQueues"}
_FORMER_MODULES = """
    hearts_env.agent hearts_env.encodings hearts_env.given_decks hearts_env.rules hearts_env.turn
    hearts_env.view hearts_env.engine.numba_batch hearts_env.engine.numpy_batch
    hearts_env.engine.rewards hearts_agents.neural.search hearts_agents.baselines
    hearts_agents.heuristic hearts_agents.shooter hearts_agents.python_file
    hearts_agents.outside.bot
"""


class Stored:
    """A class of the table. Users' subclasses are pickled under their own names, as ever."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        kind = type(self)
        if _HOME_OF.get(kind.__name__) != kind.__module__:
            return super().__reduce_ex__(protocol)
        state: Any = self.__getstate__() or {}
        return unpickle, (kind.__name__, VERSION), state

    def __setstate__(self, state: Any) -> None:
        """Takes the state of any version."""
        vars(self).update(state)


def unpickle(name: str, version: int) -> Any:
    """For `pickle` alone: an empty object of one of this project's classes."""
    check_version(f"This pickled {name}", version, VERSION)
    return object.__new__(_find(name))


unpickle.__module__ = "hearts_env"


def answer_for_former_modules() -> None:
    for name in _FORMER_MODULES.split():
        former = sys.modules.setdefault(name, ModuleType(name))
        vars(former)["__getattr__"] = _find


def _find(name: str) -> Any:
    name = _RENAMED.get(name, name)
    if name not in _HOME_OF:
        raise AttributeError(name)
    return getattr(import_module(_HOME_OF[name]), name)
