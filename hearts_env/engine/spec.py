"""`Spec`: the rules and the episode's settings as the plain numbers that the engine reads."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from hearts_env.cards import (
    ALL_CARDS,
    CARD_NAMES,
    N_CARDS,
    ONE_SUIT,
    QUEEN,
    QUEEN_OF_SPADES,
    RANK_OF,
    SUIT_MASKS,
    SUIT_OF,
    card_mask,
)
from hearts_env.engine.layout import LARGEST_DIGIT
from hearts_env.engine.state import MAX_DECK
from hearts_env.game.rules import Rules
from hearts_env.support.options import options_of

NEVER = 2**62
LONGEST_PASS_CYCLE = 4


class Spec:
    """What is the same at every table of a batch. Arrays have one length under any rules.

    Every option of `Rules` is here by itself, as `option_numbers` says.
    """

    def __init__(
        self,
        rules: Rules,
        episode: str,
        reward: str,
        pay: str,
        autoreset: bool,
        pauses: bool = False,
    ) -> None:
        vars(self).update(option_numbers(rules))
        self.actions = len(rules.action_names)
        self.deck, self.deck_size = np.resize(rules.deck, MAX_DECK), len(rules.deck)
        self.deck_mask, self.events = rules.deck_mask, longest_deal(rules)

        offsets = [offset % rules.players for offset in rules.pass_offsets]
        self.pass_offsets, self.pass_cycle = np.resize(offsets, LONGEST_PASS_CYCLE), len(offsets)
        self.deal_cycle = rules.deal_cycle

        self.suit_of = SUIT_OF
        self.following = np.append(SUIT_MASKS, ALL_CARDS)  # for each suit, and then for NO_SUIT
        self.lowest_club = 1 << rules.deck[0]
        openings = {"lowest_club": self.lowest_club, "any_club": ONE_SUIT}
        self.opening_cards = openings.get(rules.first_lead, ALL_CARDS)
        self.barred_cards = QUEEN | card_mask(c for c in range(N_CARDS) if rules.points[c] > 0)
        self.queen_breaks = QUEEN if rules.queen_breaks_hearts else 0
        self.like_the_card_below = _cards_equivalent_to_next_lower(rules)

        points = [rules.points[card] for card in rules.deck]
        self.points_fit_a_digit = sum(map(abs, points)) <= LARGEST_DIGIT
        self.moon_cards = 0 if rules.moon == "none" else card_mask(rules.moon_cards or ())
        self.moon_cards_points = sum(
            rules.points[card] for card in rules.deck if self.moon_cards >> card & 1
        )

        self.match, self.autoreset = episode == "match", autoreset
        self.pauses = pauses  # at each scored deal, so that it can be remembered
        self.last_total = (self.match and rules.target) or NEVER
        self.last_deal = (rules.deals or NEVER) if self.match else 1
        self.lowest_wins = rules.winner == "lowest" or not self.match
        self.pays_relative, self.pays_outcome = reward == "relative", reward == "outcome"
        self.pays_by_trick = pay == "trick" and reward != "outcome"

    if TYPE_CHECKING:

        def __getattr__(self, option: str) -> Any: ...


spec_of = lru_cache(maxsize=256)(Spec)


def option_numbers(rules: Rules) -> dict[str, Any]:
    """None is 0 and cards are a mask. A choice is flags, such as `pot` and `pot_clean`."""
    numbers: dict[str, Any] = {}
    for name, option in options_of(rules).items():
        value = getattr(rules, name)
        if isinstance(value, str):
            numbers |= {f"{name}_{each}": np.bool_(value == each) for each in option.kind.choices}
            numbers[name] = np.bool_(value != "none")
        elif isinstance(value, Mapping):
            numbers[name] = np.array([value.get(card, 0) for card in CARD_NAMES])
        elif isinstance(value, tuple):
            numbers[name] = card_mask(value)
        else:
            numbers[name] = np.bool_(value) if isinstance(value, bool) else value or 0
    return numbers


def longest_deal(rules: Rules) -> int:
    """The most public events that one deal can have."""
    stock = (len(rules.deck) - rules.cards_dealt) * (rules.stock != "none")
    calls = rules.players + 1 if rules.auction else int(rules.moon == "choose")
    return len(rules.deck) + stock + calls


def _cards_equivalent_to_next_lower(rules: Rules) -> int:
    """The cards that no rule tells from the next lower card of their suit."""

    def kind(card: int) -> tuple[int, bool, bool]:
        opens = rules.first_lead != "eldest" and card == rules.deck[0]
        in_moon = CARD_NAMES[card] in (rules.moon_cards or ())
        return rules.points[card], in_moon, opens or card == QUEEN_OF_SPADES

    return card_mask(c for c in range(N_CARDS) if RANK_OF[c] and kind(c) == kind(c - 1))
