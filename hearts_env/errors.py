"""The errors raised for bad input. Each message names the cause and the fix."""


class HeartsError(ValueError):
    """Input that this project cannot use. The base of all its errors."""


class RulesError(HeartsError):
    """An unknown variant or option, or options that cannot go together."""


class MalformedActionError(HeartsError):
    """Something that is not an action of these rules at all."""


class IllegalActionError(HeartsError):
    """An action that the rules forbid at this moment."""


class AgentError(HeartsError):
    """An agent that cannot be found, cannot play these rules, or failed while playing."""


class FileError(HeartsError):
    """A file or folder that is missing, damaged, too new or in the way."""
