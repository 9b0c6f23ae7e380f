"""`Position`: what the seat to act knows, as a person would tell it, and as one line of text."""

import json
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, cast

from hearts_env.cards import card_names
from hearts_env.game.rules import MAX_DEALS, MAX_PLAYERS, Rules
from hearts_env.game.variants import variant
from hearts_env.positions.building import build_view
from hearts_env.positions.facts import Facts
from hearts_env.positions.notation import (
    CARDS,
    MAX_CHARACTERS,
    MAX_TOTAL,
    MOVES,
    TOTALS,
    move_names,
)
from hearts_env.records.record import named_rules, rules_from
from hearts_env.support.checks import one_of, slug
from hearts_env.support.errors import HeartsError
from hearts_env.support.files import check_version, parse_value
from hearts_env.support.options import check_options, choice, option, optional, options_of, whole
from hearts_env.tables.tables import MAX_FIRST_DEAL
from hearts_env.tables.view import View

VERSION = 1

_RULE_KEYS = ("variant", "options", "rules")
_SEAT = optional(whole(0, MAX_PLAYERS - 1))


@dataclass(frozen=True)
class Position:
    """A decision, described by what the seat that must make it knows.

    Only `hand` is always needed, and `rules` may be a variant's name. `str(position)` is a line of
    text that `Position.parse` reads back.

    >>> from hearts_env import Position
    >>> from hearts_env.cards import card_names
    >>> position = Position(hand="S:KQ83 H:K72 D:J84 C:93", plays="2C AC 5C 4C  AS")
    >>> card_names(position.view().legal_cards[0])
    ['3S', '8S', 'QS', 'KS']
    >>> Position.parse(str(position)) == position
    True
    """

    rules: Rules | str = "standard"
    _: KW_ONLY
    seat: int | None = option(
        None, _SEAT, "The seat to act. By default, the lowest seat that fits the plays."
    )
    deal: int | None = option(
        None,
        optional(whole(0, MAX_FIRST_DEAL)),
        "The deal's number, which sets the pass and the eldest. By default, the first that fits.",
    )
    hand: Sequence[str] = option((), CARDS, "The cards that the seat holds now.")
    passed: Sequence[str] = option(
        (),
        CARDS,
        "The cards that it has passed. If there are plays but none of these, the deal had no pass.",
    )
    received: Sequence[str] = option(
        (), CARDS, "The cards that were passed to it. They may be left out."
    )
    pass_to: str | None = option(
        None,
        optional(choice("left", "right", "across", "nobody")),
        "Where it passed them. By default, to whoever has played a passed card, or as in deal 0.",
    )
    plays: Sequence[str] = option(
        (), MOVES, "Every card played so far, in order, with any calls (bid-3) and draws (+2)."
    )
    drawn: Sequence[str] = option(
        (), CARDS, "The cards that it has drawn from the stock. They may be left out."
    )
    widow: Sequence[str] = option(
        (), CARDS, "The widow, if the seat took it. In an exchange it may be left out."
    )
    discards: Sequence[str] = option((), CARDS, "The cards that it has discarded.")
    totals: Sequence[int] | str | None = option(
        None,
        optional(TOTALS),
        "The totals. They start at seat 0 if the seat is given, or else at its own and go left.",
    )
    deals_played: int | None = option(
        None,
        optional(whole(0, MAX_DEALS - 1)),
        "How many deals the match has had. By default, the deal's number.",
    )
    pot: int = option(0, whole(0, MAX_TOTAL), "The chips that earlier deals left in the pot.")
    bidder: int | None = option(None, _SEAT, "The seat that names the suit without an auction.")
    opener: int | None = option(
        None, _SEAT, "The seat that made the first move in plays. By default, one that fits."
    )

    def __post_init__(self) -> None:
        rules = variant(self.rules)
        check_options(self)
        object.__setattr__(self, "rules", rules)
        object.__setattr__(self, "plays", move_names(rules, self.plays))

    def __str__(self) -> str:
        rules = variant(self.rules)
        named = named_rules(re.sub(r"[^\w-]+", "-", rules.name) or "custom", rules)
        parts = {key: value for key, value in named.items() if value}
        for name, declared in options_of(self).items():
            if getattr(self, name) != declared.default:
                parts[slug(name)] = getattr(self, name)
        return "; ".join([f"v{VERSION}", *(f"{key} {_words(parts[key])}" for key in parts)])

    def view(self, *, backend: str = "auto") -> View:
        """Return the position as a `View` of one row, which any agent takes.

        An impossible position raises `HeartsError`, which names the card and the rule.
        """
        return build_view(cast(Facts, self), backend)

    @classmethod
    def parse(cls, line: str) -> "Position":
        """Read a line such as `variant greek; hand 2C 5D QS; plays ...`."""
        if not isinstance(line, str) or len(line) > MAX_CHARACTERS:
            raise HeartsError(f"A position is text of at most {MAX_CHARACTERS:,} characters.")
        parts = [part.split(maxsplit=1) for part in line.lstrip("\ufeff").split(";")]
        declared, texts = options_of(cls), dict[str, str]()
        for word, *rest in filter(None, parts):
            if re.fullmatch(r"[vV][0-9]{1,9}", word) and not rest:
                check_version("The position", int(word[1:]), VERSION)
            elif (key := one_of("part of a position", word, [*_RULE_KEYS, *declared])) in texts:
                raise HeartsError(f"The position gives {key} twice. Keep one.")
            else:
                texts[key] = "".join(rest).strip()
        named = {"variant": texts.pop("variant", "standard")}
        named |= {key: parse_value(texts.pop(key)) for key in _RULE_KEYS if key in texts}
        facts = {key: declared[key].kind.from_text(text) for key, text in texts.items()}
        return cls(rules_from(json.dumps(named, default=str)), **facts)

    @classmethod
    def of(cls, view: View) -> "Position":
        """Return the position in a view of one row, whose seat must be the one to act."""
        if len(view) != 1 or not view.action_mask().any():
            raise HeartsError("A position needs a view of one row, whose seat is to act.")
        rules, deal, deals_played = view.rules, int(view.deal[0]), int(view.deals_played[0])
        events = zip(view.events.actions[0].tolist(), view.events.draws[0].tolist(), strict=True)
        told_draws = rules.stock == "draw_to_follow"
        bids = view.bids[0] if rules.auction else view.bids[0] * 0
        # Either partner may have made these plays, and no card is left in hand to tell which.
        at_a_teams_moon = rules.teams and view.in_phase("moon")[0]
        return cls(
            rules,
            seat=int(view.seat[0]),
            deal=deal,
            hand=card_names(view.hand[0], view.hand_twice[0]),
            passed=card_names(view.passed[0], view.passed_twice[0]),
            received=card_names(view.received[0], view.received_twice[0]),
            plays=[f"+{n}" if n else a for a, n in events if a >= 0 or (n and told_draws)],
            drawn=card_names(view.drawn[0]),
            widow=card_names(view.widow[0], view.widow_twice[0]),
            discards=card_names(view.discards[0]),
            totals=view.totals[0].tolist() if view.whole_match else None,
            deals_played=deals_played if view.whole_match and deals_played != deal else None,
            pot=int(view.pot[0] - bids.max() * (bids.min() >= 0)),
            bidder=int(view.bidder[0]) if bids.max() < 0 <= view.bidder[0] else None,
            opener=int(view.events.seats[0, 0]) if at_a_teams_moon else None,
        )


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return json.dumps(value, separators=(",", ":"))
    return " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
