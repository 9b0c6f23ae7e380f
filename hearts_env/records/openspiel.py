"""OpenSpiel's numbering, and its action histories and saved states as records."""

import re
from itertools import pairwise
from typing import Any

import numpy as np

from hearts_env.cards import N_CARDS, RANK_OF, SUIT_OF
from hearts_env.game.rules import CARDS_PASSED, Rules
from hearts_env.game.variants import variant
from hearts_env.records.chance_nodes import Shuffle
from hearts_env.records.record import Deal, Record
from hearts_env.records.replay import with_outcome
from hearts_env.support.checks import brief, one_of
from hearts_env.support.errors import HeartsError
from hearts_env.support.files import parse_value

SEATS = 4
TO_OPENSPIEL = SEATS * RANK_OF + SUIT_OF
FROM_OPENSPIEL = np.argsort(TO_OPENSPIEL)
# OpenSpiel's first action is the pass (hold, left, across, right). These deals have those passes.
DEAL_WITH_PASS = (3, 0, 2, 1)

# Our own variants as an OpenSpiel game, and the value of `players` that leaves the variant's own.
OUR_GAME, USUAL_PLAYERS = "python_hearts_env", 0

OPENING = re.compile(r"[\[(\s]*\d|\[Meta]|history=")
# How the lines of a Python game's state begin. The last holds a pickle, which is never loaded.
_PYTHON_LINES = ("[State]", "history=", "move_number=", "__dict__=")
_PYTHON_HISTORY = re.compile(r"history=((?:-?\d{1,3}:\d{1,4},?)*)\nmove_number=")
_HEADING = re.compile(r"\[Meta]\nVersion: 1\n\[Game]\n(.*)\n\[State]\n")
_NOT_WHOLE = "This is not a whole state from OpenSpiel's serializer, version 1."
# Each parameter of OpenSpiel's game: the value that is not its default, and what that changes.
_PARAMETERS: dict[str, tuple[str, dict[str, Any]]] = {
    "avoid_all_tricks_bonus": ("true", {"no_tricks_bonus": -5}),
    "can_lead_any_club": ("true", {"first_lead": "any_club"}),
    "can_lead_hearts_instead_of_qs": ("true", {"hearts_instead_of_queen": True}),
    "jd_bonus": ("true", {"card_points": {"JD": -10}}),
    "must_break_hearts": ("false", {"must_break_hearts": False}),
    "no_pts_on_first_trick": ("false", {"points_on_first_trick": True}),
    "pass_cards": ("false", {"passing": "none"}),
    "qs_breaks_hearts": ("false", {"queen_breaks_hearts": False}),
}


def state_goes_on(lines: list[str], following: str) -> bool:
    """Whether the line `following` belongs to the saved state that `lines` begin."""
    for earlier, later in pairwise(_PYTHON_LINES):
        if following.startswith(later):
            return lines[-1].startswith(earlier)
    if lines[0] == "[Meta]":
        return following.isdigit() or (len(lines) < 5 and following != "[Meta]")
    return lines[0].isdigit() and following.isdigit() and len(lines) < _length(lines[0] != "0")


def from_text(text: str, origin: str) -> Record:
    """A history or a saved state, which may name its game first and may be in mid-deal."""
    game = "hearts"
    if heading := _HEADING.match(text):
        game, text = heading[1], text[heading.end() :]
    elif text.startswith("[Meta]"):
        raise HeartsError(_NOT_WHOLE)
    elif text.startswith("history="):
        raise HeartsError(
            "This state of a Python game does not say which game it is of. "
            "Save it with pyspiel.serialize_game_and_state(game, state)."
        )
    name, _, listed = game.lower().removesuffix(")").partition("(")
    parameters = dict(each.partition("=")[::2] for each in listed.split(",") if each)
    if name == OUR_GAME:
        named, players = parameters.get("variant", "standard"), parameters.get("players", "0")
        rules = rules_of_our_game(named, parse_value(players))
        deal = _deal_of_our_game(text, rules)
    elif name == "hearts":
        rules = _rules_of_openspiels_game(parameters)
        deal = _deal_of_openspiels_game(text, rules)
    else:
        raise HeartsError(f"This is a state of {brief(game)}. Only hearts and {OUR_GAME} are read.")
    return with_outcome(Record(rules, "deal", [deal], origin=origin))


def rules_of_our_game(name: str, players: Any) -> Rules:
    return variant(name) if players == USUAL_PLAYERS else variant(name, players=players)


def _deal_of_our_game(text: str, rules: Rules) -> Deal:
    """`player:action` for each chance outcome of the shuffle, and then for each move."""
    if not (found := _PYTHON_HISTORY.match(text)):
        raise HeartsError(_NOT_WHOLE)
    history, shuffle = list(map(int, re.findall(r":(\d+)", found[1]))), Shuffle(rules)
    outcomes, actions = history[: shuffle.length], history[shuffle.length :]
    if len(outcomes) < shuffle.length:
        raise HeartsError("The cards of this state are not all dealt yet. Save a later one.")
    for dealt, outcome in enumerate(outcomes):
        if outcome not in dict(shuffle.outcomes(outcomes[:dealt])):
            raise HeartsError(f"{outcome} cannot be chance outcome {dealt + 1} of {rules.name}.")
    number, deck = shuffle.deal_of(outcomes)
    return Deal(number, deck, list(map(rules.parse_action, actions)))


def _deal_of_openspiels_game(text: str, rules: Rules) -> Deal:
    """The pass, 52 cards dealt round the table, and then the actions, as numbers."""
    words = text.strip("[]()").replace(",", " ").split()
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) <= 2 and int(word) < N_CARDS):
            raise HeartsError(f"{brief(word)} is not an OpenSpiel action, which is from 0 to 51.")
    direction, *cards = map(int, words)
    if direction >= len(DEAL_WITH_PASS):
        raise HeartsError(f"An OpenSpiel history starts with the pass, 0 to 3, not {direction}.")
    whole, is_state = _length(direction > 0), text.split("\n") == words
    if not (N_CARDS + 1 if is_state else whole) <= len(words) <= whole:
        raise HeartsError(
            f"A whole OpenSpiel history with this pass has {whole} actions, not {len(words)}."
        )
    ours = FROM_OPENSPIEL[cards]
    deck = rules.parse_deck(ours[:N_CARDS].reshape(-1, SEATS).T.reshape(-1).tolist())
    return Deal(DEAL_WITH_PASS[direction], deck, ours[N_CARDS:].tolist())


def _length(has_pass: bool) -> int:
    return 1 + 2 * N_CARDS + SEATS * CARDS_PASSED * has_pass


def _rules_of_openspiels_game(parameters: dict[str, str]) -> Rules:
    options: dict[str, Any] = {}
    for key, value in parameters.items():
        unusual, changes = _PARAMETERS[one_of("OpenSpiel parameter", key, _PARAMETERS)]
        if one_of(f"value of {key}", value, ("true", "false")) == unusual:
            options |= changes
    return variant("openspiel", **options)
