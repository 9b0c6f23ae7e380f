"""Cards as numbers, and sets of cards as 64-bit masks.

A card is `13 * suit + rank`, with suits C D H S and ranks 2 to A. Bit `card` of a mask says that
the set holds that card. `bit`, `count`, `highest`, `lowest` and `suit_cards` take one value or an
array, and work in compiled functions too.
"""

import re
from collections.abc import Iterable, Iterator, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.support.checks import brief, whole_number
from hearts_env.support.errors import HeartsError

__all__ = [
    "ALL_CARDS",
    "ALL_HEARTS",
    "ALL_TWOS",
    "CARD_NAMES",
    "CLUBS",
    "DIAMONDS",
    "HEARTS",
    "NO_CARD",
    "N_CARDS",
    "N_RANKS",
    "ONE_SUIT",
    "QUEEN",
    "QUEEN_OF_SPADES",
    "SPADES",
    "SUITS",
    "SUIT_MASKS",
    "CardSet",
    "bit",
    "card_mask",
    "card_names",
    "count",
    "highest",
    "lowest",
    "parse_card",
    "parse_cards",
    "suit_cards",
    "unpack",
]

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
ALL_HEARTS = ONE_SUIT << N_RANKS * HEARTS
QUEEN = 1 << QUEEN_OF_SPADES
SUIT_MASKS = np.array([ONE_SUIT << N_RANKS * suit for suit in range(len(SUITS))], np.int64)

SUIT_OF, RANK_OF = np.divmod(np.arange(N_CARDS), N_RANKS)

_BY_NAME = {spelling: n for n, name in enumerate(CARD_NAMES) for spelling in (name, name[::-1])}
# Phones and chat programs follow a suit's symbol with a selector of its emoji or text form.
_SUIT_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤❤", f"{SUITS}{SUITS}H", "\ufe0e\ufe0f")
_PBN_SUITS = "SHDC"
# The ranks that a hand holds in one suit, or a dash for a void.
_HOLDING = re.compile(f"[{RANKS}]*|" + "[-\N{EN DASH}\N{EM DASH}]+")


def with_suit_letters(text: str) -> str:
    """The text with a letter in place of each suit's symbol."""
    return text.translate(_SUIT_SYMBOLS)


def _plain_spelling(text: str) -> str:
    return with_suit_letters(text).strip().upper().replace("10", "T")


def parse_card(card: object, error: type[HeartsError] = HeartsError) -> int:
    """Return the number of a card, given as a number or as in `QS`, `qs`, `10d` or `♠Q`.

    >>> from hearts_env.cards import parse_card
    >>> parse_card("2C"), parse_card("10d"), parse_card("QS")
    (0, 21, 49)
    """
    if isinstance(card, str):
        if (name := _plain_spelling(card)) in _BY_NAME:
            return _BY_NAME[name]
    elif isinstance(card, Integral) and not isinstance(card, bool) and 0 <= int(card) < N_CARDS:
        return int(card)
    raise error(f"Unknown card {brief(card)}. Write rank then suit, such as 2C, TD, QS or AH.")


def parse_cards(cards: object, error: type[HeartsError] = HeartsError) -> list[int]:
    """Return the numbers of the cards in a list or in a string.

    A string may name each card, go by suit, or be a hand in Portable Bridge Notation.

    >>> from hearts_env.cards import parse_cards
    >>> parse_cards("AS QS 2H"), parse_cards("S:AQ H:2"), parse_cards("AQ.2..")
    ([51, 49, 26], [51, 49, 26], [51, 49, 26])
    """
    if isinstance(cards, str):
        cards = _card_words(cards, error)
    if not isinstance(cards, Iterable):
        raise error(f"Expected a list of cards, such as ['2C', 'QS'], not {brief(cards)}.")
    return [parse_card(card, error) for card in cards]


def _card_words(text: str, error: type[HeartsError]) -> list[str]:
    """One word for each card, whichever way the text writes them."""
    words = text.replace(",", " ").split()
    plain = [_plain_spelling(word) for word in words]
    if all(word in _BY_NAME for word in plain):
        return words
    if "." in text and not set(SUITS) & set("".join(plain)):
        return _pbn_words(text, error)
    if plain[0].startswith(tuple(SUITS)):
        return _words_by_suit(words, error)
    return words


