"""A shuffle as chance nodes: the deal's number, and then the cards of each pile but the last.

A pile's cards come in rising order, so that each way to deal is one history. An outcome is a card,
52 more for its second copy, or a deal's number after all of those.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import comb

from hearts_env.cards import CARD_NAMES, N_CARDS
from hearts_env.game.rules import Rules


class Shuffle:
    def __init__(self, rules: Rules) -> None:
        self._first_number = N_CARDS * (1 + rules.two_decks)
        self._cards = sorted(_with_copies(rules.deck))
        self._piles = list(pairwise(accumulate(rules.piles, initial=0)))
        self.length = 1 + self._piles[-1][0]
        self.distinct_outcomes = self._first_number + rules.deal_cycle

    def outcomes(self, so_far: Sequence[int]) -> list[tuple[int, float]]:
        """Each outcome that may come next, and its chance."""
        if not so_far:
            numbers = range(self._first_number, self.distinct_outcomes)
            return [(number, 1 / len(numbers)) for number in numbers]
        dealt = so_far[1:]
        start, stop = next(pile for pile in self._piles if len(dealt) < pile[1])
        floor, needed = dealt[-1] if len(dealt) > start else -1, stop - len(dealt)
        higher = [card for card in self._rest(dealt) if card > floor]
        return [
            (card, comb(len(higher) - place - 1, needed - 1) / comb(len(higher), needed))
            for place, card in enumerate(higher[: len(higher) - needed + 1])
        ]

    def deal_of(self, outcomes: Sequence[int]) -> tuple[int, list[int]]:
        """The number and the deck that a whole shuffle gives."""
        number, *dealt = outcomes
        return number - self._first_number, [card % N_CARDS for card in dealt + self._rest(dealt)]

    def outcomes_of(self, number: int, deck: Sequence[int]) -> list[int]:
        cards = _with_copies(deck)
        piles = (sorted(cards[start:stop]) for start, stop in self._piles[:-1])
        return [self._first_number + number, *(card for pile in piles for card in pile)]

    def name(self, outcome: int) -> str:
        if outcome >= self._first_number:
            return f"deal {outcome - self._first_number}"
        return CARD_NAMES[outcome % N_CARDS] + ("'" if outcome >= N_CARDS else "")

    def _rest(self, dealt: Sequence[int]) -> list[int]:
        return sorted(set(self._cards).difference(dealt))


def _with_copies(deck: Sequence[int]) -> list[int]:
    return [card + N_CARDS * (card in deck[:place]) for place, card in enumerate(deck)]
