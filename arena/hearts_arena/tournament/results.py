"""`Results`: a tournament's standings and margins."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_arena.reports.notebook import as_html
from hearts_arena.reports.text import standings
from hearts_arena.tournament import statistics
from hearts_arena.tournament.crossplay import crossplay
from hearts_arena.tournament.folder import Folder
from hearts_arena.tournament.plan import Plan
from hearts_arena.tournament.tally import AGENT_SUMS, UNITS, WHOLE, Tally, pairs_of, reversed_pair
from hearts_env.support.files import AnyPath

VERSION = 2

# Each mean in the standings: the sum that it is, and the sum that it is divided by.
_MEANS = {
    "points": ("points", "games"),
    "win_rate": ("wins", "games"),
    "lowest_rate": ("lowest", "games"),
    "place": ("places", "games"),
    "moon_rate": ("moons", "deals"),
    "moons_conceded": ("conceded", "deals"),
    "queens": ("queens", "deals"),
}


class Results:
    """A tournament's standings and margins. `print` shows them as tables.

    `agents`, `pairs` and `deals` can each be given to `pandas.DataFrame`.

    >>> from hearts_arena import Results, Tournament
    >>> _ = Tournament(["heuristic", "duck"], deals=100).run("results/first")
    >>> [(row["name"], round(row["points"], 1)) for row in Results.load("results/first").agents]
    [('heuristic', 5.1), ('duck', 8.3)]
    """

    def __init__(self, plan: Plan, tally: Tally) -> None:
        self._plan, self._tally = plan, tally

    @classmethod
    def load(cls, folder: AnyPath) -> "Results":
        """Read the results of a finished tournament from its folder."""
        return cls(*Folder(folder).read_finished())

    def __str__(self) -> str:
        return standings(self.to_dict())

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return as_html(self.to_dict())

    @cached_property
    def agents(self) -> list[dict[str, Any]]:
        """A row for each agent, in the order that they were given."""
        tally, rules, rows = self._tally, self._plan.rules, []
        ratings = statistics.ratings(tally.by_pair, len(self._plan.entrants))
        for entrant, number in zip(self._plan.entrants, self._plan.numbers, strict=True):
            sums = dict(zip(AGENT_SUMS, tally.by_agent[:, number].T, strict=True))
            row: dict[str, Any] = {"name": entrant.name, "version": entrant.version}
            for key, (top, bottom) in _MEANS.items():
                if top == "wins" and (sums[top] < 0).any():
                    row |= {key: None, f"{key}_ci95": None}
                    continue
                unit = UNITS.get(top, 1)
                estimate = statistics.ratio(sums[top], sums[bottom], unit)
                interval = estimate.interval
                if key == "place":
                    interval = interval and np.clip(interval, 1, len(rules.sides)).tolist()
                elif key != "points":
                    most = 2 if key == "queens" and rules.two_decks else 1
                    hits, one_deal = sums[top] / (unit * most), sums["games"].mean()
                    interval = statistics.rate_interval(hits, sums[bottom], one_deal)
                    interval = interval and [most * end for end in interval]
                row |= {key: estimate.value, f"{key}_ci95": interval}
            row |= {"rating": ratings[number].value, "rating_ci95": ratings[number].interval}
            row["games"] = int(sums["games"].sum()) // WHOLE
            row["ms_per_decision"] = float(1000 * tally.seconds[number] / tally.decisions[number])
            row["decisions"] = int(tally.decisions[number])
            row["illegal"] = int(tally.illegal[number])
            rows.append(row)
        return rows

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """A row for each pair that met, in the order given. A positive margin favours `a`."""
        rows: list[dict[str, Any]] = []
        numbers = {
            each.name: n for each, n in zip(self._plan.entrants, self._plan.numbers, strict=True)
        }
        for a, b, sums in self._pair_sums():
            margin = statistics.ratio(sums[:, 1], sums[:, 0])
            counts = {"deals": margin.deals, "games": int(sums[:, 0].sum()) // WHOLE}
            estimates = {"margin": margin.value, "ci95": margin.interval, "p": margin.p_value}
            rows.append({"a": a, "b": b} | estimates | counts)
        for row, p in zip(rows, statistics.holm([row["p"] for row in rows]), strict=True):
            row |= {"p_holm": p, "significant": p is not None and p < 1 - statistics.LEVEL}
            pair = numbers[row["a"]], numbers[row["b"]]
            for key, place in (("points_a", pair), ("points_b", pair[::-1])):
                points = float(self._tally.points_with[place]) / (WHOLE * row["games"])
                row[key] = None if np.isnan(points) else points
        return rows

    @cached_property
    def crossplay(self) -> dict[str, Any] | None:
        """In the format `crossplay`, each pair's margin as a team, and the gap to self-play."""
        return crossplay(self._plan, self._tally) if self._plan.format == "crossplay" else None

    @property
    def deals(self) -> dict[str, NDArray[Any]]:
        """The columns `a`, `b`, `deal` and `margin`, with a row for each deal of each pair."""
        parts = []
        for a, b, sums in self._pair_sums():
            met = np.flatnonzero(sums[:, 0])
            names = (np.full(len(met), name, object) for name in (a, b))
            parts.append((*names, met, sums[met, 1] / sums[met, 0]))
        columns = map(np.concatenate, zip(*parts, strict=True))
        return dict(zip(("a", "b", "deal", "margin"), columns, strict=True))

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints: the agents, the pairs, and all that reproduces them."""
        played = {
            "played": self._tally.deals,
            "games": self._tally.deals * sum(each.games_per_deal for each in self._plan.lineups),
            "cut_off": int(self._tally.cut_off),
            "precision_reached": self._plan.precise_enough(self._tally),
        }
        tournament = self._plan.to_dict() | played
        return {
            "version": VERSION,
            "agents": self.agents,
            "pairs": self.pairs,
            "tournament": tournament,
        } | ({"crossplay": self.crossplay} if self.crossplay else {})

    def _pair_sums(self) -> list[tuple[str, str, NDArray[np.int64]]]:
        entrants, numbers, found = self._plan.entrants, self._plan.numbers, []
        places = pairs_of(len(entrants))
        for first, second in places:
            a, b = numbers[first], numbers[second]
            sums = self._tally.by_pair[:, places.index((min(a, b), max(a, b)))]
            if sums[:, 0].any():
                names = entrants[first].name, entrants[second].name
                found.append((*names, sums if a < b else reversed_pair(sums)))
        return found
