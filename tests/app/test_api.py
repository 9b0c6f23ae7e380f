"""The server's routes, without a browser."""

import json
import mimetypes
import re
import socket
import threading

import pytest

from hearts_app.web import lobby, routes
from hearts_app.web.archive import Archive
from hearts_app.web.endings import ending
from hearts_app.web.roster import Roster
from hearts_app.web.watched_table import WatchedTable
from hearts_arena import Tournament
from hearts_env import Tables, variant, variant_names
from hearts_env.cards import CARD_NAMES, card_names
from hearts_env.records import Deal, Record, read_records, verify, write_records
from helpers import DATA, ROOT, random_actions

SEED = 918273645546
ROSTER = Roster([])
DUCK = "duck"
CARD = re.compile(r"\b[2-9TJQKA][CDHS]\b")


@pytest.fixture
def client(tmp_path):
    return routes.play_app(ROSTER, tmp_path, SEED).test_client()


def start(client, name="standard", options=(), agent=DUCK):
    players = variant(name).players
    asked = {"variant": name, "options": list(options), "agents": [agent] * (players - 1)}
    return client.post("/api/games", json=asked).json


def some_move(state):
    scene = state["scenes"][-1]
    cards = scene["hand"][:3] if scene["phase"] == "pass" else scene["legal"][-1:]
    return {"turn": state["turn"], "actions": cards}


def play_a_deal(client, state):
    """Every answer up to the end of the deal."""
    url, answers = f"/api/games/{state['game']}", [state]
    while answers[-1]["scenes"][-1]["phase"] != "over":
        answers.append(client.post(f"{url}/moves", json=some_move(answers[-1])).json)
        assert client.get(url).json["scenes"] == answers[-1]["scenes"][-1:]
    return answers


@pytest.mark.parametrize("name", variant_names())
def test_a_deal_is_played_and_saved_and_no_answer_holds_a_hidden_card(client, name, tmp_path):
    answers = play_a_deal(client, start(client, name))
    (record,) = read_records(next(tmp_path.iterdir()))
    assert verify([record]) == 1
    assert answers[-1]["scenes"][-1]["totals"] == record.totals

    # The cards that the person may know at each point of the deal.
    tables, known = Tables(name, seed=SEED, autoreset=False), {}
    tables.reset(decks=[record.deals[0].deck], first_deal=0)
    for action in [*record.deals[0].actions, None]:
        view = tables.view(0)
        seen = view.hand | view.passed | view.gone | view.widow | view.discards | view.taken[:, 0]
        position = (
            view.phase[0],
            view.tricks_done[0],
            *view.hand_sizes[0],
            (view.trick >= 0).sum(),
        )
        known.setdefault(position, set(card_names(seen[0])))
        tables.step([action or 0])
    for answer in answers:
        assert set(answer) <= {"game", "turn", "names", "title", "rules", "certain", "scenes"}
        assert str(SEED) not in json.dumps(answer)
        for scene in answer["scenes"]:
            position = (
                scene["phase"],
                scene["tricks_done"],
                *scene["hand_sizes"],
                len(scene["trick"]),
            )
            reasons = set(CARD.findall(json.dumps(scene.pop("refusals")))) - {"QS"}
            assert set(CARD.findall(json.dumps(scene))) | reasons <= known[position]


def test_a_match_goes_on_deal_by_deal_to_its_end(client, tmp_path):
    first = start(client, options=["deals=2", "passing=none"])
    url = f"/api/games/{first['game']}/moves"
    second = client.post(
        url, json={"turn": play_a_deal(client, first)[-1]["turn"], "actions": []}
    ).json
    last = play_a_deal(client, first | second)[-1]
    (record,) = read_records(next(tmp_path.iterdir()))
    assert (len(record.deals), record.winners, verify([record])) == (
        2,
        last["scenes"][-1]["winners"],
        1,
    )
    assert (
        "match is over"
        in client.post(url, json={"turn": last["turn"], "actions": []}).json["error"]
    )


