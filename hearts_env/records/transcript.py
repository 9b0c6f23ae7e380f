"""A record as text, trick by trick, with every hand shown."""

from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.game.variants import describe
from hearts_env.records.record import Deal, Record
from hearts_env.records.replay import verify
from hearts_env.records.stepping import tables_for
from hearts_env.rendering.scene import pass_words
from hearts_env.rendering.text import spread
from hearts_env.support.checks import printable
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View


def transcript(record: Record) -> str:
    """Return a whole game as text, trick by trick. It raises `FileError` if it does not replay."""
    verify([record])
    lines = [f"{printable(describe(record.rules))}, one {record.episode}"]
    lines += [
        f"  seat {seat} is {printable(name)}" for seat, name in enumerate(record.agents or ())
    ]
    tables = tables_for([record])
    for deal in record.deals:
        lines += ["", *_opening(tables, deal), *_play(tables, deal), _outcome(deal)]
    if record.episode == "match":
        lines += ["", f"Totals: {' '.join(map(str, record.totals))}"]
    if record.winners is not None:
        lines.append(f"Winners: {', '.join(f'seat {s}' for s in record.winners) or 'nobody'}")
    return "\n".join(lines)


def _opening(tables: Tables, deal: Deal) -> list[str]:
    rules, view = tables.rules, tables.view()
    pot = f", pot {view.pot[0]}" if rules.pot != "none" else ""
    lines = [f"Deal {deal.number}, {pass_words(view)}{pot}"]
    for seat in range(rules.players):
        own = tables.view(seat)
        lines.append(f"  seat {seat} holds {spread(card_names(own.hand[0], own.hand_twice[0]))}")
    if spare := [CARD_NAMES[card] for card in deal.deck[rules.cards_dealt :]]:
        lines.append(f"  {'stock' if rules.stock != 'none' else 'widow'}: {' '.join(spare)}")
    return lines


def _play(tables: Tables, deal: Deal) -> list[str]:
    lines: list[str] = []
    last_opening = ""
    for action in deal.actions:
        before, name = tables.view(), tables.rules.action_names[action]
        seat, phase = before.seat[0], str(before.phase[0])
        if phase == "play":
            opening = f"  trick {before.tricks_done[0] + 1:>2}:"
            winner = _trick_winner_in_words(tables, before, action)
            entry = f"  {seat}:{name}{_draw_in_words(before)}{winner}"
        else:
            verb = {"pass": "passes", "discard": "discards"}.get(phase, "says")
            opening, entry = f"  seat {seat} {verb}", f" {name}"
        if opening != last_opening or phase == "name":
            lines.append(opening)
        lines[-1] += entry
        last_opening = opening
        tables.step([action])
    return lines


def _draw_in_words(view: View) -> str:
    last_event = max(int((view.events.seats[0] >= 0).sum()) - 1, 0)
    cards = view.events.draws[0, last_event] * (view.rules.stock == "draw_to_follow")
    return f" (drew {cards})" if cards else ""


def _trick_winner_in_words(tables: Tables, before: View, action: int) -> str:
    """Who takes the trick, if this card completes it."""
    # In a lone deal the last trick stays on the table, instead of being dealt away.
    trial = tables.copy(episode="deal")
    trial.step([action])
    after = trial.view(before.seat)
    if after.tricks_done[0] == before.tricks_done[0]:
        return ""
    if not (won := after.tricks[0] - before.tricks[0]).any():
        return "   all cancelled, so the cards wait"
    taker = won.argmax()
    return f"   seat {taker} takes it, and has {after.points[0, taker]}"


def _outcome(deal: Deal) -> str:
    if deal.scores is None:
        return "  still in play"
    moon = "" if deal.shooter is None else f", after a moon by seat {deal.shooter}"
    return f"  scores: {' '.join(map(str, deal.scores))}{moon}"
