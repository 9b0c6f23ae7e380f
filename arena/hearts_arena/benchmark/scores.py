"""`Scores`: each track's figure with its interval, as JSON and as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import hearts_env
from hearts_arena.benchmark.playing import Outcome
from hearts_arena.benchmark.suite import SUITE
from hearts_arena.reports.text import substitutions
from hearts_arena.tournament import statistics
from hearts_arena.tournament.plan import Entrant
from hearts_arena.tournament.statistics import Estimate, Floats
from hearts_env.support.checks import printable
from hearts_env.support.columns import columns, latex, markdown

VERSION = 1

Row = dict[str, Any]

_FOOTNOTE = (
    "Higher is better, and ± is a 95% interval. match is the share of matches won. ladder,\n"
    "strangers and partners are margins in points per deal. On rules, heuristic-v1 is 0 and\n"
    "random is -1."
)


@dataclass(frozen=True)
class Card:
    """One agent's outcomes by track and part, or for a track that it cannot play, the reason."""

    entrant: Entrant
    tracks: Mapping[str, Mapping[str, list[Outcome]] | str]

    def values(self, track: str) -> Floats | None:
        """(parts, games)."""
        if isinstance(parts := self.tracks[track], str):
            return None
        return np.array([np.concatenate([o.values for o in each]) for each in parts.values()])

    def to_dict(self) -> Row:
        played = (parts for parts in self.tracks.values() if not isinstance(parts, str))
        every = [outcome for parts in played for part in parts.values() for outcome in part]
        entrant = self.entrant
        who = {"name": entrant.name, "version": entrant.version, "fingerprint": entrant.fingerprint}
        return who | _moves(every) | {"tracks": {name: self._track(name) for name in self.tracks}}

    def _track(self, track: str) -> Row:
        parts, values = self.tracks[track], self.values(track)
        if isinstance(parts, str) or values is None:
            return {"score": None, "ci95": None, "cannot_play": parts}
        by_part = {name: _score(track, row[None]) for name, row in zip(parts, values, strict=True)}
        moves = _moves([outcome for each in parts.values() for outcome in each])
        return _score(track, values) | {"games": values.size} | moves | {"parts": by_part}


class Scores:
    """The results of a `Benchmark`. `print` shows them as a table.

    `tracks` has each track's score for the one agent, or the mean over seeds. `agents` has the
    scores of each agent.
    """

    def __init__(self, cards: list[Card], quick: bool, as_seeds: bool) -> None:
        self.quick, self.agents = quick, [card.to_dict() for card in cards]
        self._over_seeds = as_seeds and len(cards) > 1
        self.tracks: Row | None = self.agents[0]["tracks"] if len(cards) == 1 else None
        if self._over_seeds:
            self.tracks = {track: _over_seeds(track, cards) for track in cards[0].tracks}

    def __str__(self) -> str:
        return "\n\n".join([columns(self._rows()), *self._notes(), _FOOTNOTE])

    __repr__ = __str__

    def to_dict(self) -> Row:
        """Return what `--json` prints."""
        heading = {"version": VERSION, "suite": SUITE, "quick": self.quick}
        tracks = {} if self.tracks is None else {"tracks": self.tracks}
        return heading | tracks | {"agents": self.agents, "release": hearts_env.__version__}

    def markdown(self) -> str:
        """Return the table as Markdown."""
        return markdown(self._rows())

    def latex(self) -> str:
        """Return the table as LaTeX, which needs the package booktabs."""
        return latex(self._rows()).replace("±", r"$\pm$")

    def _rows(self) -> list[list[str]]:
        tracks = list(self.agents[0]["tracks"])
        rows = [[f"{SUITE}, quick" if self.quick else SUITE, *tracks, "ms a move"]]
        for agent in self.agents:
            cells = (_cell(track, agent["tracks"][track]) for track in tracks)
            name = printable(agent["name"]) + _share_substituted(agent)
            cost = agent["ms_per_decision"]
            rows.append([name, *cells, "" if cost is None else f"{cost:.4f}"])
        if self._over_seeds and self.tracks:
            cells = (_cell(track, self.tracks[track]) for track in tracks)
            rows.append([f"over {len(self.agents)} seeds", *cells, ""])
        return rows

    def _notes(self) -> list[str]:
        notes = []
        for agent in self.agents:
            name = printable(agent["name"])
            for track, found in agent["tracks"].items():
                if reason := found.get("cannot_play"):
                    notes.append(f"{name} cannot play {track}: {printable(reason)}")
        notes += substitutions(self.agents)
        return ["\n".join(notes)] if notes else []


def _estimate(values: Floats) -> Estimate:
    """Of (parts, games). Luck differs between the games of a part, and the parts are fixed."""
    error = (values.var(1, ddof=1).mean() / values.size) ** 0.5
    return Estimate(float(values.mean()), float(error), values.size - len(values) + 1)


def _score(track: str, values: Floats) -> Row:
    estimate = _estimate(values)
    if track != "match":
        return {"score": estimate.value, "ci95": estimate.interval}
    levelled = values - values.mean(1, keepdims=True) + values.mean()
    interval = statistics.rate_interval(levelled.ravel(), np.ones(values.size, np.int64), 1)
    return {"score": estimate.value, "ci95": interval}


def _over_seeds(track: str, cards: list[Card]) -> Row:
    """All seeds play the same games, so the luck of those adds to the scatter between seeds."""
    played = [values for card in cards if (values := card.values(track)) is not None]
    if len(played) < len(cards):
        return {"score": None, "ci95": None, "cannot_play": "Not every seed can."}
    means = statistics.mean(np.mean(played, (1, 2)))
    games = _estimate(np.mean(played, 0))
    between, shared = (means.error or 0) ** 2, (games.error or 0) ** 2
    # Welch and Satterthwaite's degrees of freedom.
    spread = between**2 / (means.deals - 1) + shared**2 / (games.deals - 1)
    freedom = int((between + shared) ** 2 / spread) if spread else 1
    interval = Estimate(means.value, (between + shared) ** 0.5, max(freedom, 1) + 1).interval
    if track == "match" and interval:
        interval = np.clip(interval, 0, 1).tolist()
    return {"score": means.value, "ci95": interval, "seeds": len(cards)}


def _moves(outcomes: list[Outcome]) -> Row:
    decisions, seconds = sum(o.decisions for o in outcomes), sum(o.seconds for o in outcomes)
    counts = {"decisions": decisions, "illegal": sum(each.illegal for each in outcomes)}
    return {"ms_per_decision": 1000 * seconds / decisions if decisions else None} | counts


def _cell(track: str, found: Row) -> str:
    if found["score"] is None:
        return "cannot play"
    score, (low, high) = found["score"], found["ci95"]
    half = max(high - score, score - low)
    if track == "match":
        return f"{score:.1%} ± {100 * half:.1f}"
    return f"{score:+z.3f} ± {half:.3f}" if track == "rules" else f"{score:+z.2f} ± {half:.2f}"


def _share_substituted(agent: Row) -> str:
    """It stands beside the name, so that a table which is copied alone still shows it."""
    return f" ({agent['illegal'] / agent['decisions']:.2%} illegal)" if agent["illegal"] else ""
