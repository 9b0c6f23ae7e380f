"""The networks' inputs, put together from the features."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features import card_features, moon_features
from hearts_agents.features.counting import holding
from hearts_agents.features.writing import describe_holding, flags, interleave
from hearts_agents.options import Ints
from hearts_env import Rules
from hearts_env.cards import N_CARDS, N_RANKS, card_mask, parse_cards
from hearts_env.compiled import Function, append, part, pick, vector

Bytes = NDArray[np.int8]

_KEY_CARDS = tuple(1 << card for card in parse_cards("QS KS AS"))
_FOR_A_HOLDING = 6


def points_unit(rules: Rules) -> float:
    """About a third of a deal's points, which is 8 in the standard game."""
    return max(sum(max(rules.points[card], 0) for card in rules.deck), 1) * 8 / 26


def feature_constants(rules: Rules) -> dict[str, Any]:
    seats, has_calls = rules.players, len(rules.action_names) > N_CARDS
    suit = 12 + 3 * seats + rules.auction
    mechanisms = (1 + seats) * (rules.stock != "none") + 3 * (rules.widow != "none")
    mechanisms += (rules.pot != "none") + (3 + seats) * rules.auction
    option = suit + 29 + 4 * rules.two_decks + 3 * has_calls
    return {
        "suit_size": suit,
        "table_size": 4 * suit + 33 + 9 * seats + mechanisms + moon_features.TABLE_FEATURES,
        "option_size": option + moon_features.OPTION_FEATURES,
        "notes_size": 20,
        "unit": points_unit(rules),
        "bonus_cards": card_mask(card for card in range(N_CARDS) if rules.points[card] < 0),
    }


def write_table(view: Any, out: Any, suits: Any, notes: Any, c: Any) -> Any:
    """The other vectors are zeros, and are filled for `write_option`."""
    for suit in range(4):
        card_features.describe_suit(view, part(suits, suit * c.suit_size, c.suit_size), suit)
    interleave(out, suits, c.suit_size)
    card_features.describe_trick(view, out)
    card_features.describe_scores(view, out, c)
    card_features.describe_mechanisms(view, out, c)
    return moon_features.describe_moon(view, out, part(notes, 0, 16), part(notes, 16, 4))


def write_option(view: Any, out: Any, action: Any, suits: Any, moon: Any, c: Any) -> None:
    start = card_features.card_for(view, action) // N_RANKS * c.suit_size
    for entry in range(c.suit_size):
        append(out, suits[start + entry])
    card_features.describe_option(view, out, action, c)
    moon_features.describe_moon_option(view, out, action, moon)


def options_of(view: Any) -> tuple[Any, Any]:
    """The mask of the distinct legal actions, and the action that its bit 0 stands for."""
    return view.distinct_cards | view.legal_calls, pick(view.legal_calls != 0, N_CARDS, 0)


def _write_hands(hands: Any, out: Any, _: Any) -> None:
    others, held = len(hands) - 1, hands[0]
    for place in range(others):
        held = held | hands[1 + place]
    holdings = vector(held, 4 * others * _FOR_A_HOLDING, np.int8)
    for block in range(4 * others):
        theirs = holding(hands[1 + block // 4], block % 4)
        written = part(holdings, block * _FOR_A_HOLDING, _FOR_A_HOLDING)
        describe_holding(written, theirs, holding(held, block % 4) & ~theirs, 2)
        flags(written, theirs == 0)
    interleave(out, holdings, _FOR_A_HOLDING)
    for key_card in _KEY_CARDS:
        for place in range(others):
            flags(out, (hands[1 + place] & key_card) != 0)


_WRITE_HANDS = Function(_write_hands, cost=0.2)


def hidden_inputs(hands: Ints, seat: Ints) -> Bytes:
    """For critics: the other seats' holdings, in order from `seat`, each against all the rest."""
    n, players = hands.shape
    around = hands[np.arange(n)[:, None], (seat[:, None] + np.arange(players)) % players]
    size = (players - 1) * (4 * _FOR_A_HOLDING + len(_KEY_CARDS))
    return _WRITE_HANDS(around, np.empty((n, size), np.int8))
