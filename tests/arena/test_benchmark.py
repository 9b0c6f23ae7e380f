"""The suite hearts-v1: that it never changes, and how it is played, resumed and reported."""

import hashlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hearts_agents.inference import steady
from hearts_arena import Benchmark, Tournament
from hearts_arena.benchmark import benchmark, playing, suite
from hearts_arena.benchmark.playing import Outcome, Task, Trial
from hearts_arena.benchmark.scores import Card, Scores
from hearts_arena.tournament.games import Chunk
from hearts_arena.tournament.plan import Entrant
from hearts_env import Agent, AgentError, FileError, Tables, make_agent, variant, variant_names
from hearts_env.cards import CARD_NAMES
from hearts_env.game import changed_options
from hearts_training.games.mix import draw_rules
from helpers import DATA

PARTS = suite.parts_of_the_suite()
FROZEN = json.loads((DATA / "v3" / "hearts-v1.json").read_text())
FILE = """
from hearts_env import Agent, make_agent

class Asked(Agent):
    def act(self, view, rng):
        return make_agent("duck").act(view, rng)
"""


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def decks(part, first_stream=suite.FIRST_STREAM):
    streams = first_stream + np.arange(part.games)
    settings = {"seed": part.seed, "episode": part.episode, "backend": "numpy"}
    return Tables(part.rules, part.games, streams=streams, **settings).decks()


def protocol(part):
    rules = part.rules.name, changed_options(part.rules)
    seatings = [part.seatings(chunk).tolist() for chunk in part.chunks(quick=False)]
    return digest([rules, part.episode, part.others, part.scale, seatings, decks(part).tolist()])


def first_games(part):
    player = "shooter" if part.track == "match" else "duck"  # which would win none
    games = 12 if part.track == "partners" else 4
    _, outcome = Trial("it", make_agent(player)).do(Task(part, Chunk(0, 0, games)))
    return np.round(outcome.values, 6).tolist()


def key(part):
    return f"{part.track} {part.name}"


@pytest.fixture
def small(monkeypatch):
    """A suite of three cheap tracks, with two games in a chunk."""
    kept = {
        "ladder duck",
        "ladder shooter",
        "match heuristic-v1",
        "rules sevens",
        "rules five-seats",
    }
    parts = [replace(part, games=20) for part in PARTS if key(part) in kept]
    parts = [
        replace(p, rules=replace(p.rules, deals=2)) if p.track == "match" else p for p in parts
    ]
    monkeypatch.setattr(benchmark, "parts_of_the_suite", lambda: parts)
    return ["ladder", "match", "rules"]


def scores_in(found):
    tracks = found if isinstance(found, dict) else found.to_dict()
    return {name: (each["score"], each["ci95"]) for name, each in tracks["tracks"].items()}


def test_the_deals_seats_rules_and_opponents_never_change():
    assert {key(part): protocol(part) for part in PARTS} == FROZEN["protocol"]


@pytest.mark.slow
@pytest.mark.parametrize("part", PARTS, ids=key)
def test_the_first_games_of_each_part_always_end_alike(part):
    assert first_games(part) == FROZEN["first games"][key(part)]


@pytest.mark.slow
def test_the_opponents_play_alike_on_numpy(monkeypatch):
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    assert Tables().backend == "numpy"
    for part in PARTS[3:5]:
        assert first_games(part) == FROZEN["first games"][key(part)]


@pytest.mark.slow
def test_numbas_logits_are_far_closer_to_numpys_than_the_gap_at_which_numpy_is_asked(rng):
    tables, policy = Tables("standard", 100, seed=0), make_agent("ppo-v2")
    for _ in range(20):
        tables.step(tables.view().random_actions(rng))
    fast, exact = (policy.ratings(tables.view().on_backend(b)) for b in ("numba", "numpy"))
    rated = np.isfinite(exact)
    assert np.abs(fast[rated] - exact[rated]).max() < steady.CLOSE / 4


def test_a_close_choice_is_left_to_numpy(monkeypatch, rng):
    policy, view = make_agent("ppo-v1"), Tables("standard", 2, seed=0, backend="numpy").view()
    answers = iter([[[0, 1, 0], [1 + 1e-6, 1, 0]], [[1, 1 + 1e-6, 0]]])
    monkeypatch.setattr(policy, "ratings", lambda view: np.array(next(answers), float))
    assert steady.steady(policy).act(view, rng).tolist() == [1, 1]


