"""Training by self-play on `Tables`. torch is loaded only when training starts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hearts_env.support.extras import require
from hearts_training.launch import resume, train
from hearts_training.methods.parts import Parts
from hearts_training.registry import register_method
from hearts_training.runs.folder import Run
from hearts_training.settings import Settings
from hearts_training.studies.best_response import LowerBound, exploitability_bound
from hearts_training.studies.comparing import compare
from hearts_training.studies.comparison import Comparison
from hearts_training.studies.plotting import plot
from hearts_training.studies.sweeps import sweep

if TYPE_CHECKING:
    from hearts_training.games.games import Games, Rollout
    from hearts_training.methods.lookahead.method import Lookahead
    from hearts_training.methods.method import Method, Setup
    from hearts_training.methods.optimizer import Optimizer
    from hearts_training.methods.ppo.method import PPO

__all__ = [
    "PPO",
    "Comparison",
    "Games",
    "Lookahead",
    "LowerBound",
    "Method",
    "Optimizer",
    "Parts",
    "Rollout",
    "Run",
    "Settings",
    "Setup",
    "compare",
    "exploitability_bound",
    "plot",
    "register_method",
    "resume",
    "sweep",
    "train",
]

_NEED_TORCH = {
    "Games": "games.games",
    "Rollout": "games.games",
    "Method": "methods.method",
    "Setup": "methods.method",
    "PPO": "methods.ppo.method",
    "Lookahead": "methods.lookahead.method",
    "Optimizer": "methods.optimizer",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require("train", "torch")
    return getattr(import_module(f"{__name__}.{_NEED_TORCH[name]}"), name)
