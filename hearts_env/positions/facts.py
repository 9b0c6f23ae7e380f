"""`Facts`: the fields of a `Position`, in the clean types that they have once it is made."""

from typing import Protocol

from hearts_env.game.rules import Rules


class Facts(Protocol):
    """Cards and moves are in their proper spelling, and cards are in order."""

    rules: Rules
    seat: int | None
    deal: int | None
    hand: tuple[str, ...]
    passed: tuple[str, ...]
    received: tuple[str, ...]
    pass_to: str | None
    plays: tuple[str, ...]
    drawn: tuple[str, ...]
    widow: tuple[str, ...]
    discards: tuple[str, ...]
    totals: tuple[int, ...] | None
    deals_played: int | None
    pot: int
    bidder: int | None
    opener: int | None
