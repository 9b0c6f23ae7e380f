import gzip
import json

import numpy as np
import pytest

import hearts_env
from hearts_arena import Tournament
from hearts_env import FileError, Rules, variant
from hearts_env.records import read_records, to_arrays, transcript, verify, write_records
from helpers import DATA, ONE_OF_EACH_MECHANISM

SAMPLE = DATA / "v1" / "records.jsonl"
LINE = SAMPLE.read_text().splitlines()[0]


def recorded(folder, rules="standard", **length):
    Tournament(["duck", "random"], rules, seatings="paired", records=True, **length).run(folder)
    return list(read_records(folder / "records.jsonl"))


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
    arrays, expected = to_arrays(records), []
    for game, (deal,) in enumerate(record.deals for record in records):
        env = hearts_env.env("domino")
        env.reset(options={"decks": [deal.deck], "first_deal": deal.number})
        for action in deal.actions:
            seen = [part.tolist() for part in env.last()[0].values()]
            expected.append((*seen, action, int(env.agent_selection[-1]), game))
            env.step(action)
    assert list(zip(*(part.tolist() for part in arrays), strict=True)) == expected


def test_openspiel_histories_import_with_openspiels_scores(tmp_path, rng):
    import pyspiel

    states = [pyspiel.load_game("hearts").new_initial_state() for _ in range(16)]
    for state in states:
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
    lines = [" ".join(map(str, s.history())) for s in states[1:]]
    (tmp_path / "games.txt").write_text("\n".join([str(states[0].history()), *lines]))
    records = list(read_records(tmp_path / "games.txt"))
    assert [(26 - np.array(r.totals)).tolist() for r in records] == [s.returns() for s in states]
    assert verify(records) == 16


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
        ("x" * 2**23 + "x", "a line may hold"),
        ("0 1 2", "105 actions, not 3"),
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
    (tmp_path / "bad.jsonl").write_text(f"{LINE}\n\n{line}\n")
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