def test_a_stale_repeated_or_illegal_move_changes_nothing(client):
    state = start(client)
    url, hand = f"/api/games/{state['game']}", state["scenes"][-1]["hand"]
    before, absent = client.get(url).json, next(card for card in CARD_NAMES if card not in hand)
    turn = state["turn"]
    for move, code, message in [
        ({"turn": turn + 1, "actions": hand[:3]}, 409, "earlier position"),
        ({"turn": turn, "actions": [*hand[:2], absent]}, 400, f"does not hold {absent}"),
        ({"turn": turn, "actions": hand[:1] * 3}, 400, "does not hold"),
        ({"turn": turn, "actions": hand[:4]}, 400, "needs 3 actions"),
        ({"turn": turn, "actions": [{}, None, 1.5]}, 400, "not an action"),
        ([], 400, "JSON object"),
    ]:
        answer = client.post(f"{url}/moves", json=move)
        assert (answer.status_code, message in answer.json["error"]) == (code, True)
        assert client.get(url).json == before
    codes = [client.post(f"{url}/moves", json=some_move(state)).status_code for _ in range(2)]
    assert codes == [200, 409]


def test_a_hint_has_probabilities_where_the_agent_does(untrained, tmp_path):
    client = routes.play_app(Roster([str(untrained)]), tmp_path).test_client()
    state = start(client, agent=str(untrained))
    url = f"/api/games/{state['game']}/hints"
    network, heuristic = (
        client.post(url, json={"turn": state["turn"], "agent": each}).json
        for each in (str(untrained), "heuristic")
    )
    assert sum(network["probabilities"].values()) == pytest.approx(1)
    assert heuristic["probabilities"] is None
    assert len(set(heuristic["actions"]) & set(state["scenes"][0]["hand"])) == 3
    assert "cannot play domino" in start(client, "domino", agent=str(untrained))["error"]


@pytest.mark.parametrize("agent", ["exec:touch made", "../run", "Duck ", 0, None, ["duck"]])
def test_the_page_can_name_only_an_offered_agent(client, agent):
    assert "is not offered" in start(client, agent=agent)["error"]


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"headers": {"Host": "hearts.example"}}, 403),
        ({"headers": {"Host": "localhost.hearts.example"}}, 403),
        ({"headers": {"Origin": "http://hearts.example"}}, 403),
        ({"headers": {"Origin": "http://localhost:1"}}, 403),
        ({"headers": {"Origin": "null"}}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"data": " " * 2**14 + "{}"}, 413),
        ({"data": "[" * 9000}, 400),
        ({"data": '{"options": ["players=99"]}'}, 400),
        ({"data": '{"variant": {}}'}, 400),
        ({"headers": {"Origin": "http://localhost"}}, 200),
    ],
)
def test_foreign_and_malformed_requests_are_refused(client, request_, code):
    usual = {"data": '{"agents": ["duck", "duck", "duck"]}', "content_type": "application/json"}
    answer = client.post("/api/games", **usual | request_)
    assert (answer.status_code, "error" in answer.json) == (code, code != 200)


