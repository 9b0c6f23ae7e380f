"""A table as text."""

from hearts_env.cards import CARD_NAMES, SUITS, card_names
from hearts_env.refusals import SUIT_NAMES
from hearts_env.tables import Tables
from hearts_env.turn import turns_of
from hearts_env.variants import describe
from hearts_env.view import View

_TASKS = {"name": "name the suit", "moon": "choose the moon's scoring"}


def render(tables: Tables, table: int = 0) -> str:
    """One table as a spectator sees it, with every hand face up."""
    one = tables.copy([table])
    views = [one.view(seat) for seat in range(one.rules.players)]
    return "\n".join([_heading(views[0]), *_seats(views), *_middle(one, views)])


def spread(cards: int, twice: int = 0) -> str:
    """Cards in order, with a gap between suits."""
    names = card_names(cards, twice)
    suits = (" ".join(name for name in names if name[1] == suit) for suit in SUITS)
    return "  ".join(filter(None, suits)) or "-"


def pass_words(view: View) -> str:
    offset = int(view.pass_offset[0])
    named = {view.rules.players - 1: "pass right", 1: "pass left", 0: "no pass"}
    return named.get(offset, "pass across")


def _heading(view: View) -> str:
    phase = str(view.phase[0])
    now = "over" if phase == "over" else f"seat {view.to_act[0]} to {_TASKS.get(phase, phase)}"
    return f"{describe(view.rules)}, deal {view.deal[0]}, {pass_words(view)}: {now}"


def _seats(views: list[View]) -> list[str]:
    lines = ["  seat  total  points  trick  hand"]
    for seat, view in enumerate(views):
        marker = ">" if view.to_act[0] == seat and view.phase[0] != "over" else " "
        card = CARD_NAMES[view.trick[0, seat]] if view.trick[0, seat] >= 0 else ""
        card += "*" if card and view.leader[0] == seat else ""
        hand = spread(view.hand[0], view.hand_twice[0])
        if view.phase[0] == "pass" and view.passed[0]:
            hand += f"   passes {' '.join(card_names(view.passed[0], view.passed_twice[0]))}"
        total, points = view.totals[0, seat], view.points[0, seat]
        lines.append(f"{marker} {seat:>4}  {total:>5}  {points:>6}  {card:<5}  {hand}")
    return lines


def _middle(one: Tables, views: list[View]) -> list[str]:
    rules, view, turn = one.rules, views[0], turns_of(views[0])[0]
    deck = [CARD_NAMES[card] for card in one.decks()[0]]
    lines = []
    if finished := turn.tricks[: view.tricks_done[0]]:
        lines.append("last trick: " + "  ".join(f"{seat}:{card}" for seat, card in finished[-1]))
    if turn.waiting:
        lines.append(f"waiting: {' '.join(turn.waiting)}")
    if rules.stock != "none":
        stock = deck[len(deck) - turn.stock_size :]
        lines.append(f"stock ({len(stock)}): {' '.join(stock) or '-'}")
    if rules.widow != "none" and (widow := " ".join(deck[rules.cards_dealt :])):
        if turn.widow_seat is None:
            lines.append(f"widow: {widow}, face down")
        else:
            discards = views[turn.widow_seat].discards[0]
            thrown = f", who discarded {' '.join(card_names(discards))}" if discards else ""
            lines.append(f"widow: {widow}, taken by seat {turn.widow_seat}{thrown}")
    if turn.bids:
        lines.append(
            "bids: " + ", ".join(f"seat {s} {chips or 'no bid'}" for s, chips in turn.bids)
        )
    if rules.pot != "none":
        lines.append(f"pot: {turn.pot}")
    if view.leader[0] >= 0 and (rules.must_break_hearts or rules.auction):
        state = "broken" if view.broken[0] else "not broken"
        suit = SUIT_NAMES[view.penalty_suit[0]]
        lines.append(f"penalty suit: {suit}, {state}" if rules.auction else f"{suit}: {state}")
    return lines
