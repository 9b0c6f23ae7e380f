"""Specs that are not names: commands, Python files and checkpoints. Each loads only when used."""

import re
from pathlib import Path

from hearts_env import Agent, AgentError
from hearts_env.players import build_agent, split_settings


def outside_bot(spec: str) -> Agent | None:
    """`exec:COMMAND`."""
    scheme, colon, command = spec.partition(":")
    if scheme.strip().lower() != "exec" or not colon:
        return None
    from hearts_agents.loading.outside.bot import OutsideBot

    return OutsideBot(command)


def python_file(spec: str) -> Agent | None:
    """`file.py:Class`, with optional settings."""
    target, settings = split_settings(spec)
    match = re.fullmatch(r"(.+\.py)(?::\s*(\w*)\s*)?", target, re.IGNORECASE)
    if match is None or spec.lower().startswith("exec:"):
        return None
    if not match[2]:
        raise AgentError(f"Say which class in {match[1]} is the agent, as in {match[1]}:MyAgent.")
    from hearts_agents.loading.python_file import FileAgent

    return FileAgent(Path(match[1]).expanduser(), match[2], settings)


def checkpoint(spec: str) -> Agent | None:
    """A checkpoint or a run folder, with optional settings."""
    target, settings = (spec, {}) if _exists(spec) else split_settings(spec)
    if not (_exists(target) or re.search(r"[/\\]|\.safetensors$", target)):
        return None
    from hearts_agents.inference.checkpoints import checkpoint_path
    from hearts_agents.loading.checkpoints import checkpoint_agent

    path = checkpoint_path(target)
    return build_agent(
        target,
        lambda temperature=0.0, network="": checkpoint_agent(path, temperature, network=network),
        settings,
    )


def _exists(target: str) -> bool:
    try:
        return bool(target) and Path(target).expanduser().exists()
    except (OSError, RuntimeError):
        return False