def test_static_files_do_not_take_their_type_from_the_system(client, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    files = (ROOT / "app" / "hearts_app" / "web" / "static").iterdir()
    assert {(file.suffix, client.get(f"/static/{file.name}").mimetype) for file in files} == {
        (".html", "text/html"),
        (".css", "text/css"),
        (".js", "text/javascript"),
        (".svg", "image/svg+xml"),
    }
    assert client.get("/").mimetype == "text/html"
    assert client.get("/static/missing.js").status_code == 404


@pytest.mark.parametrize("cancel", ["rank", "identical"])
def test_the_cards_shown_as_cancelled_are_those_that_the_engine_passes_over(cancel, rng):
    upsets = 0
    for players in (7, 8, 9, 10):
        rules = variant("cancellation", players=players, cancel=cancel)
        table = WatchedTable(Tables(rules, seed=players, episode="match", autoreset=False))
        for step in range(1, rules.cards_dealt + 1):
            table.act(random_actions(table.tables, rng)[0])
            if step % players == 0:
                plays, winner = table.last_trick["plays"], table.last_trick["winner"]
                led = [p for p in plays if p["card"][1] == plays[0]["card"][1]]
                standing = [
                    (CARD_NAMES.index(p["card"]), p["seat"]) for p in led if not p["cancelled"]
                ]
                by_default = plays[0]["seat"] if table.between_deals else None
                assert winner == max(standing, default=(0, by_default))[1]
                upsets += max(led, key=lambda p: CARD_NAMES.index(p["card"]))["cancelled"]
    assert upsets > 5


def test_a_game_that_makes_room_for_others_is_taken_up_again(client, monkeypatch):
    monkeypatch.setattr(lobby, "MAX_GAMES", 1)
    first = start(client)
    url = f"/api/games/{first['game']}"
    moved = client.post(f"{url}/moves", json=some_move(first)).json
    start(client)
    assert client.get(url).json["scenes"] == moved["scenes"][-1:]


def test_a_folder_that_cannot_take_games_is_refused_before_serving(hearts, tmp_path):
    (tmp_path / "file").touch()
    code, output, errors = hearts("play", "--no-browser", "--out", "file/games")
    assert (code, output, "Choose another folder with --out" in errors) == (2, "", True)


def test_a_port_in_use_or_a_file_without_one_whole_game_gets_a_short_message(hearts, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = hearts("play", "--no-browser", "--port", taken.getsockname()[1])
    assert (code, "already in use" in errors) == (2, True)
    (tmp_path / "cut.jsonl").write_text((DATA / "v1" / "records.jsonl").read_text()[:100])
    code, _, errors = hearts("replay", "cut.jsonl", "--no-browser")
    assert (code, "cut.jsonl, line 1: The record is cut short" in errors) == (2, True)


def test_a_tournaments_moons_swings_and_seatings_are_found(tmp_path):
    results = Tournament(["duck", "random"], deals=20, records=True).run(tmp_path)
    records = list(read_records(tmp_path / "records.jsonl"))
    client = routes.replay_app(ROSTER, Archive(tmp_path / "records.jsonl")).test_client()

    def ask(path="", **asked):
        return client.post(f"/api/records{path}", json=asked).json

    moons = [number for number, r in enumerate(records, 1) if r.deals[0].shooter is not None]
    assert [game["number"] for game in ask(order="moons")["games"]] == moons != []
    swings = [game["swing"] for game in ask(order="swings")["games"]]
    assert swings == pytest.approx(sorted(abs(results.deals["margin"]), reverse=True))
    assert [(game["number"], len(game["tricks"])) for game in ask("/20/seatings")] == [
        (n, 13) for n in range(15, 29)
    ]

    game, advice = ask("/1"), ask("/1/advice", agent=DUCK)
    ducks = [game["names"][scene["to_act"]] == "duck" for scene in game["scenes"][:-1]]
    agrees = [each["action"] == move for each, move in zip(advice, game["moves"], strict=False)]
    assert all(agreed for agreed, duck in zip(agrees, ducks, strict=True) if duck)
    assert not all(agrees)
    assert len(set(CARD.findall(json.dumps(game["scenes"][0]["hands"])))) == 52
    assert "hands" not in ask("/1", seat=2)["scenes"][0]
    assert "from 1 to 280" in ask("/281")["error"]


def test_damaged_lines_are_marked_and_the_rest_opens(tmp_path, caplog):
    Tournament(["duck", "random"], deals=20, records=True).run(tmp_path)
    file = tmp_path / "records.jsonl"
    lines = file.read_text().splitlines()
    lines[0], lines[2], lines[-1] = "garbage", lines[2][:200], lines[-1][:-9]
    lines[3] = lines[3].replace('"deck":"', '"deck":"ZZ ')
    lines[4] = re.sub(r'"scores":\[\d+', '"scores":[77', lines[4])
    file.write_text("\n".join(lines))
    client = routes.replay_app(ROSTER, Archive(file)).test_client()
    assert "line 280: The record is cut short" in caplog.text

    def ask(path="", **asked):
        return client.post(f"/api/records{path}", json=asked).json

    assert [game["number"] for game in ask()["games"] if game["damage"]] == [1, 3, 4]
    assert (ask(order="moons")["damaged"], ask(order="swings")["count"]) == ([1, 3, 280], 20)
    assert [game["number"] for game in ask("/2/seatings") if game["damage"]] == [4, 5]
    assert ("line 3" in ask("/3")["error"], len(ask("/2")["scenes"]) > 52) == (True, True)


def test_a_pass_is_compared_as_a_set(tmp_path):
    tables, duck = Tables(seed=1, episode="match"), DUCK
    picks = [CARD_NAMES.index(card) for card in ROSTER.choice(duck, tables)["actions"]]
    other = next(card for card in tables.decks()[0][:13].tolist() if card not in picks)
    deals = [
        Deal(0, tables.decks()[0].tolist(), each) for each in (picks[::-1], [other, *picks[:2]])
    ]
    write_records(tmp_path / "two.jsonl", [Record(tables.rules, "deal", [each]) for each in deals])
    client = routes.replay_app(ROSTER, Archive(tmp_path / "two.jsonl")).test_client()
    asked = {"agent": DUCK, "move": 1}
    verdicts = [client.post(f"/api/records/{n}/verdict", json=asked).json for n in (1, 2)]
    assert [each["agrees"] for each in verdicts] == [True, False]


def test_a_thinking_agent_holds_up_nothing_else(tmp_path, monkeypatch):
    roster, begun, release = Roster(["random"]), threading.Event(), threading.Event()
    with roster.lent("random", variant()) as agent:
        act = agent.act
        monkeypatch.setattr(
            agent, "act", lambda *both: (begun.set(), release.wait(), act(*both))[2]
        )
    app = routes.play_app(roster, tmp_path)
    state = start(app.test_client(), agent=DUCK)
    url = f"/api/games/{state['game']}"
    asked = {"json": {"turn": state["turn"], "agent": "random"}}
    hint = threading.Thread(target=app.test_client().post, args=[f"{url}/hints"], kwargs=asked)
    hint.start()
    begun.wait()
    fallback = threading.Timer(60, release.set)
    fallback.start()
    moved = app.test_client().post(f"{url}/moves", json=some_move(state)).json
    offered = app.test_client().post("/api/agents", json={"variant": "greek"}).json
    assert ("scenes" in moved, len(offered["able"]) > 3, release.is_set()) == (True, True, False)
    release.set(), fallback.cancel(), hint.join()


def test_a_restarted_server_goes_on_from_the_last_move(client, tmp_path):
    first = start(client)
    url, last = f"/api/games/{first['game']}", play_a_deal(client, first)[-1]
    onward = {"turn": last["turn"], "actions": []}
    second = client.post(f"{url}/moves", json=onward).json

    restarted = routes.play_app(ROSTER, tmp_path, SEED).test_client()
    assert restarted.get(url).json["scenes"] == second["scenes"][-1:]
    play_a_deal(restarted, first | second)
    (record,) = read_records(file := next(tmp_path.iterdir()))
    assert (len(record.deals), verify([record])) == (2, 1)

    file.write_text(file.read_text().replace('"duck"', '"exec:touch made"'))
    (tmp_path / "20260101-000000-standard-0000.jsonl").write_text("garbage")
    stranger = routes.play_app(ROSTER, tmp_path).test_client()
    assert "name it after `hearts play`" in stranger.get(url).json["error"]
    assert [each["deals"] for each in stranger.get("/api/games").json["games"]] == [2]


@pytest.mark.parametrize(
    ("name", "totals", "winners", "verdict", "reason"),
    [
        ("standard", [104, 20, 60, 50], [1, 2, 3], "You lost.", "100 loses: you with 104."),
        ("standard", [60, 20, 104, 50], [0, 1, 3], "You won!", "wins. You came 3rd of 4."),
        ("omnibus", [60, 20, 104, 50], [1], "You lost.", "lowest total wins: mc 1 with 20."),
        ("four-round", [9, 9, 40, 46], [0, 1], "You won!", "you with 9 and mc 1 with 9."),
        ("partnership", [52, 104, 52, 104], [0, 2], "You won!", "mc 2 with 52. You came 1st of 2."),
        ("auction", [-30, 20, 4, 6], [0], "You won!", "most chips win: you with +30."),
        ("standard", [9, 9, 9, 9], None, "Nobody won.", "1,000 deals"),
    ],
)
def test_an_ending_says_whether_you_won_and_why(name, totals, winners, verdict, reason):
    said = ending(variant(name), True, totals, winners, ["you", "mc", "mc", "duck"])
    assert (said["verdict"], reason in said["reason"]) == (verdict, True)
