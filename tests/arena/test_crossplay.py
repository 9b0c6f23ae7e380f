"""Every pair as partners."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hearts_arena import Results, Tournament
from hearts_arena.tournament.schedule import Lineup
from hearts_env import HeartsError, variant
from hearts_env.records import read_records
from helpers import without_timings

AGENTS = ["shooter", "duck", "random"]


def crossplay(agents=AGENTS, rules="partnership", **settings):
    return Tournament(agents, rules, format="crossplay", **{"deals": 12} | settings)


@pytest.mark.parametrize(("players", "teams"), [(4, 2), (6, 3), (6, 2)])
def test_the_partners_share_one_team_and_each_holds_every_hand_equally_often(players, teams):
    (seatings,) = Lineup((0, 1, 2), "crossplay", players, teams).seatings(np.arange(1), 0)
    for seating in seatings:
        assert len({seat % teams for seat in np.flatnonzero(seating < 2)}) == 1
        assert {*seating} == {0, 1, 2}
    assert ((seatings == 0).sum(0) == 1).all()
    assert ((seatings == 1).sum(0) == 1).all()


@pytest.mark.parametrize("rules", ["partnership", variant("partnership", players=6, teams=3)])
def test_the_matrix_and_the_gap_are_those_of_the_recorded_games(rules, tmp_path):
    found = crossplay(rules=rules, records=True).run(tmp_path).crossplay
    sums, games = Counter(), Counter()
    for record in read_records(tmp_path / "records.jsonl"):
        ours = np.array(record.agents) != "heuristic"
        team, scores = frozenset(np.array(record.agents)[ours]), np.array(record.deals[0].scores)
        sums[team] += scores[~ours].mean() - scores[ours].mean()
        games[team] += 1
    margins = {team: sums[team] / games[team] for team in games}
    assert len(margins) == 6
    assert {frozenset([t["a"], t["b"]]): t["margin"] for t in found["teams"]} == pytest.approx(
        margins
    )
    alone, mixed = ([m for team, m in margins.items() if len(team) == n] for n in (1, 2))
    assert found["gap"]["margin"] == pytest.approx(np.mean(alone) - np.mean(mixed))
    with_duck = [margins[frozenset(["duck", other])] for other in ("shooter", "random")]
    assert found["agents"][1]["cross_play"]["margin"] == pytest.approx(np.mean(with_duck))


def test_copies_of_one_agent_have_no_gap_and_match_its_ordinary_margin():
    found = crossplay(["duck", "duck"]).run().crossplay
    ordinary = Tournament(["duck", "heuristic"], "partnership", deals=12).run().pairs[0]
    assert found["gap"] == {"margin": 0, "ci95": [0, 0]}
    assert found["cross_play"]["margin"] == pytest.approx(ordinary["margin"])
    assert found["cross_play"]["ci95"] == pytest.approx(ordinary["ci95"])


def test_precision_is_that_of_the_teams():
    found = crossplay(["duck", "random"], deals=None, precision=0.9, against="duck").run()
    assert found.to_dict()["tournament"]["played"] > 200
    assert max(team["ci95"][1] - team["margin"] for team in found.crossplay["teams"]) <= 0.9


def test_the_reports_show_it_and_their_command_repeats_it(hearts, tmp_path):
    flags = "--variant", "partnership", "--format", "crossplay", "--deals", 6, "--against", "duck"
    code, printed, _ = hearts("tournament", *AGENTS, *flags, "--out", "first")
    assert (code, "self-play  " in printed) == (0, True)
    results, page = Results.load(tmp_path / "first"), (tmp_path / "first/report.html").read_text()
    assert "self-play" in results._repr_html_()
    assert len(pd.read_csv(tmp_path / "first" / "crossplay.csv")) == 6
    assert page.count('data-label="with ') == 9
    command = page[page.index("hearts tournament ") :].partition("<")[0]
    again = json.loads(hearts(*command.split()[1:], "--json")[1])
    assert without_timings(again) == without_timings(results)


def test_it_needs_teams_and_against_needs_it():
    with pytest.raises(HeartsError, match="--variant partnership"):
        crossplay(rules="standard")
    with pytest.raises(HeartsError, match="--format crossplay"):
        Tournament(AGENTS, against="duck")


@pytest.mark.slow
def test_two_seeds_are_trained_and_cross_played_by_commands_alone(hearts):
    game = "--variant", "partnership"
    for seed in (1, 2):
        budget = "--deals", 16, "--tables", 8, "--evaluations", 0, "--threads", 1
        assert hearts("train", *game, *budget, "--seed", seed, "--out", f"runs/{seed}")[0] == 0
    flags = "--format", "crossplay", "--deals", 20, "--json"
    found = json.loads(hearts("tournament", "runs/1", "runs/2", *game, *flags)[1])["crossplay"]
    assert len({team["margin"] for team in found["teams"]}) == 3
