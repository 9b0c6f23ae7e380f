"""What a seat knows as a sequence of tokens: its cards, the totals, and the deal's raw events.

A token is four ids: its kind, its action or number, its seat counted from the viewer, and its
position. Nothing is counted, compared or worked out for the network.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env import Rules, View
from hearts_env.cards import N_CARDS, unpack
from hearts_env.game import CARDS_PASSED

ENCODING = {"name": "event-tokens", "version": 1}
FIELDS = 4
POSITIONS = 32
NUMBERS = 64
PHASES = ("pass", "bid", "name", "discard", "play", "moon")
TOTALS_IN_A_MATCH = 32  # how many steps a total takes on its way to the target

Bytes = NDArray[np.int8]


class Kind(IntEnum):
    PADDING = 0
    # These hold an action.
    HELD = 1
    PASSED = 2
    RECEIVED = 3
    IN_WIDOW = 4
    DISCARDED = 5
    LED = 6
    PLAYED = 7  # also a bid or another call
    OPTION = 8
    # These hold a number.
    TURN = 9
    DRAWN = 10
    TOTAL = 11
    POT = 12


def tokens_of(view: View) -> Bytes:
    """(n, longest sequence, FIELDS), with the padding last."""
    rules, viewer, players = view.rules, view.seat[:, None], view.rules.players
    seats, actions, draws, leads = view.events
    phase = sum(index * view.in_phase(name) for index, name in enumerate(PHASES))
    groups = [
        _group(Kind.TURN, np.reshape(phase, (-1, 1)), view.pass_offset[:, None]),
        _cards(Kind.HELD, view.hand, view.hand_twice, _most_held(rules)),
    ]
    if rules.passing != "none":
        groups.append(_cards(Kind.PASSED, view.passed, view.passed_twice, CARDS_PASSED))
        groups.append(_cards(Kind.RECEIVED, view.received, view.received_twice, CARDS_PASSED))
    if rules.widow != "none":
        spare = len(rules.deck) - rules.cards_dealt
        groups.append(_cards(Kind.IN_WIDOW, view.widow, view.widow_twice, spare))
        groups.append(_cards(Kind.DISCARDED, view.discards, 0 * view.discards, spare))
    if rules.pot != "none":
        groups.append(_group(Kind.POT * (view.pot > 0)[:, None], view.pot[:, None] // players))

    places = (np.arange(players) - viewer) % players
    steps = view.totals * TOTALS_IN_A_MATCH // (rules.target or 100) + NUMBERS // 4
    groups.append(_group(Kind.TOTAL * (view.deals_played > 0)[:, None], steps, places))

    # An event's position is its trick, counted back from the present one.
    tricks_ago = view.tricks_done[:, None] + 1 - leads.cumsum(1)
    kinds = np.select([seats < 0, draws > 0, leads], [0, Kind.DRAWN, Kind.LED], Kind.PLAYED)
    values = np.where(draws > 0, draws, actions)
    groups.append(
        _group(kinds, values, (seats - viewer) % players, 1 + tricks_ago.clip(0, POSITIONS - 2))
    )

    tokens = np.concatenate(groups, 1)
    order = (tokens[..., 0] == Kind.PADDING).argsort(1, kind="stable")
    return tokens[np.arange(len(view))[:, None], order]


def _most_held(rules: Rules) -> int:
    """A hand grows by a widow, or by drawing from a stock."""
    return int(rules.hand_size or 0) + len(rules.deck) - rules.cards_dealt


def _cards(kind: Kind, once: NDArray[np.int64], twice: NDArray[np.int64], most: int) -> Bytes:
    """A token for each card in a mask, and another for each that is there twice."""
    held = np.hstack([unpack(once), unpack(twice)]) if twice.any() else unpack(once)
    first = (~held).argsort(1, kind="stable")[:, :most]
    return _group(kind * np.take_along_axis(held, first, 1), first % N_CARDS)


def _group(
    kind: ArrayLike, value: NDArray[np.int64], seat: ArrayLike = 0, position: ArrayLike = 0
) -> Bytes:
    fields = np.stack(np.broadcast_arrays(kind, value, seat, position), -1)
    fields[..., 1] = fields[..., 1].clip(0, np.where(fields[..., 0] >= Kind.TURN, NUMBERS - 1, 127))
    return (fields * (fields[..., :1] != Kind.PADDING)).astype(np.int8)
