"""`Rules`: everything that makes one game of Hearts differ from another, as one frozen value."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from hearts_env.cards import (
    CARD_NAMES,
    CLUBS,
    N_CARDS,
    N_RANKS,
    SUITS,
    parse_card,
    parse_cards,
    with_suit_letters,
)
from hearts_env.game.card_options import CARDS, MAX_DEAL_POINTS, POINTS, CardPoints
from hearts_env.support.checks import brief, slug
from hearts_env.support.errors import HeartsError, MalformedActionError, RulesError
from hearts_env.support.options import FLAG, check_options, choice, option, optional, whole
from hearts_env.support.pickles import Stored

MAX_PLAYERS = 10
MAX_BID = 52
MAX_DEALS = 1_000
CARDS_PASSED = 3

HEART_NAMES = tuple(name for name in CARD_NAMES if name.endswith("H"))
STANDARD_POINTS = {**dict.fromkeys(HEART_NAMES, 1), "QS": 13}

EPISODES = ("deal", "match")
REWARDS = ("relative", "points", "outcome")
PAYMENTS = ("deal", "trick")

_WHOLE_NUMBERS = (int, np.integer)


@dataclass(frozen=True, kw_only=True)
class Rules(Stored):
    """The rules of one game, as a frozen value that is checked when it is built.

    Get them from `hearts_env.variant`. The defaults are standard Hearts. Two sets of rules that
    differ only in `name` are equal.

    >>> from hearts_env import variant
    >>> rules = variant("omnibus")
    >>> rules.players, rules.card_points["TD"], rules.parse_action("QS")
    (4, -10, 49)
    """

    name: str = field(default="custom", compare=False)
    players: int = option(
        4, whole(2, MAX_PLAYERS), "The number of seats, within the variant's range."
    )
    passing: str = option(
        "cycle",
        choice("cycle", "left", "right", "across", "none"),
        "The direction in which each seat passes three cards.",
    )
    first_lead: str = option(
        "lowest_club",
        choice("lowest_club", "any_club", "eldest"),
        "The lowest club is led, or its holder leads any club, or the eldest seat leads any card.",
    )
    points_on_first_trick: bool = option(
        False, FLAG, "QS and cards worth points may be played to the first trick."
    )
    must_break_hearts: bool = option(True, FLAG, "Hearts are not led until one has been played.")
    queen_breaks_hearts: bool = option(False, FLAG, "Playing QS breaks hearts too.")
    hearts_instead_of_queen: bool = option(
        False, FLAG, "A leader with only QS and hearts may lead any of them."
    )
    card_points: Mapping[str, int] = option(
        CardPoints(STANDARD_POINTS), POINTS, "The points that cards cost. A bonus is negative."
    )
    no_tricks_bonus: int = option(
        0, whole(-MAX_DEAL_POINTS, 0), "The score for taking no trick in a deal without a moon."
    )
    moon: str = option(
        "add",
        choice("add", "subtract", "choose", "none"),
        "A moon adds to the others' scores, comes off the shooter's, or the shooter chooses.",
    )
    moon_value: int | None = option(
        None,
        optional(whole(-MAX_DEAL_POINTS, MAX_DEAL_POINTS)),
        "What a moon is worth. By default, the sum of its cards.",
    )
    moon_cards: tuple[str, ...] | None = option(
        None, optional(CARDS), "The cards that make a moon. By default, all that cost points."
    )
    cancel: str = option(
        "none",
        choice("rank", "identical", "none"),
        "With two decks: cards of equal rank cancel, or only copies of one card.",
    )
    target: int | None = option(
        100, optional(whole(1, MAX_DEALS * MAX_DEAL_POINTS)), "A match ends at this total."
    )
    deals: int | None = option(
        None, optional(whole(1, 1_000_000)), "A match ends after this many deals."
    )
    winner: str = option(
        "survivors",
        choice("survivors", "lowest"),
        "All who stay under the target win a match, or only the lowest total.",
    )
    max_bid: int | None = option(
        None, optional(whole(1, MAX_BID)), "The highest bid that an auction allows."
    )
    teams: int | None = option(
        None,
        optional(whole(2, MAX_PLAYERS // 2)),
        "The number of teams, which alternate round the table. Partners score together.",
    )

    removed_cards: tuple[str, ...] = option((), CARDS, "The cards taken out of the deck.")
    two_decks: bool = option(False, FLAG, "Two decks are used, so every card is there twice.")
    hand_size: int | None = option(
        None,
        optional(whole(1, N_CARDS)),
        "The number of cards dealt to each seat. By default, all that fit.",
    )
    stock: str = option(
        "none",
        choice("draw_to_follow", "draw_after_trick", "none"),
        "The cards left over are drawn in order to follow suit, or after each trick.",
    )
    widow: str = option(
        "none",
        choice("exchange", "first_winner", "none"),
        "The first trick's winner exchanges the cards left over, or just takes them.",
    )
    pot: str = option(
        "none",
        choice("fewest", "clean", "none"),
        "Points are paid into a pot, which goes to the seats with the fewest, or with none.",
    )
    auction: bool = option(False, FLAG, "Seats bid for the right to name the penalty suit.")

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise RulesError(f"name must be text, not {brief(self.name)}.")
        check_options(self, RulesError)
        if self.hand_size is None:
            self._set("hand_size", len(self.deck) // self.players)
        self._derive_moon()
        for clash in self._clashes():
            raise RulesError(clash)

    def __getstate__(self) -> dict[str, Any]:
        return self.to_dict()

    def __setstate__(self, state: dict[str, Any]) -> None:
        Rules.__init__(self, **{f.name: state[f.name] for f in fields(self) if f.name in state})

    @cached_property
    def deck(self) -> tuple[int, ...]:
        """The cards in play, in order, with both copies of each when there are two decks."""
        kept = [card for card, name in enumerate(CARD_NAMES) if name not in self.removed_cards]
        return tuple(sorted(kept * (2 if self.two_decks else 1)))

    @cached_property
    def deck_mask(self) -> int:
        """The cards in play as a mask."""
        return sum(1 << card for card in set(self.deck))

    @cached_property
    def points(self) -> tuple[int, ...]:
        """What each of the 52 cards is worth. In an auction the named suit replaces hearts."""
        return tuple(self.card_points.get(name, 0) for name in CARD_NAMES)

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action, by index: the 52 cards, then the calls that the rules have."""
        calls = []
        if self.max_bid is not None:
            calls += ["no bid", *(f"bid {chips}" for chips in range(1, self.max_bid + 1))]
            calls += [f"name {suit}" for suit in SUITS]
        if self.moon == "choose":
            calls += ["moon add", "moon subtract"]
        return (*CARD_NAMES, *calls)

    @cached_property
    def pass_offsets(self) -> tuple[int, ...]:
        """How many seats to the left the cards go in deals 0, 1, ... The list then repeats."""
        across = self.players // 2
        cycle = (1, -1, 0) if self.players % 2 else (1, -1, across, 0)
        fixed = {"left": 1, "right": -1, "across": across, "none": 0}
        return cycle if self.passing == "cycle" else (fixed[self.passing],)

    @property
    def deal_cycle(self) -> int:
        """The number of deals after which both the pass and the eldest seat repeat."""
        return math.lcm(len(self.pass_offsets), self.players)

    @property
    def piles(self) -> tuple[int, ...]:
        """The sizes of the parts of the deck within which the order does not matter.

        The hands come first, and then the widow or each single card of the stock.
        """
        spare = len(self.deck) - self.cards_dealt
        rest = (1,) * spare if self.stock != "none" else (spare,) * (spare > 0)
        return (self.hand_size or 0,) * self.players + rest

    @property
    def sides(self) -> tuple[tuple[int, ...], ...]:
        """The seats that score together: each team's, or without teams each seat by itself."""
        sides = self.teams or self.players
        return tuple(tuple(range(first, self.players, sides)) for first in range(sides))

    @property
    def cards_dealt(self) -> int:
        """How many cards go to the seats. The rest of the deck is the stock or the widow."""
        return self.players * (self.hand_size or 0)

    def parse_action(self, action: object) -> int:
        """Return the index of an action, given by index or by a name such as `QS` or `bid 3`."""
        if isinstance(action, _WHOLE_NUMBERS) and type(action) is not bool:
            if 0 <= (index := int(action)) < len(self.action_names):
                return index
        elif isinstance(action, str):
            if action in self._actions:
                return self._actions[action]
            if (spelling := slug(with_suit_letters(action))) in self._actions:
                return self._actions[spelling]
            with suppress(HeartsError):
                return parse_card(action)
        last = len(self.action_names) - 1
        raise MalformedActionError(
            f"{brief(action)} is not an action. Give a whole number from 0 to {last}, "
            f"or a name from '2C' to {self.action_names[last]!r}."
        )

    def parse_deck(self, deck: object) -> list[int]:
        """Return the numbers of a deck's cards. It must hold exactly the cards in play."""
        cards = parse_cards(deck)
        given, wanted = Counter(cards), Counter(self.deck)
        if given == wanted:
            return cards
        faults = {
            "lacks": wanted - given,
            "repeats": [card for card in given - wanted if card in wanted],
            "should not hold": [card for card in given if card not in wanted],
        }
        found = " and ".join(
            f"{fault} {_first_few_names(list(odd))}" for fault, odd in faults.items() if odd
        )
        copies = "twice" if self.two_decks else "once"
        raise HeartsError(
            f"The deck {found}. It needs {len(self.deck)} cards, with each card in play {copies}."
        )

    def to_dict(self) -> dict[str, Any]:
        """Return every field as plain JSON values. `Rules(**rules.to_dict())` equals `rules`."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        lists = {name: list(value) for name, value in values.items() if isinstance(value, tuple)}
        return values | lists | {"card_points": dict(self.card_points)}

    def differences(self, other: "Rules") -> dict[str, Any]:
        """Return the fields in which these rules differ from `other`, as plain JSON values."""
        mine, theirs = self.to_dict(), other.to_dict()
        return {key: mine[key] for key in mine if key != "name" and mine[key] != theirs[key]}

    @cached_property
    def _actions(self) -> dict[str, int]:
        names = list(enumerate(self.action_names))
        return {spelling: index for index, name in names for spelling in (name, slug(name))}

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _derive_moon(self) -> None:
        if self.moon == "none":
            return
        if self.moon_cards is None:
            penalties = [card for card in self.deck if self.points[card] > 0]
            self._set("moon_cards", CARDS.parse("moon_cards", penalties))
        if self.moon_value is None:
            moon_cards = [card for card in self.deck if CARD_NAMES[card] in (self.moon_cards or ())]
            self._set("moon_value", sum(self.points[card] for card in moon_cards))

    def _clashes(self) -> Iterator[str]:
        yield from self._dealing_clashes()
        yield from self._opening_clashes()
        yield from self._chip_clashes()
        yield from self._scoring_clashes()
        yield from self._team_clashes()

    def _dealing_clashes(self) -> Iterator[str]:
        spare = len(self.deck) - self.cards_dealt
        has_stock, has_widow = self.stock != "none", self.widow != "none"
        if spare < 0 or not self.hand_size:
            yield f"{len(self.deck)} cards are too few for {self.players} hands. Lower hand_size."
        if has_stock and has_widow:
            yield "stock clashes with widow: the cards left over can be only one of them."
        if spare and not (has_stock or has_widow):
            yield f"{spare} cards are left over. Set removed_cards, a stock or a widow."
        if self.widow == "exchange" and (not spare or self.hand_size == 1 or self.two_decks):
            yield "widow='exchange' needs one deck, cards left over and a hand_size of 2 or more."
        if self.two_decks and has_stock:
            yield "stock clashes with two_decks. Use a widow for the cards left over."
        if self.cancel != "none" and not self.two_decks:
            yield "cancel needs two decks, as in the variant 'cancellation'. Use 'none'."
        if self.cancel == "none" and self.two_decks:
            yield "With two decks, cancel must be 'rank' or 'identical'."

    def _opening_clashes(self) -> Iterator[str]:
        obstacles = {
            "a stock": self.stock != "none",
            "two decks": self.two_decks,
            "a widow": self.widow != "none",
            "an auction": self.auction,
            "a deck without clubs": self.deck[0] // N_RANKS != CLUBS,
        }
        for obstacle, present in obstacles.items():
            if present and self.first_lead != "eldest":
                yield f"first_lead={self.first_lead!r} clashes with {obstacle}. Use 'eldest'."
        if self.passing != "none" and self.auction:
            yield f"passing={self.passing!r} clashes with an auction. Use 'none'."
        if self.passing == "across" and self.players % 2:
            yield (
                f"passing='across' needs an even number of players, not {self.players}. "
                "Use 'cycle', 'left', 'right' or 'none'."
            )
        if self.passing != "none" and (self.hand_size or 0) < CARDS_PASSED:
            yield f"passing needs a hand_size of at least {CARDS_PASSED}. Use passing='none'."

    def _chip_clashes(self) -> Iterator[str]:
        if self.max_bid is not None and not self.auction:
            yield "max_bid needs an auction, as in the variant 'auction'. Use none."
        if self.auction:
            if self.max_bid is None or self.pot == "none":
                yield f"An auction needs a pot, and a max_bid from 1 to {MAX_BID}."
            if self.card_points != dict.fromkeys(HEART_NAMES, 1):
                yield "card_points clashes with an auction, where the named suit costs 1 a card."
            if self.removed_cards or self.two_decks or self.cards_dealt < N_CARDS:
                yield "An auction needs one whole deck, all of it dealt."
            for name in ("queen_breaks_hearts", "hearts_instead_of_queen"):
                if getattr(self, name):
                    yield f"{name} clashes with an auction, where QS is a plain card. Use False."
        if self.pot != "none":
            if self.moon != "none":
                yield f"moon={self.moon!r} clashes with a chip game, which has none. Use 'none'."
            for name in ("moon_value", "moon_cards", "no_tricks_bonus"):
                if getattr(self, name):
                    yield f"{name} clashes with a chip game. Turn it off."
            if min(self.points) < 0:
                yield "A bonus card clashes with a chip game. Use card_points of 0 or more."

    def _scoring_clashes(self) -> Iterator[str]:
        if self.target is None and self.deals is None:
            yield "A match needs a target or a number of deals. Set one of them."
        if absent := [name for name in self.moon_cards or () if name in self.removed_cards]:
            yield f"moon_cards holds {absent[0]}, which is not in the deck. Leave it out."
        at_stake = sum(abs(self.points[card]) for card in self.deck) + (self.max_bid or 0)
        at_stake += abs(self.moon_value or 0) + abs(self.no_tricks_bonus)
        if at_stake > MAX_DEAL_POINTS:
            yield (
                f"card_points, moon_value and no_tricks_bonus put {at_stake:,} points on one deal. "
                f"The limit is {MAX_DEAL_POINTS:,}."
            )

    def _team_clashes(self) -> Iterator[str]:
        if self.teams and (self.players % self.teams or self.players == self.teams):
            yield (
                f"{self.players} players do not make {self.teams} equal teams of two or more. "
                "Change players or teams."
            )
        if self.teams and self.pot != "none":
            yield "teams clashes with a chip game, where each seat pays for itself. Use none."


def _first_few_names(cards: list[int], most: int = 6) -> str:
    names = " ".join(CARD_NAMES[card] for card in sorted(cards)[:most])
    return names + (f" and {len(cards) - most} more" if len(cards) > most else "")
