"""The rules as the general features read them."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import worth_tables
from hearts_agents.features.general.odds import SHARE, odds_constants
from hearts_agents.features.general.order import order_constants
from hearts_agents.features.general.table import ODDS
from hearts_agents.features.inputs import points_unit
from hearts_agents.features.writing import ONE
from hearts_env import Rules

SIZES = {"suit_size": 79, "seat_size": 18, "table_size": 459, "option_size": 162}


def general_constants(rules: Rules) -> dict[str, Any]:
    tables, unit = worth_tables(rules), points_unit(rules)
    own: dict[str, Any] = {"unit": unit, "ordinary_cards": unit / tables["unit"]}
    features = np.rint(np.clip(np.array(_rule_features(rules, unit)) * ONE, -127, 127))
    own["rule_features"] = features.astype(np.int8)
    own["notes_size"] = ODDS + SHARE + 4 * rules.players
    return tables | order_constants(rules) | odds_constants() | SIZES | own


def _rule_features(rules: Rules, unit: float) -> list[float]:
    """Each is 0 in the standard game."""
    has_moon = rules.moon != "none"
    return [
        (rules.players - 4) / 3,
        rules.players == 2,
        rules.players == 3,
        (len(rules.deck) / rules.players - 13) / 8,
        not has_moon,
        rules.moon == "subtract",
        rules.moon == "choose",
        ((rules.moon_value or 0) / unit - 26 / 8) * has_moon,
        (len(rules.moon_cards or ()) - 14) / 8 * has_moon,
        rules.no_tricks_bonus / unit,
        rules.points_on_first_trick,
        not rules.must_break_hearts,
        rules.first_lead == "eldest",
        rules.stock == "draw_to_follow",
        rules.stock == "draw_after_trick",
        rules.widow == "exchange",
        rules.widow == "first_winner",
        rules.pot == "fewest",
        rules.pot == "clean",
        rules.two_decks,
        rules.cancel == "rank",
        rules.auction,
        bool(rules.teams),
    ]
