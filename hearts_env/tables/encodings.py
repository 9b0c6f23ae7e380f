"""Encodings: how a `View` becomes an array of numbers for a learner."""

from abc import ABC, abstractmethod
from importlib.metadata import entry_points
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS
from hearts_env.engine.layout import Part, layout_of
from hearts_env.engine.spec import longest_deal
from hearts_env.game.rules import Rules
from hearts_env.support.checks import brief, one_of
from hearts_env.support.errors import HeartsError
from hearts_env.support.pickles import Stored
from hearts_env.tables.view import View


class Encoding(Stored, ABC):
    """The base class for observations of your own.

    An encoding reads a `View`, which holds no hidden card, so it cannot leak one.

    >>> from hearts_env import Encoding, Part, Tables, cards
    >>> class HandOnly(Encoding):
    ...     def parts(self, rules):
    ...         return [Part("hand", 52)]
    ...
    ...     def encode(self, view):
    ...         return cards.unpack(view.hand)
    >>> Tables("standard", 8, encoding=HandOnly()).observe().shape
    (8, 52)
    """

    name = "custom"
    """The name under which settings and checkpoints refer to this encoding."""
    version = 1
    """Raise this whenever the same view would be encoded as other numbers."""
    remembers = False
    """Whether `encode` reads `view.earlier`."""

    @abstractmethod
    def parts(self, rules: Rules) -> list[Part]:
        """Return the named parts of one observation in order, with their sizes and bounds."""

    @abstractmethod
    def encode(self, view: View) -> NDArray[Any]:
        """Return an observation for each row of the view, in shape (n, size)."""

    def slices(self, rules: Rules) -> dict[str, slice]:
        """Return each part's slice by its name, as in `observation[..., slices["hand"]]`."""
        parts = self.parts(rules)
        ends = accumulate(part.size for part in parts)
        return {p.name: slice(end - p.size, end) for p, end in zip(parts, ends, strict=True)}

    def size(self, rules: Rules) -> int:
        """Return the length of one observation."""
        return sum(part.size for part in self.parts(rules))


class DefaultEncoding(Encoding):
    """All that a strong player uses, as planes of 52 cards, flags and small numbers."""

    name = "default"

    def parts(self, rules: Rules) -> list[Part]:
        return list(layout_of(rules).parts)

    def encode(self, view: View) -> NDArray[np.int8]:
        return view._batch.observe(view.seat, None)


class HistoryEncoding(Encoding):
    """The default encoding, followed by every public event of the deal in order."""

    name = "history"

    def parts(self, rules: Rules) -> list[Part]:
        events = longest_deal(rules)
        return [
            *layout_of(rules).parts,
            Part("event_seats", events, -1, rules.players - 1),
            Part("event_actions", events, -1, len(rules.action_names) - 1),
            Part("event_draws", events * (rules.stock != "none"), 0, N_CARDS),
        ]

    def encode(self, view: View) -> NDArray[np.int8]:
        seats, actions, draws, _ = view.events
        places = np.where(seats < 0, -1, (seats - view.seat[:, None]) % view.rules.players)
        blocks = [
            view.observe(DefaultEncoding()),
            places,
            actions,
            *([draws] * (view.rules.stock != "none")),
        ]
        return np.concatenate(blocks, axis=1, dtype=np.int8, casting="unsafe")


_ENCODINGS: dict[str, Encoding] = {
    each.name: each for each in (DefaultEncoding(), HistoryEncoding())
}


def register_encoding(encoding: Encoding) -> None:
    """Let settings and checkpoints use `encoding` under its `name`.

    An installed package can list its class under the entry point group `hearts_env.encodings`.
    """
    if not isinstance(encoding, Encoding):
        raise HeartsError(f"Register an instance of a subclass of Encoding, not {brief(encoding)}.")
    if encoding.name in _ENCODINGS:
        raise HeartsError(f"There is already an encoding named {encoding.name!r}. Set its name.")
    _ENCODINGS[encoding.name] = encoding


def find_encoding(encoding: str | Encoding) -> Encoding:
    if isinstance(encoding, Encoding):
        return encoding
    if isinstance(encoding, str) and encoding in _ENCODINGS:
        return _ENCODINGS[encoding]
    installed = {each.name: each for each in entry_points(group="hearts_env.encodings")}
    name = one_of("encoding", encoding, [*_ENCODINGS, *installed])
    return _ENCODINGS[name] if name in _ENCODINGS else installed[name].load()()
