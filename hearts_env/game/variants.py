"""The named variants, each a few options on top of another."""

import json
import re
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from hearts_env.cards import CARD_NAMES
from hearts_env.game.card_options import parse_card_points
from hearts_env.game.rules import HEART_NAMES, MAX_PLAYERS, STANDARD_POINTS, Rules
from hearts_env.support.checks import brief, one_of, slug, whole_number
from hearts_env.support.errors import RulesError
from hearts_env.support.options import options_of

OPTIONS = tuple(options_of(Rules))
DERIVED_OPTIONS = ("hand_size", "moon_cards", "moon_value")

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Variant:
    """A name for a set of options. `seats` adds the options that each seat count needs.

    `formulas` work out some of the moon's `options` again, in order, when others are changed.
    """

    name: str
    summary: str = ""
    aliases: tuple[str, ...] = ()
    options: Options = field(default_factory=lambda: {"players": 4, "card_points": STANDARD_POINTS})
    seats: Mapping[int, Options] = field(default_factory=lambda: {4: {}})
    formulas: Mapping[str, Callable[[Rules], object]] = field(default_factory=dict)
    preset: bool = False  # a reduced deck for game theory, which nobody plays for fun

    @property
    def seat_range(self) -> str:
        """The seat counts, for people: `4`, `3 to 6` or `3, 5`."""
        counts = sorted(self.seats)
        if len(counts) > 1 and counts[-1] - counts[0] == len(counts) - 1:
            return f"{counts[0]} to {counts[-1]}"
        return ", ".join(map(str, counts))

    def rules(self, overrides: Options) -> Rules:
        """This variant's rules, with a user's options on top."""
        overrides = _spelled_out(overrides)
        players = overrides.get("players", self.options["players"])
        try:
            for_seats = self.seats[whole_number("players", players, 2, MAX_PLAYERS, RulesError)]
        except (KeyError, RulesError):
            raise RulesError(
                f"players must be {self.seat_range} in {self.name}, not {brief(players)}."
            ) from None
        options = _merged(_merged(self.options, for_seats), overrides)
        formulas = _without(self.formulas, {**for_seats, **overrides})
        rules = Rules(name=self.name, **_without(options, formulas))
        if formulas and rules.moon == "none":
            return Rules(name=self.name, **options)
        for option, formula in formulas.items():
            rules = replace(rules, **dict[str, Any]({option: formula(rules)}))
        return rules


_VARIANTS: dict[str, Variant] = {}
BUILT_IN: set[str] = set()
# Programs had these names to themselves before they were built in, and may still take them.
_NAMES_THAT_USERS_MAY_REPLACE = {"partnership", "tiny", "small"}


def variant(name: str | Rules = "standard", /, **options: Any) -> Rules:
    """Return the rules of a named variant, with any of its options changed.

    The options are the fields of `Rules`. `card_points` changes only the cards that it names. An
    unknown name or option raises `RulesError`, and so do options that cannot go together.

    >>> from hearts_env import variant
    >>> rules = variant("standard", players=5, card_points={"JD": -10})
    >>> rules.hand_size, rules.removed_cards
    (10, ('2C', '2D'))
    """
    if not isinstance(name, Rules):
        return find_variant(name).rules(options)
    if options:
        raise RulesError("Options go with a variant's name, not with finished Rules.")
    return name


def variant_names() -> list[str]:
    """Return the name of every variant, without aliases and presets.

    >>> from hearts_env import variant_names
    >>> variant_names()[:4]
    ['standard', 'black-maria', 'four-round', 'greek']
    """
    return [name for name, each in _VARIANTS.items() if name == each.name and not each.preset]


def preset_names() -> list[str]:
    """Return the names of the games on reduced decks. They work wherever a variant's name does."""
    return [name for name, each in _VARIANTS.items() if each.preset]


def register_variant(
    name: str,
    summary: str = "",
    *,
    base: str | None = "standard",
    aliases: Iterable[str] = (),
    seats: Iterable[int] | Mapping[int, Options] | None = None,
    **options: Any,
) -> None:
    """Add a variant, which then works wherever a variant's name does.

    Args:
        name: The new variant's name.
        summary: A sentence for `hearts variants` and the browser.
        base: The variant to start from, or None for the defaults of `Rules`.
        aliases: Other names for it.
        seats: The numbers of seats that it allows, by default those of `base`. A mapping also gives
            the options that each number needs, as in `{3: {"removed_cards": "2D"}, 4: {}}`.
        options: The rule options that differ from those of `base`.

    >>> from hearts_env import register_variant, variant
    >>> register_variant("royal", "The king of spades costs 5.", card_points={"KS": 5})
    >>> variant("royal").moon_value
    31
    """
    names = [_free_name(each) for each in (name, *aliases)]
    parent = Variant(name) if base is None else find_variant(base)
    options, replaced = _spelled_out(options), set[int]()
    if not isinstance(seats, Mapping):
        inherited = {n: parent.seats.get(n, {}) for n in (parent.seats if seats is None else seats)}
        seats = {players: _without(extra, options) for players, extra in inherited.items()}
        replaced = {players for players in seats if seats[players] != inherited[players]}
    if parent.options["players"] not in seats:
        options.setdefault("players", next(iter(seats), None))
    new = Variant(
        names[0],
        summary,
        tuple(names[1:]),
        _merged(parent.options, options),
        {players: _spelled_out(extra) for players, extra in seats.items()},
        _without(parent.formulas, options),
    )
    # A deck or hand size of one's own seldom suits every seat count, so those clash only when used.
    for players in (new.options["players"], *_without(new.seats, replaced)):
        new.rules({"players": players})
    _VARIANTS.update(dict.fromkeys(names, new))
    BUILT_IN.difference_update(names)


