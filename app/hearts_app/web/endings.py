"""Who won a game and why, in words."""

from collections.abc import Sequence

from hearts_env import Rules
from hearts_env.game import MAX_DEALS
from hearts_env.support.columns import in_a_list

YOU = "you"


def seat_names(names: Sequence[str]) -> list[str]:
    """Seats that share a name are told apart by their numbers."""
    return [f"{name} {seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def ending(
    rules: Rules, match: bool, totals: list[int], winners: list[int] | None, names: Sequence[str]
) -> dict[str, str]:
    """A `verdict`, which speaks to the person if one is seated, and its `reason`."""
    if winners is None:
        return {"verdict": "Nobody won.", "reason": f"A match stops after {MAX_DEALS:,} deals."}
    names, seats = seat_names(names), range(rules.players)

    chips = rules.pot != "none"
    shown = [_chips_won(total) for total in totals] if chips else list(map(str, totals))

    def with_totals(chosen: Sequence[int]) -> str:
        sides = [side for side in rules.sides if side[0] in chosen]
        named = {in_a_list([names[seat] for seat in side]): shown[side[0]] for side in sides}
        return in_a_list([f"{who} with {total}" for who, total in named.items()])

    losers = [seat for seat in seats if seat not in winners]
    reached = [seat for seat in seats if match and rules.target and totals[seat] >= rules.target]
    best = "The most chips win" if chips else f"The lowest {'total' if match else 'score'} wins"
    if not match:
        reason = f"{best} the deal: {with_totals(winners)}."
    elif rules.winner == "lowest":
        limit = f"Someone {'lost' if chips else 'reached'} {rules.target}"
        cause = limit if reached else "The last deal has been played"
        reason = f"{cause}, and {best.lower()}: {with_totals(winners)}."
    else:
        limit = f"Whoever {'is down by' if chips else 'reaches'} {rules.target}"
        worst = "Whoever has the fewest chips" if chips else "The highest total"
        rule = limit if reached else worst
        reason = f"{rule} loses: {with_totals(losers)}.{' Everyone else wins.' * bool(winners)}"
    if YOU not in names:
        won = in_a_list([names[seat] for seat in winners]) or "nobody"
        return {"verdict": f"Won by {won}.", "reason": reason}
    you = names.index(YOU)
    place = _ordinal(1 + sum(totals[side[0]] < totals[you] for side in rules.sides))
    return {
        "verdict": "You won!" if you in winners else "You lost.",
        "reason": f"{reason} You came {place} of {len(rules.sides)}.",
    }


def _chips_won(total: int) -> str:
    """A total in a chip game is chips paid minus chips won, which a person counts the other way."""
    return f"{-total:+}".replace("-", "\N{MINUS SIGN}") if total else "0"


def _ordinal(place: int) -> str:
    return f"{place}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(place, 'th') }"
