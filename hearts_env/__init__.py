"""Hearts for reinforcement learning.

Start from `env` for one PettingZoo table, from `gymnasium.make("Hearts-v0")` for one seat against
agents, or from `Tables` for thousands of games at once. `variant` gives the rules, and `make_agent`
the opponents. Importing this package registers the environments, and loads neither torch, Numba nor
JAX.
"""

from hearts_env import cards, compiled
from hearts_env.adapters.environments import env, register_environments, sb3_env
from hearts_env.adapters.minari import to_minari
from hearts_env.adapters.text import Message, TextAgent, action_in_reply, text_observations
from hearts_env.engine.layout import Part
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.game.rules import Rules
from hearts_env.game.variants import register_variant, variant, variant_names
from hearts_env.players.agent import Agent, SimpleAgent
from hearts_env.players.resolver import make_agent
from hearts_env.players.seating import Seating
from hearts_env.players.trajectories import Trajectories, collect
from hearts_env.positions import Position
from hearts_env.sampling.histories import Histories
from hearts_env.sampling.worlds import sample_histories, sample_worlds
from hearts_env.support.errors import (
    AgentError,
    BadChoiceError,
    FileError,
    HeartsError,
    IllegalActionError,
    MalformedActionError,
    RulesError,
)
from hearts_env.support.pickles import answer_for_former_modules, unpickle
from hearts_env.tables.encodings import Encoding, register_encoding
from hearts_env.tables.finished_deals import FinishedDeals
from hearts_env.tables.tables import Tables
from hearts_env.tables.turn import Turn
from hearts_env.tables.view import View

__version__ = "0.2.0"

register_environments()
answer_for_former_modules()

__all__ = [
    "Agent",
    "AgentError",
    "BadChoiceError",
    "Encoding",
    "FileError",
    "FinishedDeals",
    "HeartsError",
    "Histories",
    "IllegalActionError",
    "MalformedActionError",
    "Message",
    "Part",
    "Position",
    "Rules",
    "RulesError",
    "Seating",
    "SimpleAgent",
    "StepResult",
    "Tables",
    "TextAgent",
    "Trajectories",
    "Turn",
    "View",
    "action_in_reply",
    "cards",
    "collect",
    "compiled",
    "env",
    "make_agent",
    "register_encoding",
    "register_variant",
    "sample_histories",
    "sample_worlds",
    "sb3_env",
    "text_observations",
    "to_minari",
    "unpickle",
    "variant",
    "variant_names",
]
