"""Saying which rule forbids an action."""

from typing import cast

from hearts_env.cards import CARD_NAMES, N_CARDS
from hearts_env.engine.backends.batch import Batch
from hearts_env.engine.backends.numpy.rows import rows_of
from hearts_env.engine.rules.tricks import first_trick_limit, narrowed, suit_limit
from hearts_env.engine.state import PHASE_NAMES, Table
from hearts_env.game.rules import Rules

SUIT_NAMES = ("clubs", "diamonds", "hearts", "spades")

_TASKS = {
    "pass": "pass a card",
    "bid": "bid, or say 'no bid'",
    "name": "name the penalty suit",
    "discard": "discard a card",
    "play": "play a card",
    "moon": "choose how its moon scores",
}


def why_illegal(rules: Rules, table: Batch, seat: int, action: int) -> str:
    """Why the seat to act at a lone table may not take an action that its mask rules out."""
    name, phase = rules.action_names[action], PHASE_NAMES[table["phase"][0]]
    if action < N_CARDS and phase in ("pass", "discard", "play"):
        if not table["hand"][0, seat] >> action & 1:
            return f"seat {seat} does not hold {name}"
        return _why_not_playable(rules, table, seat, action)
    if phase == "bid" and name.startswith("bid"):
        return f"a bid must be above the highest so far, {table['high_bid'][0]}"
    return f"seat {seat} must now {_TASKS[phase]}"


def _why_not_playable(rules: Rules, table: Batch, seat: int, card: int) -> str:
    """The first of the engine's limits that takes the card out of the hand."""
    r, t = table.spec, cast(Table, rows_of(table))
    first, led, penalties = t.tricks_done == 0, t.led_suit[0], SUIT_NAMES[t.penalty_suit[0]]
    cards = narrowed(table["hand"][:, seat], suit_limit(r, t.led_suit, first))
    if not cards[0] >> card & 1:
        if led >= 0:
            return f"a seat that holds {SUIT_NAMES[led]} must follow suit"
        opening = "a club" if rules.first_lead == "any_club" else CARD_NAMES[rules.deck[0]]
        return f"the first lead must be {opening}"
    if not narrowed(cards, first_trick_limit(r, t.penalty_suit, first))[0] >> card & 1:
        barred = penalties if rules.auction else "QS and cards worth points"
        return f"{barred} may not be played on the first trick"
    return f"{penalties} may not be led until they are broken"
