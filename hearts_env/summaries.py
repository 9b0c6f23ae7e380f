"""Rules in a few words, for `hearts variants` and the manual."""

from collections.abc import Mapping

from hearts_env.cards import CARD_NAMES, N_RANKS
from hearts_env.rules import CHOICES, HEART_NAMES, RANGES, Rules
from hearts_env.variants import OPTIONS, find_variant, variant, variant_names

_CARD_FORMS = {
    "card_points": "changes, as in QS:10,JD:-10",
    "moon_cards": "cards",
    "removed_cards": "cards",
}


def option_rows(rules: Rules) -> list[tuple[str, str, str]]:
    """Each option, its value, and what else it may be."""
    allowed = {name: ", ".join(choices) for name, choices in CHOICES.items()} | _CARD_FORMS
    allowed |= {name: f"{low:,} to {high:,}" for name, (low, high) in RANGES.items()}
    allowed["players"] = find_variant(rules.name).seat_range
    allowed |= {name: f"{allowed[name]}, none" for name in ("target", "deals")}
    return [
        (name, _value(getattr(rules, name)), allowed.get(name, "true, false")) for name in OPTIONS
    ]


def variants_table() -> str:
    """Every variant as a row of a Markdown table."""
    rows = [("variant", "seats", "cards each", "pass", "first lead", "points", "moon", "match", "")]
    rows.append(("---",) * len(rows[0]))  # type: ignore[arg-type]
    for name in variant_names():
        found, rules = find_variant(name), variant(name)
        length = f"to {rules.target}" if rules.target else f"{rules.deals} deals"
        rows.append(
            (
                ", ".join(f"`{each}`" for each in (name, *found.aliases)),
                f"{rules.players}" + f" ({found.seat_range})" * (len(found.seats) > 1),
                str(rules.hand_size),
                rules.passing,
                "bid winner" if rules.auction else _opening(rules),
                "named suit 1" if rules.auction else _points(rules.card_points),
                rules.moon + f" {rules.moon_value}" * (rules.moon != "none"),
                f"{length}, {rules.winner}",
                found.summary,
            )
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _opening(rules: Rules) -> str:
    return CARD_NAMES[rules.deck[0]] if rules.first_lead == "lowest_club" else rules.first_lead


def _points(points: Mapping[str, int]) -> str:
    hearts = [points.get(name, 0) for name in HEART_NAMES]
    if hearts == list(range(2, 2 + N_RANKS)):
        usual, words = dict(zip(HEART_NAMES, hearts, strict=True)), ["hearts 2 to 14"]
    else:
        usual, words = dict.fromkeys(HEART_NAMES, hearts[0]), [f"hearts {hearts[0]}"]
    special = {**dict.fromkeys(usual, 0), **points}.items()
    return ", ".join(words + [f"{card} {n}" for card, n in special if n != usual.get(card)])


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return _points(value)
    if isinstance(value, tuple):
        return " ".join(value).replace(" ".join(HEART_NAMES), "hearts") or "none"
    return str(value).lower()
