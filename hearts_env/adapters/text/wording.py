"""What a seat knows, in words.

A model's results depend on every word, so a released wording never changes. That includes the
sentences of `rules_in_words`, and a test holds them all to a digest.
"""

from collections.abc import Iterator, Sequence

from hearts_env.cards import SUITS
from hearts_env.game.rules import CARDS_PASSED
from hearts_env.game.words import rules_in_words
from hearts_env.support.checks import whole_number
from hearts_env.tables.refusals import SUIT_NAMES
from hearts_env.tables.turn import Turn, turns_of
from hearts_env.tables.view import View

NEWEST_WORDING = 1

_NOTATION = (
    "A card is written as its rank (2 to 9, T for ten, J, Q, K, A) and then its suit "
    "(C clubs, D diamonds, H hearts, S spades). Aces are high."
)
_TASKS = {
    "bid": "Bid chips for the right to name the penalty suit, or make no bid.",
    "name": "Name the penalty suit.",
    "discard": "Choose one card to discard.",
    "play": "Choose one card to play.",
    "moon": "You have shot the moon. Choose how it scores.",
}
_HOW_TO_ANSWER = 'End your reply with "Answer:" and then exactly one of the legal moves.'


def text_observations(view: View, *, wording: int = NEWEST_WORDING) -> list[str]:
    """For each row: the rules, all that the seat knows of this deal, and any choice that it has."""
    whole_number("wording", wording, 1, NEWEST_WORDING)
    *rules, ending = rules_in_words(view.rules)
    rules.append(ending if view.whole_match else "The game is this one deal.")
    opening = [
        f"You are playing the card game Hearts, with {view.rules.players} players.\n{_NOTATION}",
        "\n- ".join(["Rules:", *rules]),
    ]
    texts = []
    for turn, broken in zip(turns_of(view), view.broken.tolist(), strict=True):
        parts = _table(turn, view.whole_match), _so_far(turn), _now(turn, broken), _choice(turn)
        texts.append("\n\n".join([*opening, *filter(None, map("\n".join, parts))]))
    return texts


def refusal_in_words(fault: str, legal: Sequence[str]) -> str:
    """What follows a reply that was no legal move."""
    return f"{fault}\n{_legal_moves(legal)}\n{_HOW_TO_ANSWER}"


def _table(turn: Turn, match: bool) -> Iterator[str]:
    seats = ", ".join(map(str, range(turn.rules.players)))
    yield f"You are seat {turn.seat}. Play goes to the left, in the order {seats} and round again."
    (side,) = (side for side in turn.rules.sides if turn.seat in side)
    if partners := [f"seat {seat}" for seat in side if seat != turn.seat]:
        yield f"On your team: {', '.join(partners)}."
    if match:
        yield f"Deals finished: {turn.deals_played}. Totals: {_by_seat(turn, turn.totals)}."
    if turn.rules.pot != "none":
        yield f"Chips in the pot: {turn.pot}."


def _so_far(turn: Turn) -> Iterator[str]:
    if turn.bids:
        bids = (f"{_who(turn, seat)} bid {chips or 'nothing'}" for seat, chips in turn.bids)
        yield f"Bids: {', '.join(bids)}."
    if turn.rules.auction and turn.penalty_suit:
        yield f"The penalty suit is {SUIT_NAMES[SUITS.index(turn.penalty_suit)]}."
    if turn.passed:
        yield f"You passed to seat {_receiver(turn)}: {' '.join(turn.passed)}."
    if turn.received:
        giver = (turn.seat - turn.pass_offset) % turn.rules.players
        yield f"You received from seat {giver}: {' '.join(turn.received)}."
    yield from _tricks(turn)
    if turn.widow_seat is not None:
        cards = f": {' '.join(turn.widow)}" if turn.widow else ""
        yield f"The widow went to {_who(turn, turn.widow_seat)}{cards}."
    if turn.discards:
        yield f"You discarded: {' '.join(turn.discards)}."


def _tricks(turn: Turn) -> Iterator[str]:
    """Each trick in order of play, with the draws where they happened."""
    played = 0
    for number, trick in enumerate(turn.tricks, 1):
        events = []
        for place, (seat, card) in enumerate(trick):
            if place or number == 1:
                events += _draws(turn, played)
            events.append(f"{_who(turn, seat)} {card}")
            played += 1
        events += _draws(turn, played)
        unfinished = " (in play)" if turn.trick and number == len(turn.tricks) else ""
        yield f"Trick {number}{unfinished}: {', '.join(events)}."


def _draws(turn: Turn, played: int) -> list[str]:
    return [f"{_who(turn, seat)} drew {cards}" for at, seat, cards in turn.draws if at == played]


def _now(turn: Turn, broken: bool) -> Iterator[str]:
    if turn.tricks:
        yield f"Points taken in this deal: {_by_seat(turn, turn.points)}."
        if turn.rules.must_break_hearts and turn.penalty_suit:
            suit = SUIT_NAMES[SUITS.index(turn.penalty_suit)].capitalize()
            yield f"{suit} are {'broken' if broken else 'not broken yet'}."
    if turn.waiting:
        yield f"Waiting for the next winner of a trick: {' '.join(turn.waiting)}."
    if turn.rules.stock != "none":
        yield f"Cards in the stock: {turn.stock_size}. In hand: {_by_seat(turn, turn.hand_sizes)}."
        if turn.drawn:
            yield f"You have drawn: {' '.join(turn.drawn)}."
    yield f"Your hand: {' '.join(turn.hand) or 'empty'}."


def _choice(turn: Turn) -> Iterator[str]:
    if not turn.legal:
        yield "The deal is over." if turn.phase == "over" else "It is not your turn."
        return
    if turn.phase == "pass":
        place = f"card {len(turn.passed) + 1} of {CARDS_PASSED}"
        yield f"Choose one card to pass to seat {_receiver(turn)}. It is {place}."
    elif turn.phase == "play" and not turn.trick:
        yield "Choose one card to lead."
    else:
        yield _TASKS[turn.phase]
    yield _legal_moves(turn.legal)
    yield _HOW_TO_ANSWER


def _legal_moves(legal: Sequence[str]) -> str:
    return f"Legal moves: {', '.join(legal)}."


def _who(turn: Turn, seat: int) -> str:
    return "you" if seat == turn.seat else f"seat {seat}"


def _receiver(turn: Turn) -> int:
    return (turn.seat + turn.pass_offset) % turn.rules.players


def _by_seat(turn: Turn, values: Sequence[int]) -> str:
    return ", ".join(f"{_who(turn, seat)}: {value}" for seat, value in enumerate(values))
