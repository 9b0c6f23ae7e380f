"""Seatings, formats, and the figures that come of them."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from hearts_arena import Results, Tournament
from hearts_arena.tournament.schedule import Lineup
from hearts_env import variant
from hearts_env.records import read_records
from helpers import without_timings


def seatings(style, players, agents=2, deals=1):
    return Lineup(tuple(range(agents)), style, players).seatings(np.arange(deals), seed=0)


@pytest.mark.parametrize(
    ("players", "games"), [(2, 2), (3, 6), (4, 14), (5, 30), (6, 32), (10, 32)]
)
def test_all_seatings_are_distinct_and_come_with_their_complements(players, games):
    for deal in seatings("all", players, deals=40):
        distinct = set(map(tuple, deal))
        assert len(deal) == len(distinct) == games
        assert distinct == set(map(tuple, 1 - deal))
        assert all(0 < sum(seating) < players for seating in distinct)


@pytest.mark.parametrize(
    ("style", "players", "deals", "kinds"),
    [("all", 6, 31, 62), ("paired", 4, 3, 6), ("paired", 5, 10, 20)],
)
def test_sampled_seatings_rotate_until_each_is_played_equally_often(style, players, deals, kinds):
    counts = Counter(map(tuple, seatings(style, players, deals=deals).reshape(-1, players)))
    assert (len(counts), len(set(counts.values()))) == (kinds, 1)
    assert style == "all" or {sum(each) for each in counts} == {players // 2, (players + 1) // 2}


@pytest.mark.parametrize(("agents", "players"), [(2, 4), (3, 4), (4, 4), (7, 4), (3, 10)])
def test_at_mixed_tables_every_agent_holds_every_hand_once(agents, players):
    games = seatings("mixed", players, agents, deals=20)
    assert (np.sort(games, axis=1) == np.arange(agents)[:, None]).all()


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        ("standard", {"deals": 9}),
        ("standard", {"deals": 9, "format": "solo"}),
        ("domino", {"deals": 9, "format": "mixed"}),
        (variant("standard", players=5), {"deals": 9, "seatings": "paired"}),
        ("cancellation", {"deals": 2}),
        (variant("auction", deals=2), {"matches": 2}),
    ],
)
def test_a_deterministic_agent_against_itself_has_a_margin_of_exactly_0(rules, settings):
    results = Tournament(["heuristic", "heuristic"], rules, **settings).run()
    (pair,) = results.pairs
    assert (pair["b"], pair["margin"], pair["ci95"], pair["significant"]) == (
        "heuristic#2",
        0,
        [0, 0],
        False,
    )


@pytest.mark.parametrize(
    ("style", "pairs"), [("round-robin", 6), ("gauntlet", 3), ("solo", 3), ("mixed", 6)]
)
def test_every_figure_agrees_with_the_recorded_games(style, pairs, tmp_path):
    agents = {"z": "random", "a": "duck", "m": "random", "b": "duck"}
    rules = variant("standard", players=3, deals=2)
    results = Tournament(agents, rules, format=style, matches=12, records=True).run(tmp_path)
    by_agent, margins, points = (defaultdict(list) for _ in range(3))
    for record in read_records(tmp_path / "records.jsonl"):
        seats = pd.DataFrame({"points": record.totals, "place": rankdata(record.totals)})
        lowest = seats.points == seats.points.min()
        shooters = [deal.shooter for deal in record.deals if deal.shooter is not None]
        moons = np.bincount(shooters, minlength=3)
        seats = seats.assign(
            win_rate=np.isin(range(3), record.winners),
            lowest_rate=lowest / lowest.sum(),
            moon_rate=moons / 2,
            moons_conceded=(moons.sum() - moons) / 2,
        )
        means = seats.groupby(np.array(record.agents)).mean()
        for a in means.index:
            by_agent[a].append(means.loc[a])
            for b in means.index:
                margins[a, b].append(means.points[b] - means.points[a])
                points[a, b].append(means.points[a])

    standings = pd.DataFrame(results.agents).set_index("name")
    assert list(standings.index) == list(agents)
    for name, games in by_agent.items():
        expected = pd.DataFrame(games).mean()
        assert standings.loc[name, expected.index].tolist() == pytest.approx(expected.tolist())
    assert len(results.pairs) == pairs
    assert [(p["a"], p["b"]) for p in results.pairs[:3]] == [("z", "a"), ("z", "m"), ("z", "b")]
    for pair in results.pairs:
        assert pair["margin"] == pytest.approx(np.mean(margins[pair["a"], pair["b"]]))
        assert pair["points_a"] == pytest.approx(np.mean(points[pair["a"], pair["b"]]))
        assert pair["points_b"] == pytest.approx(np.mean(points[pair["b"], pair["a"]]))
        assert pair["games"] == len(margins[pair["a"], pair["b"]])


@pytest.mark.parametrize(
    ("winner", "length", "differ"),
    [("survivors", "matches", True), ("lowest", "matches", False), ("survivors", "deals", False)],
)
def test_lowest_totals_stand_beside_wins_where_they_differ(winner, length, differ, tmp_path):
    rules = variant(winner=winner, target=30)
    results = Tournament(["duck", "random"], rules, **{length: 4}).run(tmp_path)
    assert [each["win_rate"] > each["lowest_rate"] for each in results.agents] == [differ] * 2
    assert ("  lowest  " in str(results)) == differ
    for page in (results._repr_html_(), (tmp_path / "report.html").read_text("utf-8")):
        assert (">lowest<" in page) == differ


def test_the_order_of_the_arguments_changes_nothing():
    forward, backward = (
        without_timings(Tournament(agents, deals=30).run())
        for agents in (["random", "duck", "heuristic"], ["heuristic", "duck", "random"])
    )
    assert forward["agents"] == backward["agents"][::-1]
    assert [p["margin"] for p in forward["pairs"]] == [
        -p["margin"] for p in backward["pairs"][::-1]
    ]


def test_a_tournament_in_a_file_as_people_save_it(tmp_path):
    text = '\nVariant = "Black Maria"\nmatches = 3\n'
    text += '\n[agents]\nfloor = "Duck"\ndice = "random"\n[rules]\ntarget = "none"\ndeals = 2\n'
    (tmp_path / "t.toml").write_text(text, "utf-8-sig", newline="\r\n")
    rules = variant("black-maria", target=None, deals=2)
    assert Tournament.load(tmp_path / "t.toml") == Tournament(
        {"floor": "Duck", "dice": "random"}, rules, matches=3
    )


def test_the_points_beside_a_margin_explain_it():
    results = Tournament(["heuristic", "duck", "random"], deals=5).run()
    alone = Tournament(["heuristic", "duck"], deals=5).run()
    points = [agent["points"] for agent in alone.agents]
    assert [results.pairs[0][key] for key in ("points_a", "points_b")] == pytest.approx(points)
    assert "{:.2f} {:.2f}".format(*points) in " ".join(str(results).split())
    assert "only the games that seat both" in str(results)


@pytest.mark.slow
def test_a_match_that_is_cut_off_is_counted_and_has_no_winner(tmp_path, caplog):
    rules = variant(card_points={"JD": -400}, target=10**6)
    results = Tournament(["duck", "random"], rules, matches=1, seatings="paired").run(tmp_path)
    assert [agent["win_rate"] for agent in results.agents] == [0, 0]
    for said in (caplog.text, str(results), (tmp_path / "report.html").read_text("utf-8")):
        assert "2 of the 2 games were cut off" in said
    (chunk,) = (tmp_path / "chunks").iterdir()
    with np.load(chunk) as saved:
        kept = {name: saved[name] for name in saved if name not in ("cut_off", "points_with")}
    np.savez(chunk, **kept | {"version": 1, "by_agent": kept["by_agent"][..., :-1]})
    assert Results.load(tmp_path).to_dict()["tournament"]["cut_off"] == 2
