"""Partnerships, from the score sheet to the tournament."""

import numpy as np
import pytest

from hearts_arena import Tournament
from hearts_env import RulesError, Tables, make_agent, register_variant, variant
from hearts_env.game import rules_in_words, variants
from hearts_env.records import read_records, to_json, verify
from hearts_env.rendering import render
from helpers import Game

HANDS = "2C 2H 2S", "3C 3H QS", "4C 4H KS", "AC AH 3S"


def partners(*hands, **options):
    return Game("partnership", *hands, must_break_hearts=False, **options)


def test_partners_have_one_score_and_win_together():
    game = partners(*HANDS).play("2C 3C 4C AC  AH 2H 3H 4H  3S 2S QS KS")
    assert game.scores == [13, 4, 13, 4]
    assert game.rewards.tolist() == [-9, 9, -9, 9]
    assert game.result.winners[0].tolist() == [False, True, False, True]


def test_a_trick_costs_both_partners_at_once():
    game = partners(*HANDS, settings={"pay": "trick", "reward": "points"})
    assert game.play("2C 3C 4C AC  AH 2H 3H 4H").rewards.tolist() == [0, -4, 0, -4]
    assert game.play("3S 2S QS KS").rewards.tolist() == [-13, -4, -13, -4]


@pytest.mark.parametrize(
    ("moon", "call", "scores"),
    [
        ("add", "", [17, 0, 17, 0]),
        ("subtract", "", [0, -17, 0, -17]),
        ("choose", "moon subtract,", [0, -17, 0, -17]),
        ("none", "", [0, 17, 0, 17]),
    ],
)
def test_partners_make_a_moon_between_them(moon, call, scores):
    game = partners("2C 2H 2S", "3C 3H QS", "4C 4H 4S", "AC AH 3S", moon=moon)
    assert game.play("2C 3C 4C AC  AH 2H 3H 4H  3S 2S QS 4S").play(call).scores == scores
    assert game.result.moons[0].tolist() == [False, False, False, moon != "none"]


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize(
    ("name", "players", "teams"),
    [("standard", 6, 2), ("standard", 6, 3), ("heartsette", 4, 2), ("cancellation", 8, 2)],
)
def test_a_teams_score_is_the_sum_of_its_seats(name, players, teams, backend):
    alone, together = (
        Tables(variant(name, players=players, teams=each), 200, seed=0, backend=backend).play_out()
        for each in (None, teams)
    )
    moon = together.moons.any(1)
    sums = np.tile(alone.scores.reshape(200, -1, teams).sum(1), players // teams)
    assert (together.scores == sums)[~moon].all()
    assert moon.any()
    assert set(together.scores[moon].flat) == {0, variant(name).moon_value}
    assert np.allclose(together.rewards.sum(1), 0, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("standard", {"teams": 3}, "4 players do not make 3 equal teams"),
        ("two-player", {"teams": 2}, "teams of two or more"),
        ("sweepstakes", {"teams": 2}, "teams clashes with a chip game"),
        ("standard", {"teams": True}, "teams must be a whole number from 2 to 5"),
    ],
)
def test_teams_that_cannot_be_are_refused(name, options, message):
    with pytest.raises(RulesError, match=message):
        variant(name, **options)


@pytest.mark.parametrize("agent", ["heuristic", "mc:worlds=16"])
def test_the_queen_goes_to_an_opponent_and_not_to_a_partner(agent, rng):
    def thrown_last(plays):
        hands = "AC 5D 2H 2S", "3C 9D 3H 3S", "2C 3D KD KS", "4C 5C QS 4S"
        game = partners(*hands).play(f"2C 4C AC 3C  {plays}")
        return game.tables.rules.action_names[make_agent(agent).act(game.view(), rng)[0]]

    assert thrown_last("5D 9D KD") == "QS"
    assert thrown_last("5D 9D 3D") != "QS"


def test_a_tournament_seats_whole_teams_and_ranks_them(tmp_path):
    tournament = Tournament(["heuristic", "random"], "partnership", deals=50, records=True)
    results = tournament.run(tmp_path)
    records = list(read_records(tmp_path / "records.jsonl"))
    assert verify(records) == 100
    assert {tuple(each.agents) for each in records} == {
        ("heuristic", "random") * 2,
        ("random", "heuristic") * 2,
    }
    better, worse = results.agents
    assert better["win_rate"] + worse["win_rate"] == pytest.approx(1)
    assert better["place"] + worse["place"] == pytest.approx(3)
    assert better["queens"] + worse["queens"] == pytest.approx(1)
    assert better["moons_conceded"] == worse["moon_rate"] > 0
    assert results.pairs[0]["margin"] == pytest.approx(worse["points"] - better["points"])
    assert "per team" in str(results)


def test_people_are_told_who_their_partners_are():
    tables = Tables(variant("partnership", players=6), backend="numpy")
    assert "partners: 0 + 3, 1 + 4, 2 + 5" in render(tables, 0, "ansi")
    assert any("Partners" in each for each in rules_in_words(tables.rules))


def test_a_program_that_had_the_name_keeps_it(monkeypatch, tmp_path):
    built_in = set(variants.BUILT_IN)
    monkeypatch.setattr(variants, "_VARIANTS", dict(variants._VARIANTS))
    try:
        register_variant("partnership", passing="left")
        Tournament(["duck", "random"], "partnership", deals=1, records=True).run(tmp_path)
        assert '"rules"' in to_json(next(iter(read_records(tmp_path / "records.jsonl"))))
        assert variant("partnership") == variant("standard", passing="left")
        with pytest.raises(RulesError, match="already"):
            register_variant("partnership")
    finally:
        variants.BUILT_IN.update(built_in)
