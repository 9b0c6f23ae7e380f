import gzip
import json

import numpy as np
import pytest

import hearts_env
from hearts_arena import Tournament
from hearts_env import FileError, Rules, variant
from hearts_env.records import Dataset, read_records, transcript, verify, write_records
from helpers import DATA, ONE_OF_EACH_MECHANISM

SAMPLE = DATA / "v1" / "records.jsonl"
LINE = SAMPLE.read_text().splitlines()[0]
SAVED_STATE = "[Meta]\nVersion: {}\n[Game]\n{}\n[State]\n0"
OUR_SAVED_STATE = (
    "[Meta]\nVersion: 1\n[Game]\npython_hearts_env(players=0,variant={})\n"
    "[State]\nhistory={}\nmove_number=5\n__dict__=never loaded"
)
TINY_DEAL = "-1:52,-1:26,-1:27,-1:28,-1:48"


def recorded(folder, rules="standard", **length):
    Tournament(["duck", "random"], rules, seatings="paired", records=True, **length).run(folder)
    return list(read_records(folder / "records.jsonl"))


def pretty(text, **style):
    return "\n".join(json.dumps(json.loads(line), **style) for line in text.splitlines()).encode()


def openspiel_state(rng, actions=200, **parameters):
    import pyspiel

    state = pyspiel.load_game("hearts", parameters).new_initial_state()
    while not state.is_terminal() and len(state.history()) < actions:
        state.apply_action(rng.choice(state.legal_actions()))
    return state


def with_its_game(state):
    import pyspiel

    return pyspiel.serialize_game_and_state(state.get_game(), state)


def edited(change):
    found = json.loads(LINE)
    change(found, found["deals"][0])
    return json.dumps(found)


@pytest.mark.parametrize("name", [*ONE_OF_EACH_MECHANISM, "sweepstakes-zero"])
def test_recorded_matches_verify_and_survive_being_written_again(name, tmp_path):
    records = recorded(tmp_path / "t", variant(name, deals=2), matches=3)
    assert verify(records) == 6
    write_records(tmp_path / "again.jsonl.gz", records)
    assert list(read_records(tmp_path / "again.jsonl.gz")) == records
    assert f"Totals: {' '.join(map(str, records[0].totals))}" in transcript(records[0])


def test_a_record_of_unregistered_rules_carries_them(tmp_path):
    rules = Rules(name="homemade", passing="right", card_points={"AC": 4})
    assert {record.rules for record in recorded(tmp_path, rules, deals=1)} == {rules}


def test_arrays_hold_each_decision_as_its_seat_saw_it(tmp_path):
    records = recorded(tmp_path, "domino", deals=3)
    rows, expected = Dataset(records).load(), []
    for game, (deal,) in enumerate(record.deals for record in records):
        env = hearts_env.env("domino")
        env.reset(options={"decks": [deal.deck], "first_deal": deal.number})
        for action in deal.actions:
            seen = [part.tolist() for part in env.last()[0].values()]
            expected.append((*seen, action, int(env.agent_selection[-1]), game))
            env.step(action)
    arrays = rows.observations, rows.masks, rows.actions, rows.seats, rows.games
    assert list(zip(*(part.tolist() for part in arrays), strict=True)) == expected


@pytest.mark.parametrize(
    "saved",
    [
        lambda state: " ".join(map(str, state.history())) + "\n",
        lambda state: f"{state.history()}\n",
        lambda state: f"{np.array(state.history())}\n",
        lambda state: state.serialize(),
        with_its_game,
    ],
)
def test_openspiel_deals_import_with_openspiels_scores(saved, tmp_path, rng):
    states = [openspiel_state(rng) for _ in range(16)]
    (tmp_path / "games.txt").write_text("".join(map(saved, states)))
    records = list(read_records(tmp_path / "games.txt"))
    assert [(26 - np.array(r.totals)).tolist() for r in records] == [s.returns() for s in states]
    assert verify(records) == 16


def test_a_saved_state_is_played_under_its_games_parameters(tmp_path, rng):
    defaults = openspiel_state(rng).get_game().get_parameters()
    states = [
        openspiel_state(rng, **{name: bool(rng.integers(2)) for name in defaults})
        for _ in range(40)
    ]
    (tmp_path / "games.txt").write_text("".join(map(with_its_game, states)))
    records = read_records(tmp_path / "games.txt")
    assert [(26 - np.array(r.totals)).tolist() for r in records] == [s.returns() for s in states]


def test_a_saved_state_may_be_in_mid_deal(tmp_path, rng):
    (tmp_path / "games.txt").write_text(with_its_game(openspiel_state(rng, actions=70)) * 2)
    deals = [record.deals[0] for record in read_records(tmp_path / "games.txt")]
    assert [(len(deal.actions), deal.scores) for deal in deals] == [(17, None)] * 2


