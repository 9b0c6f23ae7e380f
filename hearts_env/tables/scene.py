"""`Scene`: what every drawing of a table shows."""

from collections.abc import Sequence
from typing import NamedTuple

from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.game.variants import describe
from hearts_env.tables.refusals import SUIT_NAMES
from hearts_env.tables.turn import turns_of
from hearts_env.tables.view import View

RED_SUITS = "DH"

_TASKS = {"name": "name the suit", "moon": "choose the moon's scoring"}


class Seat(NamedTuple):
    to_act: bool
    total: int
    points: int
    played: str  # its card in the current trick, if any
    led: bool
    hand: list[str]
    passes: list[str]  # while the pass goes on


class Scene(NamedTuple):
    heading: str
    seats: list[Seat]
    notes: list[str]


def scene_from(views: list[View], deck: Sequence[int]) -> Scene:
    """The scene at one table, from every seat's view of it and from its deck."""
    notes = _notes(views, [CARD_NAMES[card] for card in deck])
    return Scene(_heading(views[0]), list(map(_seat, views)), notes)


def face(card: str) -> str:
    """A card's rank as it is printed on it."""
    return card[0].replace("T", "10")


def pass_words(view: View) -> str:
    offset = int(view.pass_offset[0])
    named = {view.rules.players - 1: "pass right", 1: "pass left", 0: "no pass"}
    return named.get(offset, "pass across")


def _heading(view: View) -> str:
    phase = str(view.phase[0])
    now = "over" if phase == "over" else f"seat {view.to_act[0]} to {_TASKS.get(phase, phase)}"
    return f"{describe(view.rules)}, deal {view.deal[0]}, {pass_words(view)}: {now}"


def _seat(view: View) -> Seat:
    seat, phase = view.seat[0], view.phase[0]
    card = view.trick[0, seat]
    return Seat(
        to_act=bool(view.to_act[0] == seat and phase != "over"),
        total=int(view.totals[0, seat]),
        points=int(view.points[0, seat]),
        played=CARD_NAMES[card] if card >= 0 else "",
        led=bool(card >= 0 and view.leader[0] == seat),
        hand=card_names(view.hand[0], view.hand_twice[0]),
        passes=card_names(view.passed[0], view.passed_twice[0]) if phase == "pass" else [],
    )


def _notes(views: list[View], deck: list[str]) -> list[str]:
    rules, view, turn = views[0].rules, views[0], turns_of(views[0])[0]
    lines = []
    if rules.teams:
        lines.append("partners: " + ", ".join(" + ".join(map(str, side)) for side in rules.sides))
    if finished := turn.tricks[: view.tricks_done[0]]:
        lines.append("last trick: " + "  ".join(f"{seat}:{card}" for seat, card in finished[-1]))
    if turn.waiting:
        lines.append(f"waiting: {' '.join(turn.waiting)}")
    if rules.stock != "none":
        stock = deck[len(deck) - turn.stock_size :]
        lines.append(f"stock ({len(stock)}): {' '.join(stock) or '-'}")
    if rules.widow != "none" and (widow := " ".join(deck[rules.cards_dealt :])):
        if turn.widow_seat is None:
            lines.append(f"widow: {widow}, face down")
        else:
            discards = views[turn.widow_seat].discards[0]
            thrown = f", who discarded {' '.join(card_names(discards))}" if discards else ""
            lines.append(f"widow: {widow}, taken by seat {turn.widow_seat}{thrown}")
    if turn.bids:
        lines.append(
            "bids: " + ", ".join(f"seat {s} {chips or 'no bid'}" for s, chips in turn.bids)
        )
    if rules.pot != "none":
        lines.append(f"pot: {turn.pot}")
    if view.leader[0] >= 0 and (rules.must_break_hearts or rules.auction):
        state = "broken" if view.broken[0] else "not broken"
        suit = SUIT_NAMES[view.penalty_suit[0]]
        lines.append(f"penalty suit: {suit}, {state}" if rules.auction else f"{suit}: {state}")
    return lines
