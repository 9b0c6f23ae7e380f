"""`TextAgent`: a player that reads a position and writes a reply."""

from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from hearts_env.adapters.text.replies import action_in_reply
from hearts_env.adapters.text.wording import NEWEST_WORDING, refusal_in_words, text_observations
from hearts_env.players.agent import Agent
from hearts_env.support.checks import brief, whole_number
from hearts_env.support.errors import AgentError, BadChoiceError, HeartsError
from hearts_env.tables.view import View

MOST_RETRIES = 100
MOST_AT_ONCE = 256


class Message(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class TextAgent(Agent):
    """Each choice is a conversation of its own. A forced move is made without one.

    Args:
        retries: how often a reply that is no legal move is told why and asked again.
        parallel: how many conversations may go on at once, each in a thread.
        wording: the version of the text.
    """

    cost = 1e6

    def __init__(self, retries: int = 2, parallel: int = 1, wording: int = NEWEST_WORDING) -> None:
        self.retries = whole_number("retries", retries, 0, MOST_RETRIES, AgentError)
        self.rows_at_once = whole_number("parallel", parallel, 1, MOST_AT_ONCE, AgentError)
        self.wording = whole_number("wording", wording, 1, NEWEST_WORDING, AgentError)
        self.fingerprint = f"wording-{self.wording}"

    @abstractmethod
    def reply(self, messages: list[Message], seed: int) -> str:
        """The player's next words. Any sampling should start from `seed`."""

    def act(self, view: View, rng: np.random.Generator) -> NDArray[np.int64]:
        mask = view.action_mask()
        actions, asked = mask.argmax(1), np.flatnonzero(mask.sum(1) > 1)
        views, seeds = [view[row] for row in asked], [int(rng.integers(2**31)) for _ in asked]
        pool = ThreadPoolExecutor(self.rows_at_once)
        try:
            outcomes = list(pool.map(self._converse, views, seeds))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        actions[asked] = [action for action, _ in outcomes]
        if faults := [fault for _, fault in outcomes if fault]:
            raise BadChoiceError(faults[0], actions.tolist())
        return actions

    def _converse(self, view: View, seed: int) -> tuple[int, str | None]:
        """The action, or -1 and what was wrong with the last reply."""
        (observation,) = text_observations(view, wording=self.wording)
        legal = [view.rules.action_names[each] for each in np.flatnonzero(view.action_mask())]
        messages: list[Message] = [{"role": "user", "content": observation}]
        for _ in range(1 + self.retries):
            reply = self.reply([*messages], seed)
            try:
                return action_in_reply(reply, view), None
            except HeartsError as refusal:
                fault = str(refusal)
            messages.append({"role": "assistant", "content": reply})
            messages.append({"role": "user", "content": refusal_in_words(fault, legal)})
        return -1, f"It gave no legal move. Its last reply, {brief(reply)}, was told: {fault}"
