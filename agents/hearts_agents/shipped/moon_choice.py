"""How to score a moon where the shooter chooses. That is too rare to learn, and easy to work out.

Either way the gaps between the seats change alike. Adding only brings the match's end nearer.
"""

from typing import Any

from hearts_agents.features.general.seats import in_a_match, moon_outcome
from hearts_env.cards import N_CARDS
from hearts_env.compiled import MOON, anywhere, pick, zero_like

ADD, SUBTRACT = N_CARDS, N_CARDS + 1
CLEAR_LEAD = 8.0  # in logits


def rate_moon_choice(view: Any, ratings: Any) -> None:
    """Add if the shooter is then lowest, and otherwise play for time."""
    if view.rules.moon_choose and anywhere(view.phase == MOON):
        _, lowest = moon_outcome(view, zero_like(view.seat))
        lead = pick(lowest | ~in_a_match(view), CLEAR_LEAD, -CLEAR_LEAD)
        ratings[ADD] = pick(view.phase == MOON, ratings[SUBTRACT] + lead, ratings[ADD])
