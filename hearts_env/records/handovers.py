"""Who made each move of a game that the person took over from a record.

Such a game's `agents` are those who played on. Its notes list, under `played_before`, each deal
and move at which the seats changed hands, with the agents who had sat there until then.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hearts_env.records.record import Record

_NOTE = "played_before"


class Handover(NamedTuple):
    deal: int
    move: int
    agents: list[str]


def handovers_of(record: Record) -> list[Handover]:
    """Notes are free JSON, so anything that has another shape is not ours."""
    noted, found = record.notes.get(_NOTE), []
    for each in noted if isinstance(noted, list) else ():
        match each:
            case {"deal": int(deal), "move": int(move), "agents": list(agents)}:
                if len(agents) == record.rules.players:
                    found.append(Handover(deal, move, list(map(str, agents))))
    return found


def agents_at(handovers: Sequence[Handover], deal: int, move: int, latest: list[str]) -> list[str]:
    """Who sat where at a move. `latest` sat there after the last handover."""
    return next((each.agents for each in handovers if (deal, move) < each[:2]), latest)


def was_inherited(record: Record, deal: int, move: int, seat: int) -> bool:
    """Whether another player made this move, before the seat's last one took over."""
    if record.agents is None:
        return False
    return agents_at(handovers_of(record), deal, move, record.agents)[seat] != record.agents[seat]


def notes_after(
    handovers: Sequence[Handover], deal: int, move: int, latest: list[str]
) -> dict[str, Any]:
    """The notes of a game that is played on from this move."""
    earlier = [each for each in handovers if each[:2] < (deal, move)]
    until_now = Handover(deal, move, agents_at(handovers, deal, move - 1, latest))
    return {_NOTE: [each._asdict() for each in (*earlier, until_now)]}
