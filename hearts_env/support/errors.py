"""The errors raised for bad input. Each message names the cause and the fix."""

from collections.abc import Sequence


class HeartsError(ValueError):
    """Input that this project cannot use. The base of all its errors."""


class RulesError(HeartsError):
    """An unknown variant or option, or options that cannot go together."""


class MalformedActionError(HeartsError):
    """Something that is not an action of these rules at all."""


class IllegalActionError(HeartsError):
    """An action that the rules forbid at this moment."""


class AgentError(HeartsError):
    """An agent that cannot be found, cannot play these rules, or failed while playing.

    `row` is the row of the view at which it failed, if that is known.
    """

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


class BadChoiceError(AgentError):
    """An agent answered every row, but not each with a legal action. It can go on playing.

    `actions` holds its answers, with -1 for the bad ones. The message is about the first of those.
    """

    def __init__(self, message: str, actions: Sequence[int] = (-1,)) -> None:
        self.actions = list(actions)
        super().__init__(message, self.actions.index(-1))


class FileError(HeartsError):
    """A file or folder that is missing, damaged, too new or in the way."""
