"""`View`: what one seat at each of many tables may know."""

from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS, NO_CARD, SUITS, unpack
from hearts_env.engine.backends.batch import Batch, Bytes, Flags, Ints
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
    """What a seat knows at each of `n` tables. It is a copy, with all else erased.

    Sets of cards are int64 masks. Arrays are (n,), or (n, players) where marked "by seat", with
    seats in their table numbering. -1 stands for no card, no suit or nobody. With two decks,
    `x_twice` holds the cards that are in `x` twice.
    """

    rules: Rules
    seat: Ints
    """Whose view it is."""

    to_act = _Known[Ints]()
    deal = _Known[Ints]()
    """The deal's number, which sets the pass and the eldest seat."""
    deals_played = _Known[Ints]()
    totals = _Known[Ints]()
    """By seat, before this deal is scored. The view of a finished deal includes it."""
    scores = _Known[Ints]()
    """By seat, once the deal is finished."""

    hand = _Known[Ints]()
    hand_twice = _Known[Ints]()
    hand_sizes = _Known[Ints]()
    """By seat."""
    legal_cards = _Known[Ints]()
    """Empty unless the seat is to act."""
    pass_offset = _Known[Ints]()
    """How many seats to the left the cards go, from 0 (no pass) to players - 1 (right)."""
    passed = _Known[Ints]()
    passed_twice = _Known[Ints]()
    received = _Known[Ints]()
    """The cards passed to this seat. Empty until the pass is complete."""
    received_twice = _Known[Ints]()
    unseen = _Known[Ints]()
    """The cards of which a copy may lie in another hand, the stock or an unseen widow.

    Cards that this seat passed are among them until they are played.
    """
    penalty_suit = _Known[Ints]()
    """Hearts, except in an auction, where it is -1 until it is settled."""
    broken = _Known[Flags]()
    """Whether the penalty suit has been broken."""

    trick = _Known[Ints]()
    """By seat: the card played to the current trick."""
    trick_cards = _Known[Ints]()
    winning_card = _Known[Ints]()
    """The card that is winning the current trick."""
    leader = _Known[Ints]()
    led_suit = _Known[Ints]()
    stake = _Known[Ints]()
    """The points in the current trick, and in any cards that wait for its winner."""
    played = _Known[Ints]()
    """By seat: the cards played in this deal, the current trick included."""
    gone = _Known[Ints]()
    """The cards that any seat has played."""
    gone_twice = _Known[Ints]()
    taken = _Known[Ints]()
    """By seat: the cards that it has taken face up."""
    taken_twice = _Known[Ints]()
    tricks = _Known[Ints]()
    """By seat: how many it has won."""
    tricks_done = _Known[Ints]()

    stock_size = _Known[Ints]()
    draws = _Known[Ints]()
    """By seat: how many cards it has drawn."""
    drawn = _Known[Ints]()
    widow_seat = _Known[Ints]()
    widow = _Known[Ints]()
    """Empty unless this seat has seen it."""
    widow_twice = _Known[Ints]()
    discards = _Known[Ints]()
    waiting = _Known[Ints]()
    """The cards of cancelled tricks, which go to the next winner."""
    waiting_twice = _Known[Ints]()
    pot = _Known[Ints]()
    bids = _Known[Ints]()
    """By seat, in an auction: 0 for `no bid`, and -1 for a seat that has not been asked."""
    bidder = _Known[Ints]()
    """Who has bid highest, or holds the right to name the suit from an earlier deal."""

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
        """`pass`, `bid`, `name`, `discard`, `play`, `moon` or `over`."""
        return np.array(PHASE_NAMES).take(self._batch["phase"])

    def in_phase(self, *phases: str) -> Flags:
        """Which rows are in one of the named phases. Faster than comparing `phase`."""
        wanted = sum(1 << PHASE_NAMES.index(phase) for phase in phases)
        return (wanted >> self._batch["phase"].astype(np.int64)) & 1 == 1

    @cached_property
    def voids(self) -> Flags:
        """(n, players, 4): the suits that the play has shown each seat to lack."""
        players = self.rules.players
        return unpack(self._batch["voids"], len(SUITS) * players).reshape(
            len(self), players, len(SUITS)
        )

    @cached_property
    def points(self) -> Ints:
        """By seat: points taken in this deal, without those that another seat took face down."""
        seats = range(self.rules.players)
        return np.stack([known_points(*self._position, other) for other in seats], axis=1)

    @cached_property
    def took_moon_card(self) -> Flags:
        """By seat: whether it has taken a moon card, as far as this seat knows."""
        return unpack(self._fact("moon_takers"), self.rules.players)

    @cached_property
    def events(self) -> Events:
        """The deal's public events in order: plays, draws, bids and other calls."""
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

    @cached_property
    def earlier(self) -> EarlierDeals:
        """The finished deals of the match, for an agent or an encoding that `remembers`."""
        if self._memory is None and self.whole_match:
            raise HeartsError(
                "This view holds no earlier deals. Set `remembers = True` in the class of your "
                "agent or encoding, or make the tables with memory=True."
            )
        rows, deals = self._memory or Memory.empty(self._batch)
        return EarlierDeals(rows, View(self.rules, self.seat[rows], deals))

    def action_mask(self) -> Flags:
        """(n, actions): which actions are legal. All false where the seat is not to act."""
        return self._batch.action_mask(None)

    def distinct_actions(self) -> Flags:
        """The action mask, with only the lowest of any cards that are as good as each other.

        Such cards have the same suit and worth, and no card still in play lies between them.
        """
        mask = self.action_mask()
        mask[:, :N_CARDS] = unpack(self._fact("distinct_cards"))
        return mask

    def random_actions(self, rng: np.random.Generator) -> Ints:
        """(n,): a uniformly random legal action for each row where the seat is to act."""
        return self._batch.random_actions((rng.random(len(self)) * 2.0**63).astype(np.int64))

    def why_illegal(self, action: int) -> str:
        """For a view of one row: the rule that forbids an action which its mask rules out."""
        return why_illegal(self.rules, self._batch, int(self.seat[0]), action)

    def observe(self, encoding: Encoder | None = None) -> NDArray[Any]:
        """(n, size): the observation in `encoding`, by default in that of the view's tables.

        The views that environments and tournaments give to agents use the default encoding.
        """
        if (encoding := encoding or self._encoding) is None:
            return self._batch.observe(self.seat, None)
        return encoding.encode(View(self.rules, self.seat, self._batch, None, self._memory))

    def observe_packed(self) -> Packed:
        """The default observation, with its bits packed into masks."""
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
