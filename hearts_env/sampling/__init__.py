"""Drawing whole tables that agree with a `View`.

`clues` works out where each card may lie, `matching` draws placings of all the cards, and `worlds`
turns a placing into a deck and replays the deal on it, so the engine itself vouches for the result.
"""

from hearts_env.sampling.redealing import dealt_again

__all__ = ["dealt_again"]