def test_the_suites_own_seeds_deal_other_cards_to_training():
    ours = {bytes(deck) for part in PARTS for deck in decks(part)}
    assert len(ours) == sum(part.games for part in PARTS)
    assert not ours & {bytes(deck) for part in PARTS for deck in decks(part, first_stream=0)}


def test_no_variant_and_no_drawn_house_rules_have_the_held_out_cards(rng):
    def low_cards(rules):
        low = [card for card, name in enumerate(CARD_NAMES) if name[0] not in "TJQKA"]
        return tuple(rules.points[card] if card in rules.deck else None for card in low)

    known = [*map(variant, variant_names()), *(draw_rules("house", rng) for _ in range(300))]
    held_out = {low_cards(part.rules) for part in PARTS if part.track == "rules"}
    assert len(held_out) == 8
    assert not held_out & set(map(low_cards, known))


def test_every_stranger_is_met_equally_often_even_in_a_quick_run():
    for part in (each for each in PARTS if each.track in ("strangers", "partners")):
        seatings = part.seatings(*part.chunks(quick=True))
        assert len(set(np.bincount(seatings.ravel())[1:13])) == 1
        assert ((seatings == 0).sum(1) == 1).all()
        if part.track == "partners":
            assert (np.roll(seatings, 2, 2)[seatings == 0] < 13).all()


def test_a_part_is_the_margin_of_a_tournament_on_its_cards(monkeypatch):
    monkeypatch.setattr(playing, "FIRST_STREAM", 0)
    part = PARTS[0]
    _, outcome = Trial("it", make_agent("shooter")).do(Task(part, Chunk(0, 0, 30)))
    results = Tournament(["shooter", "duck"], seatings="paired", deals=30, seed=part.seed).run()
    assert outcome.values == pytest.approx(results.deals["margin"].tolist())


def test_an_opponent_scores_what_symmetry_demands(small):
    tracks = Benchmark("heuristic-v1", tracks=small).run().tracks
    assert (tracks["match"]["score"], tracks["rules"]["score"]) == (pytest.approx(0.25), 0)


def test_a_score_depends_on_the_choices_alone(small, tmp_path):
    (tmp_path / "mine.py").write_text(FILE)
    wanted = scores_in(Benchmark("duck", tracks=small, quick=True).run())
    asked = Benchmark({"zebra": f"{tmp_path / 'mine.py'}:Asked"}, tracks=small, quick=True)
    assert scores_in(asked.run(tmp_path / "out")) == wanted
    alone = Benchmark("duck", tracks="rules", quick=True).run()
    assert scores_in(alone) == {"rules": wanted["rules"]}


@pytest.mark.slow
def test_workers_change_no_score(small):
    one, two = (Benchmark("random", tracks=small[0]).run(workers=n) for n in (1, 2))
    assert scores_in(one) == scores_in(two)


def test_a_whole_run_takes_up_a_quick_one_and_plays_damaged_chunks_again(
    small, tmp_path, monkeypatch
):
    whole, played, do = Benchmark("random", tracks="ladder"), [], Trial.do
    wanted = scores_in(whole.run())
    replace(whole, quick=True).run(tmp_path)
    next(tmp_path.glob("agents/*/ladder/duck/*.json")).write_text("{")
    monkeypatch.setattr(Trial, "do", lambda trial, task: played.append(task) or do(trial, task))
    assert scores_in(whole.run(tmp_path)) == wanted
    assert len(played) == 19


def test_a_stored_folder_is_read_without_playing(tmp_path, monkeypatch):
    folder = shutil.copytree(DATA / "v3" / "benchmark", tmp_path / "copy")
    stored = json.loads((folder / "results.json").read_text())
    monkeypatch.setattr(Trial, "do", None)
    assert scores_in(Benchmark("duck", tracks="strangers", quick=True).run(folder)) == scores_in(
        stored
    )


def test_a_changed_agent_and_another_folder_are_refused(small, tmp_path):
    (tmp_path / "mine.py").write_text(FILE)
    mine = Benchmark(f"{tmp_path / 'mine.py'}:Asked", tracks="ladder", quick=True)
    mine.run(tmp_path / "out")
    (tmp_path / "mine.py").write_text(FILE.replace("duck", "shooter"))
    with pytest.raises(FileError, match=r"mine.py.* changed"):
        mine.run(tmp_path / "out")
    with pytest.raises(FileError, match="not empty"):
        mine.run(tmp_path)


class FourSeats(Agent):
    def __init__(self, refuses):
        self.refuses = refuses

    def prepare(self, rules):
        if self.refuses and rules.players != 4:
            raise AgentError("It needs four seats.")

    def act(self, view, rng):
        view.totals.reshape(len(view), 4)
        return view.action_mask().argmax(1)