def test_brackets_in_a_name_do_not_end_a_pretty_printed_record(tmp_path):
    names = ["}", '"}]', "\\", "{[#"]
    line = edited(lambda game, deal: game.update(agents=names))
    (tmp_path / "odd.json").write_bytes(pretty(f"{line}\n{line}", indent=2) + f"\n{line}".encode())
    assert [record.agents for record in read_records(tmp_path / "odd.json")] == [names] * 3


def test_text_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "latin.jsonl").write_bytes(f"# é\n{LINE}".encode("latin-1"))
    with pytest.raises(FileError, match="Save it as UTF-8"):
        next(read_records(tmp_path / "latin.jsonl"))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
        lambda text: text.lower().encode(),
        lambda text: text.replace("TD", "10d").rstrip().encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: b"".join(f"  {line}\n".encode("utf-8-sig") for line in text.splitlines()),
        lambda text: text.replace("QS", "♠\ufe0fQ").encode(),
        lambda text: text.replace(',"', ',\n"').encode(),
        lambda text: pretty(text, indent=2),
        lambda text: pretty(text, indent=0, sort_keys=True),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(saved, tmp_path):
    (tmp_path / "saved").write_bytes(saved(SAMPLE.read_text()))
    assert list(read_records(tmp_path / "saved")) == list(read_records(SAMPLE))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINE[:200], "cut short"),
        ("hello", "not JSON"),
        (LINE + ",", "not JSON: Extra data"),
        ('["version"]', "Expected a JSON object"),
        ('{"a":' * 100_000, "nested too deeply"),
        ("x" * 2**23 + "x", "a game may hold"),
        ("0 1 2", "105 actions, not 3"),
        (json.dumps(json.loads(LINE), indent=1)[:-9], "cut short"),
        ('{\n"version": 1\n"deals": []\n}', "not JSON.*line 3 of the record"),
        ("0\n1\n2", "105 actions, not 3"),
        (SAVED_STATE.format(1, "bridge()"), "state of 'bridge"),
        (SAVED_STATE.format(1, "hearts(seats=3)"), "Unknown OpenSpiel parameter 'seats'"),
        (SAVED_STATE.format(1, "python_hearts_env()"), "serializer, version 1"),
        (OUR_SAVED_STATE.format("tiny", "-1:52,-1:26"), "not all dealt"),
        (OUR_SAVED_STATE.format("tiny", "-1:52,-1:26,-1:26,-1:28,-1:48"), "chance outcome 3"),
        (OUR_SAVED_STATE.format("tiny", f"{TINY_DEAL},0:28"), "4H is illegal"),
        (OUR_SAVED_STATE.format("tiny", f"{TINY_DEAL},0:99"), "99 is not an action"),
        (OUR_SAVED_STATE.format("tini", TINY_DEAL), "Did you mean 'tiny'"),
        (f"history={TINY_DEAL}\nmove_number=5\n__dict__=", "serialize_game_and_state"),
        (SAVED_STATE.format(2, "hearts()"), "serializer, version 1"),
        ("0 1 99", "not an OpenSpiel action"),
        (edited(lambda game, deal: game.update(version=2)), "format version 2.*Upgrade"),
        (edited(lambda game, deal: game.pop("deals")), "'deals' is missing"),
        (edited(lambda game, deal: game.update(variant="standrad")), "Did you mean"),
        (edited(lambda game, deal: game.update(options={"players": 9})), "players must be"),
        (edited(lambda game, deal: game.update(agents=[1, 2])), "agents must be 4 names"),
        (edited(lambda game, deal: game.update(winners=[])), "winners"),
        (edited(lambda game, deal: deal.update(deck=deal["deck"][3:])), "The deck lacks"),
        (
            edited(lambda game, deal: deal.update(scores=[9, 9, 9, 9])),
            r"scores \[9, 9, 9, 9\], but",
        ),
        (edited(lambda game, deal: deal["actions"].pop()), "play gives None"),
        (edited(lambda game, deal: deal["actions"].append("2C")), "too many actions"),
        (edited(lambda game, deal: deal["actions"].append("ZZ")), "'ZZ' is not an action"),
        (edited(lambda game, deal: deal["actions"].reverse()), "is illegal in deal"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_named_by_file_line_and_cause(line, cause, tmp_path):
    (tmp_path / "bad.jsonl").write_text(f"{LINE}\n\n{line}\n{LINE}\n")
    with pytest.raises(FileError, match=f"bad.jsonl, line 3: .*{cause}"):
        verify(read_records(tmp_path / "bad.jsonl"))


def test_a_position_in_mid_deal_is_a_record_too(tmp_path):
    def cut(game, deal):
        deal.update(actions=deal["actions"][:20], scores=None, shooter=None)
        game.update(winners=None)

    (tmp_path / "partial.jsonl").write_text(edited(cut))
    assert transcript(*read_records(tmp_path / "partial.jsonl")).endswith("still in play")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield from read_records(SAMPLE)
        raise KeyboardInterrupt

    (tmp_path / "games.jsonl").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_records(tmp_path / "games.jsonl", failing())
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("games.jsonl", "old")
    ]
