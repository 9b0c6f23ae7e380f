"""Passes and discards. The engine takes them a card at a time, but each is one choice of a set."""

import numpy as np

from hearts_agents.options import Ints
from hearts_env import Agent, HeartsError, Tables, View
from hearts_env.cards import CARD_NAMES, NO_CARD, parse_cards
from hearts_env.support.checks import brief

PHASES = ("pass", "discard")


def sets_to_try(
    view: View, world: Tables, player: Agent, asked: str, rng: np.random.Generator
) -> Ints:
    """(sets, cards), each in ascending order: for every card, the set that `player` builds on it.

    There are too many sets to try them all. `asked` names the cards of one more, or its first few.
    """
    starts = [[card] for card in np.flatnonzero(view.action_mask()).tolist()]
    starts += [sorted(parse_cards(asked))] if asked else []
    tables, picks = world.copy([0] * len(starts)), []
    while (now := tables.view()).phase[0] == view.phase[0] and now.seat[0] == view.seat[0]:
        given = np.array([each.pop(0) if each else NO_CARD for each in starts])
        picks.append(np.where(given == NO_CARD, player.act(now, rng), given))
        tables.step(picks[-1])
    if any(starts):
        raise HeartsError(f"{brief(asked)} is too many cards. Name at most {len(picks)}.")
    return np.unique(np.sort(np.stack(picks, 1)), axis=0)


def name_of(cards: list[int]) -> str:
    return " ".join(CARD_NAMES[card] for card in sorted(cards))
