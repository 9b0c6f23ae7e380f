"""Choosing the rules: what the page's form offers, and reading what it sends."""

from hearts_app.typed_rules import typed_options
from hearts_app.web.watched_table import Json
from hearts_env import Rules, variant, variant_names
from hearts_env.game import changed_options, find_variant, value_in_words
from hearts_env.support.options import options_of
from hearts_env.support.settings import text_list

_EXAMPLES = {"card_points": "QS:10,JD:-10", "moon_cards": "QS AH KH", "moon_value": "26"}


def offered_variants() -> list[Json]:
    return list(map(_offer, variant_names()))


def chosen_rules(asked: Json) -> Rules:
    fields = (each.partition("=") for each in text_list("options", asked.get("options", [])))
    options = typed_options((name, text) for name, _, text in fields)
    return variant(asked.get("variant", "standard"), **options)


def form_of(rules: Rules) -> dict[str, str]:
    """What the form's fields would hold for these rules."""
    changed = {name: _as_typed(value) for name, value in changed_options(rules).items()}
    return {"variant": rules.name} | changed


def _as_typed(value: object) -> str:
    if isinstance(value, dict):
        return ",".join(f"{card}:{points}" for card, points in value.items())
    return " ".join(value) if isinstance(value, list) else value_in_words(value)


def _offer(name: str) -> Json:
    rules, found = variant(name), find_variant(name)
    seats = {"players": rules.players, "seats": sorted(found.seats)}
    return {"name": name, "summary": found.summary, **seats, "options": _option_fields(rules)}


def _option_fields(rules: Rules) -> list[Json]:
    """The options that players commonly change, each with its value as it would be typed."""
    options = options_of(rules)
    names = list(options)
    unused = {"cancel": not rules.two_decks, "max_bid": not rules.auction}
    return [
        {
            "name": name,
            "value": "" if name in _EXAMPLES else value_in_words(getattr(rules, name)),
            "choices": options[name].kind.choices or None,
            "example": _EXAMPLES.get(name),
            "help": options[name].help,
        }
        for name in names[1 : names.index("removed_cards")]
        if not unused.get(name)
    ]
