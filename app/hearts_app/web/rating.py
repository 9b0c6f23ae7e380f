"""The person's rating in a game of theirs."""

from contextlib import ExitStack

from hearts_app.web.endings import YOU
from hearts_app.web.replay import Replay
from hearts_app.web.roster import Roster
from hearts_app.web.watched_table import Json
from hearts_arena import rate


def rating_in(replay: Replay, roster: Roster) -> Json:
    with ExitStack() as lending:
        # Always in one order, so that two ratings never wait for each other's agents.
        own = [name for name in roster.own if name in replay.names]
        known = {name: lending.enter_context(roster.lent(name, replay.rules)) for name in own}
        return rate([replay.record], YOU, known=known).to_dict()
