"""Hearts as text, for language models: what a seat is told, and what its reply means."""

from hearts_env.adapters.text.agent import Message, TextAgent
from hearts_env.adapters.text.replies import action_in_reply
from hearts_env.adapters.text.wording import text_observations

__all__ = ["Message", "TextAgent", "action_in_reply", "text_observations"]