def _pbn_words(text: str, error: type[HeartsError]) -> list[str]:
    holdings = "".join(_plain_spelling(text).split()).split(".")
    if len(holdings) != len(SUITS) or not all(map(_HOLDING.fullmatch, holdings)):
        raise error(
            f"{brief(text)} is not a PBN hand. Write the ranks of spades, hearts, diamonds and "
            "clubs with three dots between them, as in AQ4.K72.J98.T653."
        )
    by_suit = zip(_PBN_SUITS, holdings, strict=True)
    return [rank + suit for suit, ranks in by_suit for rank in ranks if rank in RANKS]


def _words_by_suit(words: list[str], error: type[HeartsError]) -> list[str]:
    """Each rank belongs to the last suit named. A suit without ranks is void."""
    names, suit = [], ""
    for word in words:
        plain = _plain_spelling(word)
        holdings = re.split(f"[{SUITS}]:?", plain.removeprefix(":"))
        # In `S:AQ 2H` the 2 could be a spade or a heart.
        rank_before_suit = holdings[0] and len(holdings) > 1
        if rank_before_suit or not all(map(_HOLDING.fullmatch, holdings)):
            raise error(
                f"Unknown cards {brief(word)}. Write each suit before its ranks, as in "
                "S:AQ4 H:K72, or name each card, as in AS QS 4S."
            )
        for letter in plain:
            if letter in SUITS:
                suit = letter
            elif letter in RANKS:
                names.append(letter + suit)
    # Suits alone are no hand, and may have been meant as all their cards.
    return names or words


def card_mask(cards: str | Iterable[str | int]) -> int:
    """Return the mask of the given cards.

    >>> from hearts_env.cards import card_mask
    >>> bin(card_mask("2C 5C"))
    '0b1001'
    """
    return sum(1 << card for card in set(parse_cards(cards)))


def card_names(mask: int, twice: int = 0) -> list[str]:
    """Return the names of a mask's cards in order. A card that is also in `twice` appears twice.

    >>> from hearts_env.cards import QUEEN, card_names
    >>> card_names(QUEEN | 1)
    ['2C', 'QS']
    """
    mask, twice = int(mask), int(twice)
    names = []
    while mask:
        lowest = mask & -mask
        names += [CARD_NAMES[lowest.bit_length() - 1]] * (2 if twice & lowest else 1)
        mask ^= lowest
    return names


def unpack(masks: ArrayLike, width: int = N_CARDS) -> NDArray[np.bool_]:
    """Turn masks of any shape into booleans, with a new last axis that has an entry for each card.

    >>> from hearts_env.cards import ALL_HEARTS, QUEEN, unpack
    >>> unpack([ALL_HEARTS, QUEEN]).sum(1).tolist()
    [13, 1]
    """
    words: NDArray[Any] = np.array(masks, "<i8", order="C")[..., None]
    return np.unpackbits(words.view(np.uint8), -1, width, "little").view(np.bool_)


def bit(card: Any) -> Any:
    """Return the mask of one card or seat. For -1 it is the empty mask."""
    return (1 << (card + 1)) >> 1


def suit_cards(suit: Any) -> Any:
    """Return the mask of a whole suit."""
    return ONE_SUIT << (N_RANKS * suit)


def count(mask: Any) -> Any:
    """Return the number of cards in a mask."""
    return np.bitwise_count(mask).astype(np.int64)


def highest(mask: Any) -> Any:
    """Return the highest card of a mask, or -1 if it is empty."""
    return np.frexp(mask)[1].astype(np.int64) - 1


def lowest(mask: Any) -> Any:
    """Return the lowest card of a mask, or -1 if it is empty."""
    return highest(mask & -mask)


class CardSet(Set[str]):
    """A mask that behaves as a set of card names. `mask` is the number itself.

    >>> from hearts_env.cards import ALL_HEARTS, CardSet
    >>> CardSet("2C 5H KH") & CardSet(ALL_HEARTS)
    CardSet('5H KH')
    """

    def __init__(self, cards: int | np.integer[Any] | str | Iterable[str | int] = 0) -> None:
        if isinstance(cards, int | np.integer):
            self.mask = whole_number("A mask of cards", cards, 0, ALL_CARDS)
        else:
            self.mask = card_mask(cards)

    def __contains__(self, card: object) -> bool:
        return bool(self.mask >> parse_card(card) & 1)

    def __iter__(self) -> Iterator[str]:
        return iter(card_names(self.mask))

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __index__(self) -> int:
        return self.mask

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return f"CardSet({' '.join(self)!r})"
