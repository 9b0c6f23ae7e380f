"""Choosing the rules: what the page's form offers, and reading what it sends."""

from contextlib import suppress

from hearts_app.typed_rules import typed_options
from hearts_app.web.watched_table import Json
from hearts_app.web.wording import as_typed, given_options
from hearts_env import Rules, RulesError, variant, variant_names
from hearts_env.game import find_variant
from hearts_env.support.options import options_of
from hearts_env.support.settings import text_list

# These are worked out from the other options, or change only what they name, so they start empty.
_EXAMPLES = {"card_points": "QS:10,JD:-10", "moon_cards": "QS AH KH", "moon_value": "26"}


def offered_variants() -> list[Json]:
    return list(map(_offer, variant_names()))


def chosen_rules(asked: Json) -> Rules:
    fields = (each.partition("=") for each in text_list("options", asked.get("options", [])))
    options = typed_options((name, text) for name, _, text in fields)
    return variant(asked.get("variant", "standard"), **options)


def form_of(rules: Rules) -> dict[str, str]:
    """What the form's fields would hold for these rules."""
    given = {name: as_typed(value) for name, value in given_options(rules).items()}
    return {"variant": rules.name} | given


def _offer(name: str) -> Json:
    rules, found, usual = variant(name), find_variant(name), dict[int, dict[str, str]]()
    for players in sorted(found.seats):
        # A user's own variant may clash with some seat counts until an option is changed.
        usual[players] = {}
        with suppress(RulesError):
            usual[players] = _usual_values(variant(name, players=players))
    fields = {"players": rules.players, "usual": usual, "options": _option_fields(rules)}
    return {"name": name, "summary": found.summary} | fields


def _usual_values(rules: Rules) -> dict[str, str]:
    names = (name for name in options_of(rules) if name not in _EXAMPLES)
    return {name: as_typed(getattr(rules, name)) for name in names}


def _option_fields(rules: Rules) -> list[Json]:
    """Every option but the seats. The form shows a `rare` one only if it has been given."""
    options = options_of(rules)
    names = list(options)
    rare = dict.fromkeys(names[names.index("removed_cards") :], True)
    rare |= {"cancel": not rules.two_decks, "max_bid": not rules.auction}
    return [
        {
            "name": name,
            "choices": option.kind.choices or None,
            "example": _EXAMPLES.get(name),
            "help": option.help,
            "rare": rare.get(name, False),
        }
        for name, option in options.items()
        if name != "players"
    ]
