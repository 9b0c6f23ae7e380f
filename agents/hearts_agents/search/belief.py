"""A learnt guess at who holds each hidden card, from how the deal has been passed and played.

It reads tricks in which every seat plays one card of a single deck, as in the standard game.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_agents.features.feature_sets import CARD_FEATURES
from hearts_agents.features.moon_features import TABLE_FEATURES
from hearts_agents.features.writing import ONE
from hearts_agents.inference.checkpoints import misfit, read_weights
from hearts_agents.inference.layers import Layers
from hearts_agents.options import Floats, Ints
from hearts_env import Rules, View
from hearts_env.cards import N_CARDS, N_RANKS, SUITS, unpack
from hearts_env.support.pickles import Stored

FORMAT = "hearts-belief"
VERSION = 1
# It is for the rules, not for the network, to call a placing impossible.
LEAST_CHANCE = 1e-3


class Evidence(NamedTuple):
    """Seats are the other seats, counted from the viewer."""

    table: Any  # (n, features)
    known: Any  # (n, suits, features): what the viewer knows of each suit
    shown: Any  # (n, seats, suits, features): how each seat has played it
    possible: Any  # (n, seats, cards)


class TrainedBelief(Stored):
    """The network of `neural.belief`, in NumPy."""

    def __init__(self, path: Path) -> None:
        weights = read_weights(path, FORMAT, VERSION)
        self.rules, self.fingerprint = Rules(**weights.metadata["rules"]), weights.fingerprint
        self._layers = dict(Layers.of(weights.content))

    def weights(self, view: View) -> Floats:
        """(n, players, cards), for `sample_worlds`. It knows only the game that it learnt from."""
        n, weights = len(view), np.ones((len(view), view.rules.players, N_CARDS))
        if view.rules.deck != self.rules.deck or misfit(self.rules, view.rules):
            return weights
        layers, (*features, possible) = Layers(self._layers), read_evidence(view)
        table, known, shown = (each / np.float32(ONE) for each in features)
        summary = layers.trunk(table)
        by_seat = layers.apply("by_seat", summary).reshape(n, shown.shape[1], 1, -1)
        by_suit = layers.apply("by_suit", summary).reshape(n, len(SUITS), -1)
        by_suit += layers.apply("known", known)
        hidden = (layers.apply("shown", shown) + by_seat + by_suit[:, None]).clip(0)
        logits = layers.apply("ranks", hidden + layers.apply("mix", hidden).clip(0))
        logits = np.where(possible, logits.reshape(possible.shape), -1e9)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        chances = (odds / odds.sum(1, keepdims=True)).clip(LEAST_CHANCE)
        weights[np.arange(n)[:, None], other_seats(view)] = chances
        return weights


def other_seats(view: View) -> Ints:
    """(n, players - 1), in order of play from the viewer."""
    return (view.seat[:, None] + np.arange(1, view.rules.players)) % view.rules.players


def read_evidence(view: View) -> Evidence:
    players, others = view.rules.players, (np.arange(len(view))[:, None], other_seats(view))
    known = unpack(np.stack([view.hand, view.unseen, view.passed, view.received], 1))
    shown = _manner_of_play(view)[others]

    receives = np.arange(1, players) == view.pass_offset[:, None]
    gives = np.arange(1, players) == players - view.pass_offset[:, None]
    roles = np.stack([receives, gives], -1)[:, :, None].repeat(len(SUITS), 2) * np.int8(ONE)
    passed_elsewhere = view.passed[:, None] * ~receives
    possible = unpack(view.unseen[:, None] & ~passed_elsewhere)
    possible &= ~view.voids[others].repeat(N_RANKS, 2)
    return Evidence(
        CARD_FEATURES.of_tables(view)[:, :-TABLE_FEATURES],
        _suit_by_suit(known * np.int8(ONE)),
        np.concatenate([_suit_by_suit(shown), roles], -1),
        possible,
    )


def _manner_of_play(view: View) -> NDArray[np.int8]:
    """(n, players, planes, cards): how and when each seat played each card, and what it spared."""
    n, players = len(view), view.rules.players
    tricks = len(view.rules.deck) // players
    seats, cards = (
        each[:, : tricks * players].reshape(n, tricks, players)
        for each in (view.events.seats, view.events.actions)
    )
    follows = cards // N_RANKS == cards[:, :, :1] // N_RANKS
    best = np.maximum.accumulate(np.where(follows, cards, -1), 2)
    row, trick, place = at = np.nonzero(cards >= 0)
    seat, card, follows, best = seats[at], cards[at], follows[at], best[at]
    ducks, last = follows & (card < best), place == players - 1

    manners = [place == 0, ducks, ~follows, (card == best) & ~last, (card == best) & last]
    planes = np.zeros((n, players, len(manners) + 2, N_CARDS), np.int8)
    planes[row, seat, : len(manners), card] = np.stack(manners, 1) * ONE
    planes[row, seat, -2, card] = 2 * (tricks - trick)
    # A seat that ducks seldom holds a higher card that would have ducked as well.
    spared = np.zeros((n, players), np.int64)
    np.bitwise_or.at(spared, (row, seat), ((1 << best) - (2 << card)) * ducks)
    planes[:, :, -1] = unpack(spared) * np.int8(ONE)
    return planes


def _suit_by_suit(planes: NDArray[np.int8]) -> NDArray[np.int8]:
    """(..., planes, cards) as (..., suits, planes * ranks)."""
    split = planes.reshape(*planes.shape[:-1], len(SUITS), N_RANKS).swapaxes(-3, -2)
    return split.reshape(*split.shape[:-2], -1)
