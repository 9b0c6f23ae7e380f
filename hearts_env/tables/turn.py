"""`Turn`: one row of a `View`, with names in place of numbers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hearts_env.cards import CARD_NAMES, N_CARDS, SUITS, card_names
from hearts_env.game.rules import Rules
from hearts_env.tables.view import View


@dataclass(frozen=True)
class Turn:
    """What one seat knows at one decision, with names for cards. A `SimpleAgent` is given this.

    Seats keep the table's numbering. The fields from `stock_size` to `penalty_suit` keep their
    defaults unless the rules have the mechanism that they describe.
    """

    rules: Rules = field(repr=False)
    seat: int
    """The seat that is to act."""
    phase: str
    """`pass`, `bid`, `name`, `discard`, `play` or `moon`."""
    pass_offset: int
    """Where the cards go: 1 is left, -1 is right, half the seats is across, and 0 is no pass."""
    hand: list[str]
    """The cards that the seat holds, such as `TD`."""
    passed: list[str]
    """The cards that it has chosen to pass so far. They have left `hand`."""
    received: list[str]
    """The cards that were passed to it."""
    tricks: list[list[tuple[int, str]]]
    """Each trick as (seat, card) pairs in the order played. The current trick comes last."""
    trick: list[tuple[int, str]]
    """The current trick, which is empty if the seat is to lead."""
    legal: list[str]
    """The names of the actions to choose from."""
    totals: list[int]
    """Each seat's total in the match."""
    points: list[int]
    """The points that each seat has taken in this deal."""
    hand_sizes: list[int]
    """The number of cards that each seat holds."""
    deal: int
    deals_played: int

    stock_size: int = 0
    drawn: list[str] = field(default_factory=list)
    draws: list[tuple[int, int, int]] = field(default_factory=list)
    """Each draw from the stock, as (cards played before it, seat, cards drawn)."""
    widow_seat: int | None = None
    widow: list[str] = field(default_factory=list)
    discards: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    pot: int = 0
    bids: list[tuple[int, int]] = field(default_factory=list)
    """Each bid as (seat, chips), where 0 chips is `no bid`."""
    bidder: int | None = None
    penalty_suit: str | None = "H"

    earlier: list["Turn"] = field(default_factory=list)
    """The finished deals of the match, oldest first, if the agent `remembers`."""
    scores: list[int] | None = None
    """Each seat's score, in one of those finished deals."""
    refused: list[tuple[str, str]] = field(default_factory=list)
    """Each illegal answer to this turn as (answer, reason), if the agent is being asked again."""


def turns_of(view: View, earlier: bool = False) -> list[Turn]:
    """Each row of a view as a `Turn`, with the `earlier` deals of its match if they are wanted."""
    return [turn_from(view.rules, fields) for fields in turn_fields(view, earlier)]


def turn_from(rules: Rules, fields: dict[str, Any]) -> Turn:
    if "earlier" in fields:
        fields = fields | {"earlier": [Turn(rules, **deal) for deal in fields["earlier"]]}
    return Turn(rules, **fields)


def turn_fields(view: View, earlier: bool = False) -> list[dict[str, Any]]:
    """The fields of each row's `Turn` that the rules use, ready for JSON."""
    rules, names = view.rules, np.array(view.rules.action_names)
    plays, draws, bids = _histories(view)
    offsets = np.array([0, *range(1, rules.players - 1), -1])
    columns: dict[str, Any] = {
        "seat": view.seat.tolist(),
        "phase": view.phase.tolist(),
        "pass_offset": (
            offsets[view.pass_offset] if rules.players > 2 else view.pass_offset
        ).tolist(),
        "hand": _named(view.hand, view.hand_twice),
        "passed": _named(view.passed, view.passed_twice),
        "received": _named(view.received, view.received_twice),
        "tricks": plays,
        "trick": [p[-1] if led >= 0 else [] for p, led in zip(plays, view.led_suit, strict=True)],
        "legal": [names[row].tolist() for row in view.action_mask()],
        "totals": view.totals.tolist(),
        "points": view.points.tolist(),
        "hand_sizes": view.hand_sizes.tolist(),
        "deal": view.deal.tolist(),
        "deals_played": view.deals_played.tolist(),
    }
    if rules.stock != "none":
        columns |= {"stock_size": view.stock_size.tolist(), "draws": draws}
        columns["drawn"] = _named(view.drawn)
    if rules.widow != "none":
        columns["widow_seat"] = _seats_or_none(view.widow_seat)
        columns["widow"] = _named(view.widow, view.widow_twice)
        columns["discards"] = _named(view.discards)
    if rules.two_decks:
        columns["waiting"] = _named(view.waiting, view.waiting_twice)
    if rules.pot != "none":
        columns["pot"] = view.pot.tolist()
    if rules.auction:
        columns |= {"bids": bids, "bidder": _seats_or_none(view.bidder)}
        columns["penalty_suit"] = [SUITS[s] if s >= 0 else None for s in view.penalty_suit]
    if earlier:
        columns["earlier"] = _earlier_deals(view)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _earlier_deals(view: View) -> list[list[dict[str, Any]]]:
    (rows, deals), found = view.earlier, [list[dict[str, Any]]() for _ in range(len(view))]
    for row, fields, scores in zip(rows, turn_fields(deals), deals.scores.tolist(), strict=True):
        found[row].append(fields | {"scores": scores})
    return found


def _named(masks: Any, twice: Any = 0) -> list[list[str]]:
    return list(map(card_names, masks.tolist(), np.broadcast_to(twice, masks.shape).tolist()))


def _seats_or_none(seats: Any) -> list[int | None]:
    return [seat if seat >= 0 else None for seat in seats.tolist()]


def _histories(view: View) -> tuple[list[Any], list[Any], list[Any]]:
    """Each row's tricks, draws and bids."""
    longest = int((view.events.seats >= 0).sum(1).max(initial=0))
    last_bid = N_CARDS + view.rules.max_bid if view.rules.max_bid else -1
    histories: tuple[list[Any], list[Any], list[Any]] = ([], [], [])
    for events in zip(*(part[:, :longest].tolist() for part in view.events), strict=True):
        tricks: list[list[tuple[int, str]]] = []
        draws, bids = [], []
        for seat, action, cards_drawn, leads in zip(*events, strict=True):
            if leads:
                tricks.append([])
            if 0 <= action < N_CARDS:
                tricks[-1].append((seat, CARD_NAMES[action]))
            elif cards_drawn:
                draws.append((sum(map(len, tricks)), seat, cards_drawn))
            elif N_CARDS <= action <= last_bid:
                bids.append((seat, action - N_CARDS))
        for history, part in zip(histories, (tricks, draws, bids), strict=True):
            history.append(part)
    return histories
