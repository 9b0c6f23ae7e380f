"""The rule sets that one run trains on: named ones, any variant, and random house rules."""

from contextlib import suppress
from typing import Any

import numpy as np

from hearts_env import Rules, RulesError, variant, variant_names
from hearts_env.cards import CARD_NAMES
from hearts_env.game import BUILT_IN, find_variant
from hearts_env.players import split_settings

ANY, HOUSE = "any", "house"

_HOUSE_OPTIONS: dict[str, list[Any]] = {
    "passing": ["cycle", "left", "right", "none"],
    "first_lead": ["lowest_club", "any_club", "eldest"],
    "points_on_first_trick": [False, True],
    "must_break_hearts": [False, True],
    "queen_breaks_hearts": [False, True],
    "no_tricks_bonus": [-5, -10],
    "moon": ["add", "subtract", "choose", "none"],
    "moon_value": [13, 26, 39, 52],
    "cancel": ["rank", "identical"],
}
_CARD_VALUES = [-15, -10, -5, 0, 3, 5, 7, 10, 13, 20, 26]
_COURT_CARDS = [name for name in CARD_NAMES if name[0] in "TJQKA"]


def draw_rules(entry: str, rng: np.random.Generator) -> Rules:
    """An entry of the setting `mix`. Only built-in variants are drawn, so that runs repeat."""
    name, given = split_settings(entry)
    if name.lower() not in (ANY, HOUSE):
        return variant(name, **given)
    if odd := given.keys() - {"winner"}:
        raise RulesError(
            f"{name} draws its own rules, and takes only winner. Leave out {min(odd)}."
        )
    variant(**given)  # so that a bad value is refused, and not drawn again for ever
    found = find_variant(_one(rng, [each for each in variant_names() if each in BUILT_IN]))
    usual = variant(found.name).players
    players = _one(rng, [*found.seats, *[usual] * len(found.seats)])
    while True:
        with suppress(RulesError):
            options = _house_options(rng) if name.lower() == HOUSE else {}
            return variant(found.name, players=players, **options, **given)


def _house_options(rng: np.random.Generator) -> dict[str, Any]:
    options = {
        name: _one(rng, each) for name, each in _HOUSE_OPTIONS.items() if rng.random() < 0.25
    }
    cards = [_one(rng, [*_COURT_CARDS, *["QS"] * 5]) for _ in range(rng.integers(3))]
    return options | (
        {"card_points": {card: _one(rng, _CARD_VALUES) for card in cards}} if cards else {}
    )


def _one(rng: np.random.Generator, choices: list[Any]) -> Any:
    return choices[rng.integers(len(choices))]