@pytest.mark.parametrize(
    ("refuses", "reason"), [(True, "four seats"), (False, "five-seats.*reshape")]
)
def test_a_track_that_is_refused_or_failed_is_marked_and_not_scored(small, refuses, reason):
    scores = Benchmark(FourSeats(refuses), tracks=["ladder", "rules"], quick=True).run()
    assert scores.tracks["ladder"]["score"] is not None
    assert (scores.tracks["rules"]["score"], scores.tracks["rules"]["ci95"]) == (None, None)
    assert re.search(f"cannot play rules: .*{reason}", str(scores))
    assert all("cannot play" in table for table in (scores.markdown(), scores.latex()))


def test_illegal_choices_stop_it_or_stand_beside_the_name(small):
    class Ace(Agent):
        def act(self, view, rng):
            return [51] * len(view)

    with pytest.raises(AgentError, match=r"finished no track.*chose AS, which is illegal"):
        Benchmark(Ace(), tracks=small, quick=True).run()
    scores = Benchmark(Ace(), tracks="ladder", quick=True, on_illegal="substitute").run()
    assert "% illegal)" in scores.markdown()


@pytest.mark.parametrize(("between_seeds", "seeds"), [(0, 1), (0.05, 3), (1, 3)])
def test_intervals_cover_the_mean_of_a_method(between_seeds, seeds, rng):
    def covers():
        luck = rng.normal(size=(2, 40)) + np.array([[-5], [5]])
        cards = []
        for strength in between_seeds * rng.normal(size=seeds):
            values = strength + luck + 0.3 * rng.normal(size=luck.shape)
            parts = {f"{n}": [Outcome(row.tolist(), 1, 1, 0)] for n, row in enumerate(values)}
            cards.append(Card(Entrant("it", "it", None, 1, None), {"ladder": parts}))
        low, high = Scores(cards, quick=False, as_seeds=True).tracks["ladder"]["ci95"]
        return low < 0 < high

    assert 0.91 < np.mean([covers() for _ in range(400)]) < 0.99


def test_the_command_prints_one_object_and_writes_three_files(small, hearts, tmp_path):
    flags = "--track", "ladder,Rules", "--quick"
    code, printed, _ = hearts("benchmark", "duck", "random", *flags, "--json", "--out", "out")
    found = json.loads(printed)
    assert (code, found["suite"], list(found["tracks"])) == (0, "hearts-v1", ["ladder", "rules"])
    each = [agent["tracks"]["ladder"]["score"] for agent in found["agents"]]
    assert found["tracks"]["ladder"]["score"] == pytest.approx(np.mean(each))
    assert all(agent["ms_per_decision"] > 0 for agent in found["agents"])
    assert json.loads((tmp_path / "out" / "results.json").read_text()) == found
    assert "| over 2 seeds |" in (tmp_path / "out" / "results.md").read_text()
    assert r"$\pm$" in (tmp_path / "out" / "results.tex").read_text()
    assert "seeds" not in hearts("benchmark", "duck", "random", *flags, "--leaderboard")[1]


@pytest.mark.slow
def test_only_the_runs_of_one_experiment_are_pooled_as_seeds(small, hearts):
    sweep = "--deals 0 --seeds 2 --clip 0.1,0.2 --evaluations 0 --workers 1 --out sweep"
    assert hearts("train", *sweep.split())[0] == 0
    flags = "--track", "ladder", "--quick"
    code, _, refusal = hearts("benchmark", "sweep", *flags)
    assert code != 0
    assert "not seeds of one experiment: clip=0.1; clip=0.2" in refusal

    seeds = sorted(Path("sweep").glob("clip=0.1*"))
    printed = hearts("benchmark", *seeds, "--name=first", "--name=second", *flags)[1]
    assert re.search(r"^first .*\nsecond .*\nover 2 seeds ", printed, re.M)
    assert hearts("benchmark", "sweep", "--leaderboard", *flags)[1].count("sweep") == 4
    shutil.copytree(seeds[0], "twin")
    assert "repeats" in hearts("benchmark", seeds[0], "twin", *flags)[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Name an agent"),
        ("duk", "Did you mean 'duck'"),
        ("duck --track laddr", "Did you mean 'ladder'"),
        ("duck --workers 0", "workers must be"),
        ("duck --on-illegal ignore", "substitute"),
    ],
)
def test_bad_input_gets_one_line(hearts, arguments, message):
    code, printed, errors = hearts("benchmark", *arguments.split())
    assert (code, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors
