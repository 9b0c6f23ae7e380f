"""Versioned opponents never change, and what began with one goes on with it."""

import hashlib
import json
from importlib.metadata import EntryPoint

import numpy as np
import pytest

from hearts_agents.features.feature_sets import CARD_FEATURES
from hearts_arena import Results, Tournament
from hearts_env import Tables, make_agent
from hearts_env.players import resolver, version_of
from hearts_env.records import read_records
from hearts_training import Parts, Settings, resume, train
from helpers import DATA, ONE_OF_EACH_MECHANISM, without_timings

DIGESTS = {
    case: found
    for folder in ("v1", "v2", "v3")
    for case, found in json.loads((DATA / folder / "choices.json").read_text()).items()
}
SECOND_VERSIONS = ("mc-v2:worlds=8", "ppo-v2", "ppo-search-v2:worlds=4")
PLAYED = [
    *(
        (spec, name)
        for spec in ("duck", "heuristic-v1", "shooter")
        for name in ONE_OF_EACH_MECHANISM
    ),
    *(("features", name) for name in ONE_OF_EACH_MECHANISM),
    ("ppo-v1", "standard"),
    ("mc-v1:worlds=8", "standard"),
    ("mc-v1:worlds=8", "auction"),
    ("ppo-search-v1:worlds=4", "standard"),
    *((spec, name) for spec in SECOND_VERSIONS for name in ("standard", "auction")),
    ("ppo-v2", "partnership"),
    ("mc-v3:worlds=8", "standard"),
    ("expert-v1:worlds=4", "standard"),
    ("ppo-v3", "standard"),
    ("ppo-v3", "auction"),
    ("ppo-search-v3:worlds=4", "standard"),
]


def features(view, rng):
    return np.concatenate(
        [
            each.ravel()
            for each in CARD_FEATURES.of_choices(view, view.distinct_actions().nonzero()[0])
        ]
    )


def digest(look, name):
    tables, rng, found = Tables(name, 3, seed=0, episode="match"), np.random.default_rng(0), b""
    for step in range(90):
        found += look(tables.view(), np.random.default_rng(step)).tobytes()
        tables.step(tables.view().random_actions(rng))
    return hashlib.sha256(found).hexdigest()[:16]


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "name"), PLAYED)
def test_a_versions_choices_and_its_networks_features_never_change(spec, name):
    look = features if spec == "features" else make_agent(spec).act
    assert digest(look, name) == DIGESTS[f"{spec} {name}"]


@pytest.mark.parametrize("spec", ["ppo-search-v2", "ppo-search-v3"])
def test_none_of_a_versions_weights_ever_changes(spec):
    fingerprint = make_agent(spec).fingerprint.encode()
    assert hashlib.sha256(fingerprint).hexdigest()[:16] == DIGESTS[f"weights of {spec}"]


@pytest.fixture
def release_a_successor(monkeypatch):
    """Once called, `heuristic` means a version 2 that plays as `duck`."""

    def release():
        newer = EntryPoint("heuristic-v2", "hearts_agents.scripted.baselines:DuckAgent", "")
        named = resolver._named() | {"heuristic": newer, "heuristic-v2": newer}
        monkeypatch.setattr(resolver, "_named", lambda: named)

    return release


def test_a_bare_name_means_the_newest(release_a_successor):
    assert [version_of(s) for s in ("MC:worlds=3", "duck", "runs/x")] == ["mc-v3", None, None]
    release_a_successor()
    assert [version_of(s) for s in ("heuristic", "heuristic-v1")] == [
        "heuristic-v2",
        "heuristic-v1",
    ]


@pytest.mark.parametrize("stored_before_versions", [False, True])
def test_a_tournament_resumes_with_its_own(stored_before_versions, release_a_successor, tmp_path):
    tournament = Tournament(["heuristic", "duck"], deals=4, records=True)
    first = tournament.run(tmp_path)
    assert [(each["name"], each["version"]) for each in first.agents] == [
        ("heuristic", "heuristic-v1"),
        ("duck", None),
    ]
    assert next(read_records(tmp_path / "records.jsonl")).notes["versions"] == {
        "heuristic": "heuristic-v1"
    }
    if stored_before_versions:
        plan = json.loads((tmp_path / "tournament.json").read_text())
        for each in plan["entrants"]:
            del each["version"]
        (tmp_path / "tournament.json").write_text(json.dumps(plan))
    (chunk,) = (tmp_path / "chunks").iterdir()
    chunk.write_bytes(b"")
    release_a_successor()
    assert without_timings(tournament.run(tmp_path)) == without_timings(first)
    assert Results.load(tmp_path).agents[0]["version"] == "heuristic-v1"
    assert tournament.run(tmp_path / "new").pairs[0]["margin"] == 0


@pytest.mark.slow
def test_a_run_resumes_with_its_own(release_a_successor, tmp_path):
    both = {"opponents": ["heuristic"], "evaluate_against": ["heuristic"], "evaluations": 1}
    settings = Settings(deals=16, tables=8, evaluation_deals=4, threads=1, **both)
    whole = train(settings, tmp_path / "whole")
    cut = train(settings, tmp_path / "cut", parts=Parts(callback=lambda learner, row: True))
    release_a_successor()
    assert resume(cut).metrics[-1]["margins"] == whole.metrics[-1]["margins"]
    assert cut.metrics[-1]["entropy"] == whole.metrics[-1]["entropy"]
    assert cut.metrics[-1]["margins"]["heuristic"]["version"] == "heuristic-v1"
