"""Reviews and analysis. Analysis is asked for by a position's text, which holds no hidden card."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from functools import lru_cache

from hearts_agents.analysis import (
    DEFAULT_SEARCHER,
    MEASURES,
    analyse,
    card_chances,
    chances_along,
    decisions_of,
)
from hearts_app.web.endings import YOU
from hearts_app.web.replay import Replay
from hearts_app.web.roster import Roster
from hearts_app.web.watched_table import Json, heading
from hearts_env import Agent, Position, variant
from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.support.checks import one_of
from hearts_env.support.options import TEXT

POSITIONS_KEPT = 4096
# Enough for each chance to be within about two points.
WORLDS_FOR_BELIEFS = 2048


def review(replay: Replay, seat: object, roster: Roster) -> Json:
    """A seat's decisions, by default the person's, each with the position that it faced."""
    usual = replay.names.index(YOU) if YOU in replay.names else 0
    wanted = usual if seat is None else replay.seat_number(seat)
    decisions = [
        {
            "deal": each.deal,
            "move": each.move,
            "when": each.when,
            "action": each.action,
            "player": replay.player(each.deal, each.move, wanted),
            "forced": bool(each.view.action_mask().sum() == 1),
            "position": str(Position.of(each.view)),
        }
        for each in decisions_of(replay.record, wanted)
    ]
    return heading(replay.rules, replay.names) | {
        "seat": wanted,
        "match": replay.record.episode == "match",
        "deals": len(replay.record.deals),
        "engines": roster.engines(replay.rules),
        "decisions": decisions,
    }


def course(replay: Replay) -> list[list[float]]:
    """Each seat's chance of winning a match, at first and after each deal."""
    return chances_along(replay.record).T.tolist()


class Analyst:
    """Answers requests that hold a `line`, and perhaps an `engine`."""

    def __init__(self, roster: Roster) -> None:
        self._roster, self._values = roster, lru_cache(POSITIONS_KEPT)(self._analysed)

    def values(self, asked: Json) -> Json:
        by = one_of("measure", asked.get("by", "points"), MEASURES)
        position, including = Position.parse(asked.get("line", "")), asked.get("including", "")
        return self._values(position, self._engine(asked), by, TEXT.parse("including", including))

    def beliefs(self, asked: Json) -> Json:
        """For each card that the seat has not seen, the chance that each seat holds it."""
        position = Position.parse(asked.get("line", ""))
        view = position.view()
        with self._searcher(self._engine(asked), position) as searcher:
            chances = card_chances(view, searcher, worlds=WORLDS_FOR_BELIEFS)
        unseen = card_names(view.unseen[0])
        return {card: chances[:, CARD_NAMES.index(card)].tolist() for card in unseen}

    def _analysed(self, position: Position, engine: str, by: str, including: str) -> Json:
        with self._searcher(engine, position) as searcher:
            analysis = analyse(position, searcher, by=by, including=including)
        return asdict(analysis) | {"engine": engine}

    def _engine(self, asked: Json) -> str:
        return self._roster.name(asked["engine"]) if "engine" in asked else DEFAULT_SEARCHER

    def _searcher(self, engine: str, position: Position) -> AbstractContextManager[Agent | None]:
        """Analysis has a default searcher of its own, for which no game has to wait."""
        if engine == DEFAULT_SEARCHER:
            return nullcontext()
        return self._roster.lent(engine, variant(position.rules))
