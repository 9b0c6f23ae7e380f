"""Finding the move in a reply. The legal moves are never used to guess what was meant."""

import re

from hearts_env.cards import RANKS, SUITS, with_suit_letters
from hearts_env.game.rules import Rules
from hearts_env.support.errors import IllegalActionError, MalformedActionError
from hearts_env.tables.refusals import SUIT_NAMES
from hearts_env.tables.view import View

# Only the end of a longer reply is read.
MOST_CHARACTERS = 100_000

_RANK_WORDS = "two three four five six seven eight nine ten jack queen king ace"
_RANK_OF = dict(zip(_RANK_WORDS.split(), RANKS, strict=True)) | {"10": "T"}
_SUIT = "|".join(f"{name}?" for name in SUIT_NAMES)
_MARKER = re.compile(r"\banswer(?:[*_\"]{0,3}\s?:| is\b)", re.IGNORECASE)
# Within a sentence, "as", "ad" and "ah" are words.
_MOVE = re.compile(
    rf"(?<![^\W_])(?:(?P<rank>{'|'.join(_RANK_OF)}|[{RANKS}]) of (?P<suit>{_SUIT})"
    rf"|name (?P<named>{_SUIT}|[{SUITS}])"
    r"|no bid|bid \d{1,4}|moon add|moon subtract"
    rf"|(?:10|[2-9TJQK])[{SUITS}]|(?-i:A[{SUITS}]|[{SUITS}](?:10|[{RANKS}])))(?![^\W_])",
    re.IGNORECASE,
)


def action_in_reply(reply: str, view: View) -> int:
    """The legal action that a reply names, for a view of one row.

    It is the one move that follows the last `Answer:`. Without that, it is the only move in the
    reply, or else in its last line. Otherwise a `HeartsError` tells the player what was wrong.
    """
    text = with_suit_letters(reply[-MOST_CHARACTERS:]).rpartition("</think>")[2].strip()
    *before, answer = _MARKER.split(text)
    lines = answer.strip().splitlines() or [""]
    moves = _moves_in(lines[0] if before else answer, view.rules)
    if len(moves) != 1 and not before:
        moves = _moves_in(lines[-1], view.rules) or moves
    if len(moves) != 1:
        fault = "more than one move" if moves else "no move"
        raise MalformedActionError(f"Your reply names {fault}.")
    (action,) = moves
    if not view.action_mask()[0, action]:
        name = view.rules.action_names[action]
        raise IllegalActionError(f"{name} is illegal: {view.why_illegal(action)}.")
    return action


def _moves_in(text: str, rules: Rules) -> set[int]:
    names = list(map(_name, _MOVE.finditer(text))) or [text.strip(" .!*_`'\"")]
    moves = set()
    for name in names:
        try:
            moves.add(rules.parse_action(name))
        except MalformedActionError:
            continue
    return moves


def _name(found: re.Match[str]) -> str:
    if found["rank"]:
        return _RANK_OF.get(found["rank"].lower(), found["rank"]) + found["suit"][0]
    return f"name {found['named'][0]}" if found["named"] else found[0]
