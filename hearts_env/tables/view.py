"""`View`: what one seat at each of many tables may know."""

from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS, NO_CARD, SUITS, unpack
from hearts_env.engine.backends.batch import Batch, Bytes, Flags, Ints
from hearts_env.engine.backends.choice import batch_type
from hearts_env.engine.backends.numpy.rows import rows_of
from hearts_env.engine.rules.sight import FACTS, known_points
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import (
    DRAW,
    EVENT_SEAT_SHIFT,
    LEAD,
    PHASE_NAMES,
)
from hearts_env.game.rules import Rules
from hearts_env.support.errors import HeartsError
from hearts_env.support.pickles import Stored
from hearts_env.tables.memory import Memory
from hearts_env.tables.refusals import why_illegal
from hearts_env.tables.stored import restored_batch, stored_batch

Value = TypeVar("Value")


class Events(NamedTuple):
    """The public events of a deal in order, each array (n, longest deal).

    After the last event `seats` is -1. A draw has `actions` -1 and its card count in `draws`.
    `leads` marks the first card of each trick. Passes and discards are not public.
    """

    seats: Ints
    actions: Ints
    draws: Ints
    leads: Flags


class Packed(NamedTuple):
    """The default observation with its 0s and 1s still in masks, lowest bit first.

    There is a mask for each plane of 52 cards, and then one for each part that is made of flags.
    """

    masks: Ints
    numbers: Bytes


class EarlierDeals(NamedTuple):
    """The finished deals of each row's match, in the order played.

    Row `i` of `deals` is what the seat of row `rows[i]` knew once that deal had been scored.
    """

    rows: Ints
    deals: "View"


class Encoder(Protocol):
    """All that a view needs of an `Encoding`."""

    def encode(self, view: "View") -> NDArray[Any]: ...


