"""The routes behind the review and the position page, without a browser."""

from dataclasses import replace

import pytest

from hearts_agents.analysis import decisions_of
from hearts_app.web.archive import Archive
from hearts_app.web.roster import Roster
from hearts_app.web.routes import play_app, replay_app
from hearts_arena import Tournament
from hearts_env import Position, variant
from hearts_env.records import read_records, verify, write_records

ROSTER = Roster([])
HAND = "3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS"


@pytest.fixture
def recorded(tmp_path):
    """Gives a first record, and a function that asks the server of its file."""

    def start(rules="standard", **settings):
        played = Tournament(["duck", "random"], rules, seatings="paired", records=True, **settings)
        played.run(tmp_path, workers=1)
        record = next(read_records(tmp_path / "records.jsonl"))
        record = replace(record, agents=["exec:touch made", *record.agents[1:]])
        write_records(tmp_path / "one.jsonl", [record])
        client = replay_app(ROSTER, Archive(tmp_path / "one.jsonl"), tmp_path / "on").test_client()
        return record, lambda path, **asked: client.post(f"/api/{path}", json=asked).json

    return start


@pytest.mark.parametrize("name", ["standard", "heartsette", "domino", "auction", "cancellation"])
def test_a_review_lists_each_position_as_the_seat_knew_it(recorded, name):
    record, ask = recorded(name, deals=1)
    listed, decisions = ask("records/1/review", seat=1)["decisions"], decisions_of(record, 1)
    assert [(d["move"], d["action"]) for d in listed] == [(d.move, d.action) for d in decisions]
    for shown, decision in zip(listed[::3], decisions[::3], strict=True):
        view = Position.parse(shown["position"]).view(backend="numpy")
        assert (view.observe() == decision.view.observe()).all()


def test_playing_on_keeps_the_past_and_the_cards_and_seats_only_offered_agents(recorded, tmp_path):
    record, ask = recorded(variant(deals=2), matches=1)
    decision = decisions_of(record, 2, deal=1)[7]
    state = first = ask("records/1/games", deal=1, move=decision.move)
    assert first["names"] == ["heuristic", record.agents[1], "you", record.agents[3]]
    seen = ask("records/1", deal=1, seat=2)["scenes"][decision.move]
    assert first["scenes"] == [seen]
    while not state["scenes"][-1]["finished"]:
        move = {"turn": state["turn"], "actions": state["scenes"][-1]["legal"][:1]}
        state = ask(f"games/{first['game']}/moves", **move)
    (saved,) = read_records(next((tmp_path / "on").iterdir()))
    assert (verify([saved]), saved.deals[0]) == (1, record.deals[0])
    assert saved.deals[1].actions[: decision.move] == record.deals[1].actions[: decision.move]
    assert ask(f"games/{first['game']}/record/review")["seat"] == 2


def test_the_deal_under_way_cannot_be_studied(tmp_path):
    client = play_app(ROSTER, tmp_path).test_client()
    key = client.post("/api/games", json={"agents": ["duck"] * 3}).json["game"]
    for path in ("", "/review", "/verdict", "/advice", "/games"):
        answer = client.post(f"/api/games/{key}/record{path}", json={"agent": "duck", "move": 0})
        assert "Finish a deal first" in answer.json["error"]


def test_a_position_is_edited_part_by_part(tmp_path):
    client = play_app(ROSTER, tmp_path).test_client()

    def edit(**asked):
        return client.post("/api/position", json=asked).json

    partial = edit(facts={"hand": HAND.lower(), "plays": "2C AC 5C 4C QS"})
    assert "QS" in partial["refusal"]
    rules = {"variant": "greek", "options": ["card_points=J♦:-10", "passing=none"]}
    whole = edit(line=partial["line"], rules=rules, facts={"plays": "2C AC 5C 4C AS"})
    assert whole["scene"]["legal"] == ["3S", "8S", "QS", "KS"]
    assert whole["form"] == {"variant": "greek", "card_points": "JD:-10", "passing": "none"}
    assert edit(line=whole["line"]) == edit(line=whole["line"], facts=whole["facts"]) == whole


def test_a_list_that_lacks_a_play_never_passes_for_another_seats_position(recorded):
    record, ask = recorded(variant(passing="none"), deals=1)
    refusals = 0
    for decision in decisions_of(record, 0)[1:6]:
        position = Position.of(decision.view)
        mine = ask("position", line=str(position))["own_plays"]
        for left_out in set(position.plays) - set(mine):
            plays = " ".join(card for card in position.plays if card != left_out)
            facts = {"hand": " ".join(position.hand), "plays": plays}
            answer = ask("position", facts=facts, mine=" ".join(mine))
            assert answer.get("own_plays", mine) == mine
            refusals += "You played" in answer.get("refusal", "")
    assert refusals > 5


@pytest.mark.parametrize(
    ("path", "asked", "message"),
    [
        ("", {"line": 5}, "A position is text"),
        ("", {"facts": {"hand": "ZZ"}}, "ZZ"),
        ("", {"facts": {"seat": "1.5"}}, "whole number"),
        ("", {"facts": {"colour": "red"}}, "Unknown part"),
        ("", {"facts": {"deal": "0"}}, "from 1 to"),
        ("", {"rules": {"options": ["max_bid=3"]}}, "ax bid"),
        ("", {"facts": []}, "JSON object"),
        ("", {"rules": "greek"}, "JSON object"),
        ("/values", {"line": f"hand {HAND} AS", "by": []}, "Unknown measure"),
        ("/values", {"line": f"hand {HAND} AS", "engine": "exec:true"}, "is not offered"),
        ("/beliefs", {"line": "hand 2C 2C"}, "2C"),
    ],
)
def test_a_bad_position_is_refused_by_name(tmp_path, path, asked, message):
    answer = play_app(ROSTER, tmp_path).test_client().post(f"/api/position{path}", json=asked)
    assert (answer.status_code, message in answer.json["error"]) == (400, True)
