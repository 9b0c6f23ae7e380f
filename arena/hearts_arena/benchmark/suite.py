"""The suite `hearts-v1`. Published scores rest on it, so nothing here may change.

A game is a lone deal or a match. It is played once in each of its seatings, with the same cards,
and its value is the mean over them. In a seating, 0 is the agent and 1, 2, ... are the `others`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hearts_arena.tournament.games import Chunk
from hearts_arena.tournament.schedule import Ints, Lineup
from hearts_arena.tournament.statistics import Floats
from hearts_arena.tournament.tally import Outcomes
from hearts_env import Rules, variant
from hearts_env.players import with_members
from hearts_env.support.seeds import derive_seed, scramble

SUITE = "hearts-v1"
TRACKS = ("ladder", "match", "strangers", "partners", "rules")
# Training, tournaments and environments number their streams of cards from 0, so they do not
# reach these even with the suite's own seeds.
FIRST_STREAM = 2**62
# Each part is played in this many chunks, of which a quick run plays the first.
CHUNKS = 10

YARDSTICK, STRANGERS = "heuristic-v1", "population-test-v1"
LADDER = ("duck", "shooter", "heuristic-v1", "ppo-v1", "ppo-v2")
MATCH_OPPONENTS = ("heuristic-v1", "ppo-v2")

_DIAMONDS = {f"{rank}D": 1 for rank in "23456789TJQKA"}
_LOW_CARDS = "S:234 H:234 D:234 C:234"
# Each changes the worth of a card below the ten, or the deck, as no named variant does and as
# training's random house rules never do. The number is the margin of heuristic-v1 over random.
HOUSE_RULES: dict[str, tuple[float, str, dict[str, Any]]] = {
    "sevens": (13.6, "standard", {"card_points": {"7C": 7, "7D": 7}}),
    "low-queen": (8.9, "standard", {"card_points": {"QS": 0, "8S": 13}, "passing": "across"}),
    "lucky-nine": (10.3, "standard", {"card_points": {"9D": -8, "6C": 4}, "moon": "subtract"}),
    "red-suits": (13.8, "standard", {"card_points": _DIAMONDS, "moon": "none"}),
    "short-deck": (6.7, "standard", {"removed_cards": _LOW_CARDS, "first_lead": "eldest"}),
    "five-seats": (
        11.3,
        "standard",
        {"players": 5, "card_points": {"9S": 9}, "no_tricks_bonus": -7},
    ),
    "three-seats": (15.5, "heartsette", {"players": 3, "card_points": {"6D": 6}}),
    "three-teams": (9.7, "partnership", {"players": 6, "teams": 3, "card_points": {"8C": 5}}),
}


@dataclass(frozen=True)
class Part:
    """A track's score is the plain mean of its parts, which have equally many games."""

    track: str
    name: str
    rules: Rules
    episode: str
    others: tuple[str, ...]
    games: int
    seat: Callable[["Part", Ints], Ints]
    scale: float = 1.0

    @property
    def seed(self) -> int:
        return derive_seed(0, SUITE, self.track, self.name)

    def chunks(self, quick: bool) -> list[Chunk]:
        size = self.games // CHUNKS
        starts = range(0, size if quick else self.games, size)
        return [Chunk(0, start, start + size) for start in starts]

    def seatings(self, chunk: Chunk) -> Ints:
        """(games, seatings, players)."""
        return self.seat(self, np.arange(chunk.start, chunk.stop))

    def values(self, seatings: Ints, outcomes: Outcomes) -> Floats:
        """(games,): the agent's share of the win, or its margin for each deal."""
        players, sides, totals = self.rules.players, len(self.rules.sides), outcomes.totals
        sits = seatings.reshape(-1, players // sides, sides) == 0
        ours = np.tile(sits.any(1), players // sides)
        if self.track == "match":
            value = (outcomes.winners & ours).sum(1) / outcomes.winners.sum(1)
        else:
            margin = totals.mean(1, where=~ours) - totals.mean(1, where=ours)
            value = margin / outcomes.deals / self.scale
        return value.reshape(len(seatings), -1).mean(1)


def parts_of_the_suite() -> list[Part]:
    strangers = tuple(with_members([STRANGERS]))
    standard, to_100 = variant("standard"), variant("standard", winner="lowest")
    long_match = variant("standard", target=None, deals=16, winner="lowest")
    teams = variant("partnership", target=None, deals=8)
    house = {name: variant(base, **options) for name, (_, base, options) in HOUSE_RULES.items()}
    return [
        *(Part("ladder", name, standard, "deal", (name,), 4800, _paired) for name in LADDER),
        *(Part("match", name, to_100, "match", (name,), 1000, _alone) for name in MATCH_OPPONENTS),
        Part("strangers", STRANGERS, long_match, "match", strangers, 600, _among_strangers),
        Part("partners", STRANGERS, teams, "match", (*strangers, YARDSTICK), 960, _partnered),
        *(
            Part("rules", name, house[name], "deal", (YARDSTICK,), 2400, _paired, scale)
            for name, (scale, _, _) in HOUSE_RULES.items()
        ),
    ]


def _paired(part: Part, games: Ints) -> Ints:
    """Half the seats, and then the other half."""
    return Lineup((0, 1), "paired", part.rules.players, part.rules.teams).seatings(games, 0)


def _alone(part: Part, games: Ints) -> Ints:
    return _in_every_seat(np.tile([0, 1, 1, 1], (len(games), 1)))


def _among_strangers(part: Part, games: Ints) -> Ints:
    """Each round of games shuffles the strangers and deals them out three to a table."""
    rounds, table = np.divmod(games, len(part.others) // 3)
    keys = scramble(np.array([part.seed]), rounds)[:, None]
    order = scramble(keys, np.arange(len(part.others))).argsort(1)
    three = np.take_along_axis(order, 3 * table[:, None] + np.arange(3), 1)
    return _in_every_seat(np.insert(1 + three, 0, 0, axis=1))


def _partnered(part: Part, games: Ints) -> Ints:
    """Each stranger in turn is the partner, and the last of the others holds both other seats."""
    opponent = len(part.others)
    tables = np.tile([0, opponent, 0, opponent], (len(games), 1))
    tables[:, 2] = 1 + games % (opponent - 1)
    return _in_every_seat(tables)


def _in_every_seat(tables: Ints) -> Ints:
    return np.stack([np.roll(tables, turn, 1) for turn in range(tables.shape[1])], 1)