def find_variant(name: object) -> Variant:
    """Return a variant by name or alias. It has a `name`, `summary`, `aliases` and `seats`."""
    return _VARIANTS[one_of("variant", name, _VARIANTS, RulesError)]


def changed_options(rules: Rules) -> dict[str, Any]:
    """Return the options for which `variant(rules.name, **options)` equals `rules`."""
    named = _VARIANTS.get(rules.name)
    if named is None or rules.players not in named.seats:
        return rules.differences(Rules())
    plain = named.rules({"players": rules.players})
    changed = rules.differences(plain)
    if "card_points" in changed:
        cards = {**plain.card_points, **rules.card_points}
        now = {card: rules.card_points.get(card, 0) for card in cards}
        changed["card_points"] = {c: n for c, n in now.items() if n != plain.card_points.get(c, 0)}
    if rules.players != named.options["players"]:
        changed = {"players": rules.players} | changed
    with suppress(RulesError):
        if named.rules(changed) == rules:
            return changed
    return changed | {option: rules.to_dict()[option] for option in DERIVED_OPTIONS}


def recorded_rules(name: str, options: Options) -> Rules:
    """The rules that a record states. Its format is fixed, so no variant's formula applies."""
    return replace(find_variant(name), formulas={}).rules(options)


def describe(rules: Rules) -> str:
    """Return a few words that name the rules.

    >>> from hearts_env import variant
    >>> from hearts_env.game import describe
    >>> describe(variant("domino", players=5))
    'domino (players=5)'
    """
    changed = ", ".join(f"{key}={brief(value)}" for key, value in changed_options(rules).items())
    return f"{rules.name} ({changed})" if changed else rules.name


def rule_flags(rules: Rules) -> list[str]:
    """Return the command-line words that select `rules`, on top of a built-in variant."""
    hosts = [name for name in _VARIANTS if name in BUILT_IN]
    hosts = [name for name in hosts if rules.players in _VARIANTS[name].seats]
    if rules.name not in hosts:
        renamed = (replace(rules, name=name) for name in hosts)
        rules = min(renamed, key=lambda each: len(changed_options(each)))
    words = ["--variant", rules.name]
    for option, value in changed_options(rules).items():
        words += ["--rule", f"{option}={value if isinstance(value, str) else json.dumps(value)}"]
    return words


def _free_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w -]{0,59}", name):
        raise RulesError(f"A variant's name is up to 60 letters and digits, not {brief(name)}.")
    if slug(name) in _VARIANTS and slug(name) not in BUILT_IN & _NAMES_THAT_USERS_MAY_REPLACE:
        raise RulesError(f"There is already a variant named {slug(name)!r}. Choose another name.")
    return slug(name)


def _spelled_out(options: Options) -> dict[str, Any]:
    return {one_of("rule option", key, OPTIONS, RulesError): options[key] for key in options}


def _merged(options: Options, overrides: Options) -> dict[str, Any]:
    points = {**options["card_points"], **parse_card_points(overrides.get("card_points", {}))}
    return {**options, **overrides, "card_points": points}


def _without(entries: Mapping[Any, Any], keys: Container[Any]) -> dict[Any, Any]:
    return {key: value for key, value in entries.items() if key not in keys}


def _scoring_cards(rules: Rules) -> list[int]:
    return [card for card in rules.deck if rules.points[card]]


def _penalties_or_26(rules: Rules) -> int:
    moon_cards = (card for card in rules.deck if CARD_NAMES[card] in (rules.moon_cards or ()))
    return max(26, sum(max(rules.points[card], 0) for card in moon_cards))


def _set_formulas(name: str, **formulas: Callable[[Rules], object]) -> None:
    _VARIANTS[name] = replace(_VARIANTS[name], formulas=formulas)


def _four_seats(name: str, summary: str, **options: Any) -> None:
    register_variant(name, summary, seats=[4], **options)


