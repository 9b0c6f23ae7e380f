"""From what one seat knows to a `View`, and back.

`position` reads and writes the `facts`, `public_play` lets the engine follow the moves that all
have seen, `building` adds the seat's own cards, and `conflicts` finds what cannot be so.
"""

from hearts_env.positions.position import Position

__all__ = ["Position"]
