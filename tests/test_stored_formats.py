"""Samples of every format as it was released. They are never regenerated, and must always open."""

import hashlib
import json
import shutil

import numpy as np
import pytest

from hearts_arena import Results, Tournament
from hearts_env import Tables, make_agent
from hearts_env.records import read_records, verify
from hearts_training import Run, resume
from helpers import DATA, ONE_OF_EACH_MECHANISM, without_timings

V1 = DATA / "v1"


def test_records():
    assert verify(read_records(V1 / "records.jsonl")) == 4


def test_a_tournament_file_and_its_folder(tmp_path):
    stored = json.loads((V1 / "tournament" / "results.json").read_text())
    loaded = Results.load(V1 / "tournament")
    assert [pair["margin"] for pair in loaded.pairs] == [pair["margin"] for pair in stored["pairs"]]
    folder = shutil.copytree(V1 / "tournament", tmp_path / "copy")
    next((folder / "chunks").iterdir()).unlink()
    resumed = Tournament.load(V1 / "tournament.toml").run(folder)
    assert without_timings(resumed) == without_timings(loaded)


@pytest.mark.parametrize("folder", ["v1/tournament", "v2/matches"])
def test_a_win_rate_that_counted_lowest_totals_is_now_called_so(folder):
    stored = json.loads((DATA / folder / "results.json").read_text())
    loaded = Results.load(DATA / folder)
    lowest = [agent["win_rate"] for agent in stored["agents"]]
    assert [agent["lowest_rate"] for agent in loaded.agents] == lowest
    wins = lowest if stored["tournament"]["episode"] == "deal" else [None, None]
    assert [agent["win_rate"] for agent in loaded.agents] == wins
    assert f"{lowest[0]:.1%}" in str(loaded)


def test_a_checkpoint_plays_as_it_did():
    tables, rng = Tables("standard", 4, seed=0), np.random.default_rng(0)
    agent, actions = make_agent(V1 / "run"), []
    for _ in range(50):
        actions.append(agent.act(tables.view(), rng).tolist())
        tables.step(actions[-1])
    assert actions == json.loads((V1 / "run-actions.json").read_text())


@pytest.mark.parametrize("version", ["v1", "v2", "v3"])
def test_a_stopped_run_resumes(version, tmp_path):
    folder = DATA / version / "run"
    assert Run(folder).metrics[-1]["deals"] == 8
    assert resume(shutil.copytree(folder, tmp_path / "run")).metrics[-1]["deals"] == 12


def observations_digest(name):
    tables, digest = Tables(name, 4, seed=0, episode="match"), hashlib.sha256()
    for _ in range(150):
        digest.update(tables.observe().tobytes())
        tables.step(tables.action_mask().argmax(1))
    return digest.hexdigest()[:16]


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_seeds_give_the_same_cards_and_the_default_encoding_the_same_numbers(name):
    assert observations_digest(name) == json.loads((V1 / "observations.json").read_text())[name]