class _Known(Generic[Value]):
    """A fact of `sight`, or else a field of the tables, worked out when it is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, view: None, owner: type) -> "_Known[Value]": ...
    @overload
    def __get__(self, view: "View", owner: type) -> Value: ...
    def __get__(self, view: "View | None", owner: type) -> Any:
        if view is None:
            return self
        if self._name in FACTS:
            values = view._fact(self._name)
        else:
            values = view._batch[self._name].astype(np.int64, order="C")
        return vars(view).setdefault(self._name, values)


class View(Stored):
    """What one seat knows at each of `n` tables. It is a copy in which all else has been erased.

    A set of cards is a 64-bit mask, as in `hearts_env.cards`. An array has shape (n,), or (n,
    players) if it has an entry for each seat. Seats keep the table's numbering. The value -1 stands
    for no card, no suit or no seat. With two decks, a field named `x_twice` holds the cards that
    are in `x` twice. Indexing a view gives the view of some of its rows.

    >>> from hearts_env import Tables
    >>> from hearts_env.cards import card_names
    >>> view = Tables("standard", 2, seed=0).view()
    >>> " ".join(card_names(view.hand[0]))
    '2C 8C JC 5D 8D 9H KH 3S 7S 9S JS KS AS'
    >>> view[0].hand_sizes.tolist()
    [[13, 13, 13, 13]]
    """

    rules: Rules
    """The rules that the tables follow."""
    seat: Ints
    """The seat whose view this is."""

    to_act = _Known[Ints]()
    """The seat whose turn it is."""
    deal = _Known[Ints]()
    """The deal's number, which sets the pass and the eldest seat."""
    deals_played = _Known[Ints]()
    """The number of deals that the match has finished."""
    totals = _Known[Ints]()
    """Each seat's total before this deal. In the view of a finished deal, it includes that deal."""
    scores = _Known[Ints]()
    """Each seat's score for this deal, once the deal is finished."""

    hand = _Known[Ints]()
    """The cards that this seat holds."""
    hand_twice = _Known[Ints]()
    hand_sizes = _Known[Ints]()
    """The number of cards that each seat holds."""
    legal_cards = _Known[Ints]()
    """The cards that this seat may choose now. It is empty unless the seat is to act."""
    pass_offset = _Known[Ints]()
    """How many seats to the left the cards go, from 0 (no pass) to players - 1 (right)."""
    passed = _Known[Ints]()
    """The cards that this seat has chosen to pass."""
    passed_twice = _Known[Ints]()
    received = _Known[Ints]()
    """The cards that were passed to this seat. It is empty until the pass is complete."""
    received_twice = _Known[Ints]()
    unseen = _Known[Ints]()
    """The cards of which a copy may lie in another hand, the stock or an unseen widow.

    Cards that this seat passed are among them until they are played.
    """
    penalty_suit = _Known[Ints]()
    """The suit that costs points. It is hearts, but in an auction it is -1 until it is named."""
    broken = _Known[Flags]()
    """Whether the penalty suit has been broken."""

    trick = _Known[Ints]()
    """The card that each seat has played to the current trick."""
    trick_cards = _Known[Ints]()
    """The cards in the current trick, as one mask."""
    winning_card = _Known[Ints]()
    """The card that is winning the current trick."""
    leader = _Known[Ints]()
    """The seat that leads the current trick."""
    led_suit = _Known[Ints]()
    """The suit that was led to the current trick."""
    stake = _Known[Ints]()
    """The points in the current trick, and in any cards that wait for its winner."""
    played = _Known[Ints]()
    """The cards that each seat has played in this deal, including the current trick."""
    gone = _Known[Ints]()
    """The cards that any seat has played."""
    gone_twice = _Known[Ints]()
    taken = _Known[Ints]()
    """The cards that each seat has taken face up."""
    taken_twice = _Known[Ints]()
    tricks = _Known[Ints]()
    """The number of tricks that each seat has won."""
    tricks_done = _Known[Ints]()
    """The number of tricks that have been completed."""

    stock_size = _Known[Ints]()
    """The number of cards left in the stock."""
    draws = _Known[Ints]()
    """The number of cards that each seat has drawn from the stock."""
    drawn = _Known[Ints]()
    """The cards that this seat has drawn from the stock."""
    widow_seat = _Known[Ints]()
    """The seat that has taken the widow."""
    widow = _Known[Ints]()
    """The cards of the widow. It is empty unless this seat has seen them."""
    widow_twice = _Known[Ints]()
    discards = _Known[Ints]()
    """The cards that this seat has discarded after taking the widow."""
    waiting = _Known[Ints]()
    """The cards of cancelled tricks, which go to the next winner."""
    waiting_twice = _Known[Ints]()
    pot = _Known[Ints]()
    """The number of chips in the pot."""
    bids = _Known[Ints]()
    """Each seat's bid in an auction: 0 for `no bid`, and -1 if the seat has not been asked."""
    bidder = _Known[Ints]()
    """The seat that has bid highest, or that kept the right to name the suit from a past deal."""

    def __init__(
        self,
        rules: Rules,
        seat: Ints,
        hidden: Batch,
        encoding: Encoder | None = None,
        memory: Memory | None = None,
    ) -> None:
        self.rules, self.seat, self._batch, self._encoding = rules, seat, hidden, encoding
        self._memory = memory

    def __getstate__(self) -> dict[str, Any]:
        state = {"rules": self.rules, "seat": self.seat, "encoding": self._encoding}
        memory = self._memory and self._memory.stored()
        return state | {"batch": stored_batch(self._batch), "memory": memory}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rules = state["rules"]
        batch = restored_batch(state.get("batch") or state["_batch"], rules)
        memory = Memory.restored(state["memory"], rules) if state.get("memory") else None
        View.__init__(self, rules, state["seat"], batch, state.get("encoding"), memory)

    def __len__(self) -> int:
        return self._batch.size

    def __getitem__(self, rows: Any) -> "View":
        """The view of some rows, chosen by an index, a slice, a list or a mask."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        memory = self._memory and self._memory.of_tables(chosen)
        return View(self.rules, self.seat[chosen], self._batch.take(chosen), self._encoding, memory)

    def __repr__(self) -> str:
        return f"<View of {len(self):,} {self.rules.name} table{'s' * (len(self) != 1)}>"

    @property
    def whole_match(self) -> bool:
        """Whether the episode is a match, so that the totals matter."""
        return self._batch.spec.match

    @cached_property
    def phase(self) -> NDArray[np.str_]:
        """The phase of each row: `pass`, `bid`, `name`, `discard`, `play`, `moon` or `over`."""
        return np.array(PHASE_NAMES).take(self._batch["phase"])

    def in_phase(self, *phases: str) -> Flags:
        """Return which rows are in one of the named phases. It is faster than comparing `phase`."""
        wanted = sum(1 << PHASE_NAMES.index(phase) for phase in phases)
        return (wanted >> self._batch["phase"].astype(np.int64)) & 1 == 1

    @cached_property
    def voids(self) -> Flags:
        """Which suits the play has shown each seat to lack, in shape (n, players, 4)."""
        players = self.rules.players
        return unpack(self._batch["voids"], len(SUITS) * players).reshape(
            len(self), players, len(SUITS)
        )

    @cached_property
    def points(self) -> Ints:
        """The points that each seat has taken in this deal, except other seats' face-down cards."""
        seats = range(self.rules.players)
        return np.stack([known_points(*self._position, other) for other in seats], axis=1)

    @cached_property
    def took_moon_card(self) -> Flags:
        """Whether each seat has taken a card that a moon needs, as far as this seat knows."""
        return unpack(self._fact("moon_takers"), self.rules.players)

    @cached_property
    def events(self) -> Events:
        """The deal's public events in order, as the arrays `seats`, `actions`, `draws` and `leads`.

        Each has shape (n, longest deal). After the last event `seats` is -1. A draw has the action
        -1, and its number of cards in `draws`. `leads` marks the first card of each trick.
        """
        events = self._batch["events"].astype(np.int64, order="C")
        happened = np.arange(events.shape[1]) < self._batch["event_count"][:, None]
        events[~happened] = -1
        code = events & LEAD - 1
        return Events(
            seats=events >> EVENT_SEAT_SHIFT,
            actions=np.where(code < DRAW, code, NO_CARD),
            draws=np.where(happened & (code >= DRAW), code - DRAW, 0),
            leads=happened & (events & LEAD != 0),
        )

    @property
    def remembers(self) -> bool:
        """Whether `earlier` can be read. It cannot in a match whose tables keep no memory."""
        return self._memory is not None or not self.whole_match

    @cached_property
    def earlier(self) -> EarlierDeals:
        """The finished deals of the match, for an agent or an encoding that `remembers`."""
        if not self.remembers:
            raise HeartsError(
                "This view holds no earlier deals. Set `remembers = True` in the class of your "
                "agent or encoding, or make the tables with memory=True."
            )
        rows, deals = self._memory or Memory.empty(self._batch)
        return EarlierDeals(rows, View(self.rules, self.seat[rows], deals))

    def on_backend(self, backend: str) -> "View":
        """The same view, for which compiled functions run on `numpy` or on `numba`."""
        stored = stored_batch(self._batch) | {"backend": batch_type(backend).name}
        batch = restored_batch(stored, self.rules)
        return View(self.rules, self.seat, batch, self._encoding, self._memory)

    def action_mask(self) -> Flags:
        """Return which actions are legal, in shape (n, actions). None is, out of turn."""
        return self._batch.action_mask(None)

    def distinct_actions(self) -> Flags:
        """Return the action mask with only the lowest card of each run of equivalent cards.

        Cards are equivalent if they have the same suit and value, and no card that is still in play
        lies between them.
        """
        mask = self.action_mask()
        mask[:, :N_CARDS] = unpack(self._fact("distinct_cards"))
        return mask

    def random_actions(self, rng: np.random.Generator) -> Ints:
        """Return a uniformly random legal action for each row in which the seat is to act."""
        return self._batch.random_actions((rng.random(len(self)) * 2.0**63).astype(np.int64))

    def why_illegal(self, action: int) -> str:
        """Return the rule that forbids an illegal action, in words. The view must have one row."""
        return why_illegal(self.rules, self._batch, int(self.seat[0]), action)

    def observe(self, encoding: Encoder | None = None) -> NDArray[Any]:
        """Return the observations in `encoding`, in shape (n, size).

        The default is the encoding of the view's tables. The views that environments and
        tournaments give to agents use the `default` encoding.
        """
        if (encoding := encoding or self._encoding) is None:
            return self._batch.observe(self.seat, None)
        return encoding.encode(View(self.rules, self.seat, self._batch, None, self._memory))

    def observe_packed(self) -> Packed:
        """Return the default observation with its 0s and 1s packed into 64-bit masks."""
        packed = empty_packed(self._batch)
        self._batch.observe_packed(self.seat, *packed)
        return packed

    def _fact(self, name: str) -> Any:
        return FACTS[name](*self._position)

    @cached_property
    def _position(self) -> tuple[Spec, Any, Ints]:
        """The arguments that rules of the engine take."""
        return self._batch.spec, rows_of(self._batch), self.seat


def empty_packed(batch: Batch) -> Packed:
    return Packed(
        np.empty((batch.size, len(batch.layout.widths)), np.int64),
        np.empty((batch.size, batch.layout.numbers), np.int8),
    )
