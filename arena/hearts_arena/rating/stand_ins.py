"""For a player whose policy is unknown, a quick one of ours that plays most like it.

The closer the likeness, the more luck is taken out. A poor one costs precision and adds no bias,
because each deal's stand-in is chosen from earlier deals alone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hearts_arena.rating.deals import Deals, Floats, Ints
from hearts_env import View, make_agent
from hearts_env.compiled import Player

MODELS = ("heuristic-v1", "ppo-v2", "shooter", "duck")
# A stand-in adds Gumbel noise of this scale to its ratings. The first is used until there are data.
TEMPERATURES = np.array([1, 0, 0.25, 0.5, 2, 4, 8, 32])
# The share of moves that a likeness leaves unexplained, so that one odd move does not rule it out.
ANY_MOVE = 0.02
_UNRATED = -1e9


class StandIns(NamedTuple):
    """(deals,): each deal's place among `MODELS`, and its temperature."""

    model: Ints
    temperature: Floats


def models() -> list[Player]:
    players = [make_agent(name) for name in MODELS]
    return [each for each in players if isinstance(each, Player)]


def legal_ratings(model: Player, view: View) -> Floats:
    return np.where(view.action_mask(), model.ratings(view).clip(_UNRATED), -np.inf)


def stand_ins_for(
    name: str, batches: Sequence[Deals], players: Sequence[Player], decks: Ints
) -> StandIns:
    """Those under which the name's moves with earlier decks were the likeliest.

    `decks` numbers each deal's deck in order of first appearance.
    """
    fits = np.zeros((decks.max() + 2, len(players), len(TEMPERATURES)))
    for deals in batches:
        for rows, _, view, actions in deals.moves_of(deals.names == name):
            fit = np.stack([_log_chances(player, view, actions) for player in players], 1)
            np.add.at(fits, decks[deals.numbers[rows]] + 1, fit)
    best = fits.cumsum(0).reshape(len(fits), -1).argmax(1)[decks]
    model, temperature = np.divmod(best, len(TEMPERATURES))
    return StandIns(model, TEMPERATURES[temperature])


def _log_chances(player: Player, view: View, actions: Ints) -> Floats:
    """(n, temperatures)."""
    ratings, rows = legal_ratings(player, view), np.arange(len(view))
    behind = (ratings - ratings.max(1, keepdims=True))[:, None]
    odds = np.exp(behind / TEMPERATURES.clip(1e-9)[:, None])
    chances = odds[rows, :, actions] / odds.sum(2)
    chances[:, TEMPERATURES == 0] = (ratings.argmax(1) == actions)[:, None]
    return np.log((1 - ANY_MOVE) * chances + ANY_MOVE / np.isfinite(ratings).sum(1, keepdims=True))
