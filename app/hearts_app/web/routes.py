"""The page's requests. Both commands serve all but the list of a file's games."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, request

from hearts_app.web import positions, study
from hearts_app.web.archive import MAX_GAMES, Archive
from hearts_app.web.choosing import chosen_rules, offered_variants
from hearts_app.web.lobby import Lobby
from hearts_app.web.rating import rating_in
from hearts_app.web.replay import Replay
from hearts_app.web.roster import Roster
from hearts_app.web.server import body, guarded_app
from hearts_app.web.watched_table import Json
from hearts_env.support.checks import whole_number


def play_app(roster: Roster, folder: Path, seed: int | None = None) -> Flask:
    return _app("play", roster, Lobby(roster, folder, seed))


def replay_app(roster: Roster, archive: Archive, folder: Path = Path("games")) -> Flask:
    """`folder` gets the games that the person plays on from a record."""
    lobby = Lobby(roster, folder, seed=None)
    app = _app("replay", roster, lobby)
    _add_record(app, "/api/records/<int:game>", archive.replay, roster, lobby)

    @app.post("/api/records")
    def listing() -> Json:
        return archive.listing(body().get("order", "all"), body().get("page", 0))

    @app.get("/api/records/<int:number>/seatings")
    def seating_numbers(number: int) -> list[int]:
        return archive.same_deal(number)

    @app.post("/api/records/<int:number>/seatings")
    def seatings(number: int) -> list[Json]:
        return archive.seatings(number, body().get("deal", 0))

    return app


def _app(mode: str, roster: Roster, lobby: Lobby) -> Flask:
    app, analyst = guarded_app(), study.Analyst(roster)

    @app.get("/api/setup")
    def setup() -> Json:
        forms = {"variants": offered_variants(), "facts": positions.position_fields()}
        return {"mode": mode, "agents": roster.names} | forms

    @app.post("/api/agents")
    def opponents() -> Json:
        return roster.offer(chosen_rules(body()))

    @app.get("/api/games")
    def saved() -> Json:
        return lobby.listing(whole_number("skip", request.args.get("skip", 0, int), 0, MAX_GAMES))

    @app.post("/api/games")
    def start() -> Json:
        return lobby.start(chosen_rules(body()), body().get("agents"))

    @app.get("/api/games/<key>")
    def state(key: str) -> Json:
        return lobby.find(key).state()

    @app.get("/api/games/<key>/agents")
    def advisers(key: str) -> Json:
        return roster.offer(lobby.find(key).rules)

    @app.post("/api/games/<key>/moves")
    def move(key: str) -> Json:
        return lobby.find(key).move(body().get("turn"), body().get("actions"))

    @app.post("/api/games/<key>/rest")
    def play_out(key: str) -> Json:
        return lobby.find(key).play_out(body().get("turn"))

    @app.post("/api/games/<key>/hints")
    def hint(key: str) -> Json:
        return lobby.find(key).hint(body().get("turn"), body().get("agent"))

    @app.get("/api/games/<key>/rating")
    def rating(key: str) -> Json:
        return rating_in(lobby.replay(key), roster)

    @app.post("/api/position")
    def position() -> Json:
        return positions.edited(body(), roster)

    @app.post("/api/position/values")
    def values() -> Json:
        return analyst.values(body())

    @app.post("/api/position/beliefs")
    def beliefs() -> Json:
        return analyst.beliefs(body())

    _add_record(app, "/api/games/<game>/record", lobby.replay, roster, lobby)
    return app


def _add_record(
    app: Flask, prefix: str, replay: Callable[[Any], Replay], roster: Roster, lobby: Lobby
) -> None:
    """What can be asked of finished deals, whether from a file or from the person's own game."""
    record = Blueprint(prefix.split("/")[2], __name__, url_prefix=prefix)

    @record.post("")
    def deal(game: object) -> Json:
        return replay(game).shown(body().get("deal", 0), body().get("seat"))

    @record.get("/agents")
    def advisers(game: object) -> Json:
        return roster.offer(replay(game).rules)

    @record.post("/advice")
    def advice(game: object) -> list[Json]:
        steps, name = replay(game).steps(body().get("deal", 0)), roster.name(body().get("agent"))
        return [roster.advice(name, table.tables.view()) for table in steps[:-1]]

    @record.post("/verdict")
    def verdict(game: object) -> Json:
        asked = body()
        return replay(game).verdict(
            asked.get("deal", 0), asked.get("move"), roster, asked.get("agent")
        )

    @record.post("/review")
    def review(game: object) -> Json:
        return study.review(replay(game), body().get("seat"), roster)

    @record.get("/course")
    def course(game: object) -> list[list[float]]:
        return study.course(replay(game))

    @record.post("/games")
    def play_on(game: object) -> Json:
        return lobby.play_on(replay(game), body().get("deal", 0), body().get("move"))

    app.register_blueprint(record)
