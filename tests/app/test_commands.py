import json
import sys

import pytest

from hearts_app.bench import ours, suites
from hearts_env import variant_names
from helpers import DATA, run_hearts

RECORDS = DATA / "v1" / "records.jsonl"


def test_train_and_then_rank_the_run(hearts):
    rules = ["--variant", "Domino", "--rule", "players=3"]
    code, output, _ = hearts("train", *rules, "--deals", 0, "--out", "my run")
    assert (code, output.splitlines()[-1].strip()) == (
        0,
        "hearts tournament 'my run' heuristic duck --variant domino --rule players=3",
    )
    code, output, _ = hearts("tournament", "my run", "--deals", 4, "duck", *rules)
    assert code == 0
    assert "domino (players=3): 4 deals, head to head, all seatings, 24 games" in output
    assert "differ" not in hearts("train", "--resume", "--out", "my run")[2]
    assert "Leave out: seed" in hearts("train", "--resume", "--seed", 5, "--out", "my run")[2]


def test_json_is_all_that_is_printed_even_when_an_agent_prints(hearts, tmp_path):
    (tmp_path / "loud.py").write_text(
        "print('hello')\nfrom hearts_agents.scripted.baselines import DuckAgent"
    )
    code, output, errors = hearts(
        "tournament", "random", "loud.py:DuckAgent", "--deals", 30, "--json"
    )
    (pair,) = json.loads(output)["pairs"]
    assert (code, pair["a"], "hello" in errors) == (0, "random", True)
    assert pair["ci95"][0] < pair["margin"] < pair["ci95"][1] < 0


@pytest.mark.slow
def test_json_stays_clean_when_an_agent_prints_in_a_worker(tmp_path):
    (tmp_path / "loud.py").write_text(
        "print('hi', flush=True)\nfrom hearts_agents.scripted.baselines import *"
    )
    flags = ["--deals", 2, "--workers", 2, "--json"]
    done = run_hearts("tournament", "duck", "loud.py:DuckAgent", *flags, cwd=tmp_path)
    assert json.loads(done.stdout)["pairs"][0]["margin"] == 0


def test_flags_override_a_tournament_file(hearts, tmp_path):
    (tmp_path / "t.toml").write_text(
        'agents = ["duck", "random"]\nmatches = 9\nrules = {players = 5}'
    )
    _, output, _ = hearts(
        "tournament", "--config", "t.toml", "--deals", 2, "--rule", "passing=None"
    )
    assert output.startswith("standard (players=5, passing='none'): 2 deals")


@pytest.mark.parametrize(
    "points", ["qs:10,10d:-10", "{QS: 10, TD: -10}", '{"QS": 10, "TD": -10}', "{QS = 10, TD = -10}"]
)
def test_card_points_may_be_typed_in_several_ways(hearts, points):
    _, output, _ = hearts(
        "tournament", "duck", "duck", "--deals", 1, "--rule", f"card_points={points}", "--json"
    )
    assert {"QS": 10, "TD": -10, "AH": 1}.items() <= json.loads(output)["tournament"]["rules"][
        "card_points"
    ].items()


def test_the_listings(hearts):
    assert all(name in hearts("variants")[1] for name in variant_names())
    assert "hearts 1, TD -10, QS 10" in hearts("variants", "omnibus")[1]
    assert {"random", "duck", "heuristic"} <= {
        line.split()[0] for line in hearts("agents")[1].splitlines() if line
    }


def test_replay_prints_verifies_and_saves(hearts, tmp_path):
    assert "trick 13:" in hearts("replay", RECORDS, "--text")[1]
    assert hearts("replay", RECORDS, "--save", "copy.jsonl")[1].startswith("4 games replay exactly")
    assert (tmp_path / "copy.jsonl").read_text() == RECORDS.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tornament", "Did you mean 'tournament'"),
        ("tournament duck", "at least two agents"),
        ("tournament duck randon", "Did you mean 'random'"),
        ("tournament duck random --variant dominos --json", "Did you mean 'domino'"),
        ("tournament duck random --rule players", "OPTION=VALUE"),
        ("tournament duck random --rule player=3", "Did you mean 'players'"),
        ("tournament duck random --deals -5", "deals must be a whole number from 1"),
        ("tournament duck random --deals many", "deals must be a whole number"),
        ("tournament duck random --deals 5 --matches 5", "Give one"),
        ("tournament duck random --workers 0", "workers must be"),
        ("tournament duck random --precision nan", "precision must be"),
        ("tournament duck random --records", "need a folder"),
        ("tournament duck random --format solo --seatings paired", "do not apply"),
        ("tournament --config missing.toml", "Cannot read missing.toml"),
        ("train", "--out"),
        ("train --out run --minutes -1", "minutes must be"),
        ("train --out run --resume", "not a training run"),
        ("replay missing.jsonl", "Cannot read missing.jsonl"),
        ("replay . --verify", "Is a directory"),
        ("replay RECORDS --game 9", "holds 4 games"),
        ("replay RECORDS --save RECORDS", "already exists"),
        ("bench --repeats 0", "--repeats must be"),
        ("variants bridge", "Unknown variant"),
    ],
)
def test_bad_input_gets_one_line_on_standard_error(hearts, arguments, message, tmp_path):
    code, output, errors = hearts(
        *(RECORDS if word == "RECORDS" else word for word in arguments.split())
    )
    assert (code, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named_with_its_install_command(hearts, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "pip install 'hearts-env[train]'" in hearts("train", "--out", "run")[2]


@pytest.mark.slow
def test_bench_compares_with_openspiel_or_says_that_it_is_missing(hearts, monkeypatch):
    monkeypatch.setattr(ours, "TABLES", 64)
    quick = ("--repeats", 2, "--seconds", 0.001)
    rows = json.loads(hearts("bench", *quick, "--json")[1])["rows"]
    assert len(rows) >= 8
    for row in rows:
        lowest = row["rate"]["low"] / row["yardstick_rate"]["high"]
        assert 0 < lowest <= row["ratio"]["low"] <= row["ratio"]["median"] <= row["ratio"]["high"]
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    output = hearts("bench", *quick)[1]
    assert "OpenSpiel is not installed" in output
    assert "playouts" in output


@pytest.mark.slow
def test_bench_compares_jax_with_pgx(hearts, monkeypatch):
    monkeypatch.setattr(ours, "TABLES", 8)
    rows = json.loads(hearts("bench", "jax", "--repeats", 1, "--seconds", 0.001, "--json")[1])[
        "rows"
    ]
    assert [row["ratio"]["low"] > 0 for row in rows] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "row"),
    [("sizes", "tables: 8, numpy"), ("variants", "auction, numba"), ("training", "%")],
)
def test_the_other_bench_suites_run(hearts, monkeypatch, suite, row):
    monkeypatch.setattr(suites, "SIZES", (8,))
    monkeypatch.setattr(suites, "variant_names", lambda: ["auction"])
    code, output, _ = hearts("bench", suite, "--repeats", 1, "--seconds", 0.001)
    assert (code, row in output) == (0, True)
