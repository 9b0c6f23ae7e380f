"""What an environment does with an illegal action."""

import warnings

from hearts_env.support.checks import one_of
from hearts_env.support.errors import IllegalActionError
from hearts_env.support.pickles import Stored

_ADVICE = (
    "Choose among the actions that the action mask allows. For a checker that ignores masks, make "
    'the environment with on_illegal="substitute".'
)


class IllegalActions(Stored):
    """No penalty is on offer: ending the game for -1 would be cheaper than taking the queen."""

    def __init__(self, on_illegal: str) -> None:
        self.substitute = one_of("on_illegal", on_illegal, ("raise", "substitute")) == "substitute"
        self._warned = False

    def excuse(self, error: IllegalActionError) -> None:
        """Raise `error` with advice or, if legal actions are substituted, warn the first time."""
        if not self.substitute:
            raise IllegalActionError(f"{error} {_ADVICE}") from None
        if not self._warned:
            warnings.warn(f"{error} Such actions are replaced by legal ones.", stacklevel=4)
            self._warned = True
