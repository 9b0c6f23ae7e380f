"""A scene as lines of text."""

from collections.abc import Sequence

from hearts_env.cards import SUITS
from hearts_env.tables.scene import Scene, Seat


def as_text(scene: Scene) -> str:
    seats = (_line(number, seat) for number, seat in enumerate(scene.seats))
    return "\n".join([scene.heading, "  seat  total  points  trick  hand", *seats, *scene.notes])


def spread(cards: Sequence[str]) -> str:
    """Cards in order, with a gap between suits."""
    suits = (" ".join(name for name in cards if name[1] == suit) for suit in SUITS)
    return "  ".join(filter(None, suits)) or "-"


def _line(number: int, seat: Seat) -> str:
    marker = ">" if seat.to_act else " "
    card = f"{seat.played}*" if seat.led else seat.played
    hand = spread(seat.hand) + (f"   passes {' '.join(seat.passes)}" if seat.passes else "")
    return f"{marker} {number:>4}  {seat.total:>5}  {seat.points:>6}  {card:<5}  {hand}"
