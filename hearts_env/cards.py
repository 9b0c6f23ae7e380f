"""Cards as numbers, and sets of cards as 64-bit masks.

A card is `13 * suit + rank`, with suits C D H S and ranks 2 to A. Bit `card` of a mask says that
the set holds that card.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.checks import brief
from hearts_env.errors import HeartsError

__all__ = ["CARD_NAMES", "SUIT_MASKS", "card_mask", "card_names", "parse_card", "unpack"]

SUITS = "CDHS"
RANKS = "23456789TJQKA"
CLUBS, DIAMONDS, HEARTS, SPADES = range(4)
N_RANKS = len(RANKS)
N_CARDS = len(SUITS) * N_RANKS
NO_CARD = -1

CARD_NAMES = tuple(rank + suit for suit in SUITS for rank in RANKS)
QUEEN_OF_SPADES = CARD_NAMES.index("QS")

ONE_SUIT = (1 << N_RANKS) - 1
ALL_CARDS = (1 << N_CARDS) - 1
ALL_TWOS = sum(1 << N_RANKS * suit for suit in range(len(SUITS)))
SUIT_MASKS = np.array([ONE_SUIT << N_RANKS * suit for suit in range(len(SUITS))], np.int64)

SUIT_OF, RANK_OF = np.divmod(np.arange(N_CARDS), N_RANKS)

_BY_NAME = {name: card for card, name in enumerate(CARD_NAMES)}
_SUIT_SYMBOLS = str.maketrans("♣♦♥♠", SUITS)


def parse_card(card: object, error: type[HeartsError] = HeartsError) -> int:
    """The number of a card that is given as `"QS"`, `"qs"`, `"10d"` or a number."""
    if isinstance(card, str):
        name = card.strip().upper().replace("10", "T").translate(_SUIT_SYMBOLS)
        if name in _BY_NAME:
            return _BY_NAME[name]
    elif isinstance(card, Integral) and not isinstance(card, bool) and 0 <= int(card) < N_CARDS:
        return int(card)
    raise error(f"Unknown card {brief(card)}. Write rank then suit, such as 2C, TD, QS or AH.")


def parse_cards(cards: object, error: type[HeartsError] = HeartsError) -> list[int]:
    """The numbers of a list of cards, or of one string such as `"2C QS"`."""
    if isinstance(cards, str):
        cards = cards.replace(",", " ").split()
    if not isinstance(cards, Iterable):
        raise error(f"Expected a list of cards, such as ['2C', 'QS'], not {brief(cards)}.")
    return [parse_card(card, error) for card in cards]


def card_mask(cards: str | Iterable[str | int]) -> int:
    """The mask of the given cards: `card_mask("2C 3C")` is 3."""
    return sum(1 << card for card in set(parse_cards(cards)))


def card_names(mask: int, twice: int = 0) -> list[str]:
    """The cards of a mask, in order. Those that are also in `twice` appear twice."""
    mask, twice = int(mask), int(twice)
    names = []
    while mask:
        lowest = mask & -mask
        names += [CARD_NAMES[lowest.bit_length() - 1]] * (2 if twice & lowest else 1)
        mask ^= lowest
    return names


def unpack(masks: ArrayLike, width: int = N_CARDS) -> NDArray[np.bool_]:
    """Masks of any shape as booleans, with a last axis of 52."""
    words: NDArray[Any] = np.array(masks, "<i8", order="C")[..., None]
    return np.unpackbits(words.view(np.uint8), -1, width, "little").view(np.bool_)
