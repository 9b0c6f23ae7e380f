"""What an agent is, how a spec becomes one, and how agents play at tables."""

from hearts_env.players.asking import ask_by_name
from hearts_env.players.chances import SAMPLES, chances_of, stated_chances
from hearts_env.players.resolver import (
    AgentSpec,
    Group,
    agent_groups,
    agent_names,
    build_agent,
    is_installed,
    pinned,
    split_settings,
    version_of,
    with_members,
)
from hearts_env.players.seating import bad_move

__all__ = [
    "SAMPLES",
    "AgentSpec",
    "Group",
    "agent_groups",
    "agent_names",
    "ask_by_name",
    "bad_move",
    "build_agent",
    "chances_of",
    "is_installed",
    "pinned",
    "split_settings",
    "stated_chances",
    "version_of",
    "with_members",
]