def _preset(name: str, summary: str, deck: str, hand_size: int) -> None:
    """Two seats would know each other's cards but for the widow, and make a moon too easily."""
    register_variant(
        name,
        summary,
        **_ELDEST_LEADS,
        players=2,
        seats=[2],
        removed_cards=[card for card in CARD_NAMES if card not in deck.split()],
        hand_size=hand_size,
        widow="first_winner",
        points_on_first_trick=True,
        must_break_hearts=False,
        moon="none",
    )
    _VARIANTS[name] = replace(_VARIANTS[name], preset=True)


_ELDEST_LEADS: dict[str, Any] = {"base": None, "passing": "none", "first_lead": "eldest"}
_CHIPS: dict[str, Any] = {"moon": "none", "target": None, "deals": 8, "winner": "lowest"}

register_variant(
    "standard",
    "Pass three cards, avoid hearts and the queen of spades, or take them all.",
    base=None,
    seats={
        3: {"removed_cards": "2D"},
        4: {},
        5: {"removed_cards": "2C 2D"},
        6: {"removed_cards": "2C 3C 2D 2S"},
    },
)
_four_seats("black-maria", "The standard game by another name, often passed to the right.")
_four_seats("four-round", "Exactly four deals.", target=None, deals=4, winner="lowest")
_four_seats(
    "greek",
    "Pass right. The queen costs 10, and a moon still costs 26.",
    passing="right",
    card_points={"QS": 10},
    moon_value=26,
)
_set_formulas("greek", moon_value=_penalties_or_26)
_four_seats(
    "omnibus",
    "Greek with a bonus for TD, which a moon needs too. A moon is subtracted.",
    base="greek",
    card_points={"TD": -10},
    moon_cards=[*HEART_NAMES, "QS", "TD"],
    moon="subtract",
    winner="lowest",
)
_set_formulas("omnibus", moon_cards=_scoring_cards, moon_value=_penalties_or_26)
_four_seats(
    "spot",
    "Hearts cost their face value, and the queen nothing.",
    aliases=["pip"],
    card_points={**{name: face for face, name in enumerate(HEART_NAMES, start=2)}, "QS": 0},
)
_four_seats("jack-of-diamonds", "JD is a bonus of 10.", card_points={"JD": -10})
_four_seats("ten-of-diamonds", "TD is a bonus of 10.", card_points={"TD": -10})
_four_seats("pink-lady", "QH costs 13 too.", aliases=["bloody-mary"], card_points={"QH": 13})
register_variant(
    "heartsette",
    "The first trick's winner picks up a widow and discards.",
    first_lead="eldest",
    widow="exchange",
    seats={
        3: {"hand_size": 16, "removed_cards": "2S"},
        4: {"hand_size": 12, "removed_cards": "2S"},
        5: {"hand_size": 10},
        6: {"hand_size": 8},
    },
)
register_variant(
    "domino",
    "Six cards each. Draw from the stock until you can follow suit.",
    **_ELDEST_LEADS,
    seats=range(2, 8),
    hand_size=6,
    stock="draw_to_follow",
    card_points={"QS": 0},
)
register_variant(
    "two-player",
    "Both seats draw from the stock after each trick.",
    **_ELDEST_LEADS,
    players=2,
    seats=[2],
    hand_size=13,
    stock="draw_after_trick",
)
register_variant(
    "cancellation",
    "Two decks. Cards of equal rank cancel and cannot win the trick.",
    **_ELDEST_LEADS,
    players=8,
    seats=range(7, 11),
    two_decks=True,
    cancel="rank",
    widow="first_winner",
)
_four_seats("sweepstakes", "Points go into a pot, which the fewest share.", **_CHIPS, pot="fewest")
_four_seats(
    "sweepstakes-zero", "Only seats without points share the pot.", base="sweepstakes", pot="clean"
)
register_variant(
    "auction",
    "Bid chips for the right to name the penalty suit.",
    **_ELDEST_LEADS,
    **_CHIPS,
    pot="clean",
    auction=True,
    max_bid=26,
    card_points={"QS": 0},
)
register_variant(
    "british-black-maria",
    "Three seats, costly top spades, no bans and no moon.",
    players=3,
    seats={3: {"removed_cards": "2C"}},
    passing="right",
    first_lead="eldest",
    points_on_first_trick=True,
    must_break_hearts=False,
    card_points={"KS": 10, "AS": 7},
    moon="none",
    winner="lowest",
)
_four_seats("openspiel", "OpenSpiel's rules: QS also breaks hearts.", queen_breaks_hearts=True)
register_variant(
    "partnership",
    "Seats that face each other score together, and make a moon between them.",
    seats={4: {}, 6: {"teams": 3, "removed_cards": "2C 3C 2D 2S"}},
    teams=2,
    winner="lowest",
)
_preset("tiny", "Seven cards: two each, and three face down.", "2H 3H 4H JS QS KS AS", 2)
_preset("small", "Ten cards: four each, and two face down.", "2C 3C 4C 2H 3H 4H JS QS KS AS", 4)

BUILT_IN.update(variant_names(), preset_names())
