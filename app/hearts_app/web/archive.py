"""A file of records, for browsing. Games are parsed only as they are needed."""

import json
import logging
from bisect import insort
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from hearts_app.web.replay import Replay
from hearts_app.web.watched_table import Json
from hearts_app.web.wording import place_among, score_unit
from hearts_env import FileError, HeartsError
from hearts_env.records import scan_records, to_json
from hearts_env.support.checks import whole_number
from hearts_env.support.files import AnyPath

MAX_GAMES = 2_000_000
PAGE = 50
MOST_SEATINGS_SHOWN = 100
ORDERS = ("all", "moons", "swings")
# Lines of this format version are summarised without a full parse.
_SKIMMED_VERSION = 1

log = logging.getLogger(__name__)


class Place(NamedTuple):
    """Where a game stands in its tournament.

    Every tournament numbers its lineups and deals from 0, and files may have been joined. So
    `setting` is a hash of the rules and the agents, and `cards` is one of the first deck.
    """

    lineup: int
    deal: int
    setting: int
    cards: int
    seating: int | None


class Summary(NamedTuple):
    agents: list[str]
    totals: list[int]
    moons: list[int]  # the deals that had one, by index
    place: Place | None
    damage: str | None = None


class Archive:
    """Games are numbered from 1, as on the command line. A damaged one keeps its number."""

    def __init__(self, path: AnyPath) -> None:
        self._games = list(islice(scan_records(path), MAX_GAMES + 1))
        if len(self._games) > MAX_GAMES:
            raise FileError(f"{path} holds over {MAX_GAMES:,} games. Open a part of it.")
        if not self._games:
            raise FileError(f"{path} holds no games.")
        self._numbers = range(1, len(self._games) + 1)
        self._replay = lru_cache(maxsize=8)(lambda number: Replay(self._games[number - 1].parse()))
        first_page = [self._checked(number) for number in self._numbers[:PAGE]]
        if all(each.damage for each in first_page):
            raise FileError(first_page[0].damage)
        last = self._checked(self._numbers[-1])
        if last.damage:
            log.warning("%s The other games open.", last.damage)
        self._of_a_tournament = any(each.place for each in (*first_page, last))

    def replay(self, number: int) -> Replay:
        return self._replay(self._number(number))

    def listing(self, order: object, page: object) -> Json:
        if order not in ORDERS:
            raise HeartsError("There is no such list. The lists are all games, moons and swings.")
        numbers: Any = self._numbers
        if order == "moons":
            numbers = [number for number in numbers if self._summaries[number - 1].moons]
        elif order == "swings":
            numbers = list(self._means)
        pages = max(-(-len(numbers) // PAGE), 1)
        start = PAGE * place_among("page", page, pages)
        games: list[Json] = [self._listed(n) | {"swing": None} for n in numbers[start:][:PAGE]]
        found = {"count": len(numbers), "pages": pages, "games": games, "total": len(self._games)}
        if order == "swings":
            for game in games:
                means = self._means[game["number"]]
                game |= {"means": means, "swing": _swing(means)}
            places = filter(None, (summary.place for summary in self._summaries))
            found["deals"] = len({(place.deal, place.cards) for place in places})
        if order != "all":
            found["damaged"] = [n for n in self._numbers if self._summaries[n - 1].damage][:PAGE]
        return found | {"duplicate": self._of_a_tournament}

    def same_deal(self, number: int) -> list[int]:
        """The games in which a tournament gave this game's agents its cards, itself included."""
        if self._summary(self._number(number)).place is None:
            return [number]
        return next(numbers for numbers in self._duplicates if number in numbers)

    def seatings(self, number: int, deal: object) -> list[Json]:
        """Those games, each with one deal at a glance. Of very many, the ones around this game."""
        alike, wanted = self.same_deal(number), whole_number("deal", deal, 0, MAX_GAMES)
        start, found = alike.index(number) // MOST_SEATINGS_SHOWN * MOST_SEATINGS_SHOWN, []
        for other in alike[start : start + MOST_SEATINGS_SHOWN]:
            try:
                overview = Replay(self._games[other - 1].parse()).overview(wanted)
            except HeartsError as error:
                overview = {"tricks": [], "hands": None, "damage": str(error)}
            found.append(self._listed(other) | overview)
        return found

    @cached_property
    def _summaries(self) -> list[Summary]:
        return list(map(self._summary, self._numbers))

    @cached_property
    def _duplicates(self) -> list[list[int]]:
        """The games of each lineup and deal. A seating that comes again is another tournament's."""
        tournaments, seen = Counter[tuple[int, ...]](), defaultdict[object, set[int | None]](set)
        games = defaultdict(list)
        for number, summary in enumerate(self._summaries, 1):
            if place := summary.place:
                deal = place[:4]
                if place.seating is not None and place.seating in seen[deal]:
                    tournaments[deal] += 1
                    seen[deal].clear()
                seen[deal].add(place.seating)
                games[*deal, tournaments[deal]].append(number)
        # A game whose deck is damaged belongs with the others of its deal.
        whole = {key[:3]: key for key, numbers in games.items() if len(numbers) > 1}
        for key in [key for key, numbers in games.items() if len(numbers) == 1]:
            if key[:3] in whole and self._checked(games[key][0]).damage:
                insort(games[whole[key[:3]]], *games.pop(key))
        return list(games.values())

    @cached_property
    def _means(self) -> dict[int, dict[str, float]]:
        """Each agent's mean points, under the first game of each deal, largest swing first."""
        means = {}
        for numbers in self._duplicates:
            by_game = defaultdict(list)
            for summary in (self._summaries[number - 1] for number in numbers):
                seats = list(zip(summary.agents, summary.totals, strict=False))
                for agent in dict(seats):
                    by_game[agent].append(fmean([total for name, total in seats if name == agent]))
            means[numbers[0]] = {agent: fmean(each) for agent, each in by_game.items()}
        return dict(sorted(means.items(), key=lambda item: -_swing(item[1])))

    def _number(self, number: int) -> int:
        return place_among("game", number - 1, len(self._games)) + 1

    def _listed(self, number: int) -> Json:
        summary = self._checked(number)._asdict()
        place = summary.pop("place")
        if not summary["damage"]:
            record = self._games[number - 1].parse()
            summary |= {"unit": score_unit(record.rules), "episode": record.episode}
        return {"number": number, **summary, "deal": place and place.deal}

    def _summary(self, number: int) -> Summary:
        with suppress(
            ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
        ):
            return _skimmed(self._games[number - 1].text)
        return self._checked(number)

    def _checked(self, number: int) -> Summary:
        try:
            return _skimmed(to_json(self._games[number - 1].parse()))
        except HeartsError as error:
            return Summary([], [], [], None, str(error))


def _swing(means: dict[str, float]) -> float:
    return max(means.values(), default=0) - min(means.values(), default=0)


def _skimmed(line: str) -> Summary:
    found = json.loads(line)
    if found["version"] != _SKIMMED_VERSION:
        raise ValueError
    deals, notes = found["deals"], found.get("notes") or {}
    totals = [
        sum(each) for each in zip(*(d["scores"] for d in deals if d.get("scores")), strict=True)
    ]
    agents, place = [str(name) for name in found.get("agents") or ()], None
    lineup, deal, seating = (notes.get(key) for key in ("lineup", "deal", "seating"))
    if type(lineup) is type(deal) is int:
        rules = [found.get(key) for key in ("variant", "options", "rules", "episode")]
        # Where each seat has another agent, some may be sitting out, and they change by seating.
        field = frozenset(agents) if len(set(agents)) < len(agents) else None
        setting = hash((repr(rules), field))
        seating = seating if type(seating) is int else None
        place = Place(lineup, deal, setting, hash(deals[0]["deck"]), seating)
    moons = [index for index, each in enumerate(deals) if each.get("shooter") is not None]
    return Summary(agents, list(map(int, totals)), moons, place)
