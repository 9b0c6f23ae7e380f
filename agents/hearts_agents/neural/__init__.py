"""Neural players, and what a trainer needs to make one. Importing this package loads torch."""

# ruff: noqa: E402

from hearts_env.support.extras import require

require("train", "torch")

from hearts_agents.features.counting import points_by_kind
from hearts_agents.features.feature_sets import GENERAL_FEATURES
from hearts_agents.features.general.hands import FOR_A_SUIT, hidden_hands
from hearts_agents.features.inputs import hidden_inputs, points_unit
from hearts_agents.features.open_hands import OpenHands
from hearts_agents.features.writing import ONE
from hearts_agents.neural.agent import NeuralAgent
from hearts_agents.neural.checkpoints import (
    Checkpoint,
    load_checkpoint,
    read_tensors,
    write_tensors,
)
from hearts_agents.neural.choices import Choices
from hearts_agents.neural.networks import Network, Trunk, output_layer, register_network
from hearts_agents.search.stakes import match_rewards

# What the critic of a network without features of its own is told: those of `rules-scorer`.
table_features = GENERAL_FEATURES.of_tables
HAND_FEATURES = 4 * FOR_A_SUIT

__all__ = [
    "HAND_FEATURES",
    "ONE",
    "Checkpoint",
    "Choices",
    "Network",
    "NeuralAgent",
    "OpenHands",
    "Trunk",
    "hidden_hands",
    "hidden_inputs",
    "load_checkpoint",
    "match_rewards",
    "output_layer",
    "points_by_kind",
    "points_unit",
    "read_tensors",
    "register_network",
    "table_features",
    "write_tensors",
]
