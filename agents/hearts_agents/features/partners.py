"""What a rule-of-thumb player needs to know of teams, in the compiled dialect."""

from typing import Any

import numpy as np

from hearts_agents.features.counting import follows_later
from hearts_env.cards import NO_CARD, count, lowest
from hearts_env.compiled import as_number, pick

TAKES_OVER = 0.25  # the chance that a seat which is still to play takes the trick
URGENCY = 1.6  # two seats make a moon more easily than one


def on_one_team(view: Any, seat: Any, other: Any) -> Any:
    return (seat - other) % view.rules.teams == 0


def partner_takes(view: Any) -> Any:
    """The chance that a partner takes this trick, if the viewer does not."""
    ours = theirs = 0.0
    for seat in range(view.rules.players):
        winning = (view.trick[seat] == view.winning_card) & (view.winning_card != NO_CARD)
        odds = pick(winning, 1.0, TAKES_OVER * follows_later(view, seat))
        partner = as_number(on_one_team(view, seat, view.seat))
        ours, theirs = ours + odds * partner, theirs + odds * (1 - partner)
    return ours / np.maximum(ours + theirs, TAKES_OVER)


def takers_outside_team(view: Any, member: Any) -> Any:
    """Whether a team other than `member`'s has taken a moon card."""
    found = 0
    for seat in range(view.rules.players):
        found = found | (view.moon_takers >> seat) & as_number(~on_one_team(view, seat, member))
    return found != 0


def team_moon_progress(view: Any) -> tuple[Any, Any]:
    """Of another team with every moon card so far: its shares of them and of the tricks, and its
    card in this trick, which is the winning one if it has that."""
    rules, member = view.rules, lowest(view.moon_takers)
    alone = (member >= 0) & ~takers_outside_team(view, member)
    cards = tricks = 0
    best = NO_CARD
    for seat in range(rules.players):
        shoots = on_one_team(view, seat, member)
        cards = cards + shoots * count(view.taken[seat] & rules.moon_cards)
        tricks = tricks + shoots * view.tricks[seat]
        best = pick(shoots & (best != view.winning_card), view.trick[seat], best)
    shares = cards / max(count(rules.moon_cards), 1) + tricks / (rules.deck_size / rules.players)
    return (alone & ~on_one_team(view, member, view.seat)) * np.float32(URGENCY * shares), best
