"""The totals of a match change what a deal is worth."""

import numpy as np
import pytest

from hearts_agents.analysis import winning_chances
from hearts_agents.search.chances import lowest_chances, surviving_chances
from hearts_agents.search.futures import futures
from hearts_agents.search.stakes import match_rewards
from hearts_env import HeartsError, Position, Seating, Tables, make_agent, variant


@pytest.mark.parametrize("name", ["standard", "four-round", "partnership"])
def test_the_learnt_chances_agree_with_playing_out_the_score_sheet(name):
    rules = variant(name, winner="lowest")
    totals = futures(rules, 8).sums[:400:8, 2]
    errors = lowest_chances(rules, totals, np.array(2)) - winning_chances(rules, totals, 2)
    assert np.abs(errors).mean() < 0.03


@pytest.mark.parametrize(
    ("options", "totals", "played", "chances"),
    [
        ({}, [100, 41, 40, 99], 9, [0, 0, 1, 0]),
        ({}, [40, 104, 40, 99], 9, [0.5, 0, 0.5, 0]),
        ({"deals": 3}, [26, 25, 27, 0], 3, [0, 0, 0, 1]),
        ({"teams": 2}, [90, 100, 90, 100], 5, [1, 0, 1, 0]),
        ({"target": 10**6}, [0, 0, 0, 0], 0, [0.25] * 4),
    ],
)
def test_a_finished_match_is_certain_and_a_new_one_even(options, totals, played, chances):
    found = lowest_chances(variant("standard", **options), np.array(totals), np.array(played))
    assert found == pytest.approx(chances)


@pytest.mark.parametrize(
    "options", [{}, {"target": 300}, {"deals": 4}, {"deals": 5, "target": None}]
)
def test_so_do_the_chances_of_surviving(options):
    rules = variant("standard", **options)
    totals = futures(rules, 8).sums[:400:8, 2]
    errors = surviving_chances(rules, totals, np.array(2)) - winning_chances(rules, totals, 2)
    assert np.abs(errors).mean() < 0.03


@pytest.mark.parametrize(
    ("options", "totals", "chances"),
    [
        ({}, [100, 41, 40, 99], [0, 1, 1, 1]),
        ({}, [100, 104, 40, 99.5], [0, 0, 1, 1]),
        ({"deals": 3}, [27, 25, 27, 0], [0, 1, 0, 1]),
        ({"teams": 2}, [90, 100, 90, 100], [1, 0, 1, 0]),
    ],
)
def test_the_survivors_of_a_finished_match_are_certain(options, totals, chances):
    rules = variant("standard", **options)
    assert surviving_chances(rules, np.array(totals), np.array(3)).tolist() == chances


def test_a_match_pays_whom_its_rules_call_winners():
    def gainers(winner):
        before, after = np.array([90, 70, 72, 74]), np.array([103, 83, 72, 74])
        paid = match_rewards(variant(winner=winner), np.zeros(4), before, after, np.array(9))
        return np.flatnonzero(paid > 0).tolist()

    assert (gainers("survivors"), gainers("lowest")) == ([1, 2, 3], [2])


def test_partners_with_unequal_totals_are_refused():
    rules, totals = variant("partnership"), np.array([90, 90, 60, 60])
    with pytest.raises(HeartsError, match="totals must be equal"):
        winning_chances(rules, totals)
    with pytest.raises(HeartsError, match="totals must be equal"):
        match_rewards(rules, np.zeros(4), totals, totals, np.array(3))


def throws_the_queen(spec, totals, rng, **options):
    """Seat 3 is last to a trick that seat 0 wins. Its queen is well guarded, and can wait."""
    hand, plays = "2D 3D 4D 5D 2H 3H 4H 2S 3S 4S 5S QS", "2C 3C AC 4C  KC 5C 6C"
    view = Position(variant(**options), hand=hand, plays=plays, seat=3, totals=totals).view()
    return view.rules.action_names[make_agent(spec).act(view, rng)[0]] == "QS"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "winner"),
    [("mc", "lowest"), ("mc-v2", "survivors"), ("ppo-search-v2:worlds=64", "survivors")],
)
def test_to_finish_lowest_search_feeds_the_leader_and_spares_a_seat_near_the_target(
    spec, winner, rng
):
    assert throws_the_queen(spec, [30, 70, 70, 40], rng, winner=winner)
    assert not throws_the_queen(spec, [88, 30, 60, 44], rng, winner=winner)


@pytest.mark.slow
def test_to_survive_mc_ends_the_match_although_it_is_not_lowest(rng):
    assert throws_the_queen("mc", [88, 30, 60, 44], rng, winner="survivors")


@pytest.mark.slow
def test_ppo_search_plays_to_survive_when_it_is_told_to(rng):
    tables = Tables("standard", 24, seed=0, episode="match")
    tables.reset(totals=[90, 70, 88, 92])
    for _ in range(24):
        tables.step(tables.view().random_actions(rng))
    usual, lowest, survivors = (
        make_agent(f"ppo-search:worlds=16{setting}").act(tables.view(), np.random.default_rng(0))
        for setting in ("", ",winner=lowest", ",winner=survivors")
    )
    assert usual.tolist() == lowest.tolist() != survivors.tolist()


def test_in_a_lone_deal_mc_plays_as_its_first_version(rng):
    tables = Tables("standard", 8, seed=0)
    for _ in range(30):
        tables.step(tables.view().random_actions(rng))
    new, old = (
        make_agent(f"{name}:worlds=8").act(tables.view(), np.random.default_rng(0))
        for name in ("mc", "mc-v1")
    )
    assert (new == old).all()


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["ppo", "ppo-search:worlds=8"])
@pytest.mark.parametrize(
    ("totals", "choice"),
    [
        ([60, 20, 90, 50], "moon subtract"),  # adding would end the match with seat 1 lowest
        ([60, 20, 30, 50], "moon subtract"),  # still behind, it wants more deals
        ([40, 30, 80, 45], "moon add"),  # which wins
    ],
)
def test_a_shooter_adds_its_moon_only_if_it_is_then_lowest(spec, totals, choice, rng):
    tables = Tables(variant("standard", moon="choose", passing="none"), 1, episode="match")
    deck = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
    tables.reset(decks=[deck], totals=totals)
    for _ in deck:
        tables.step(tables.view().random_actions(rng))
    assert tables.rules.action_names[make_agent(spec).act(tables.view(), rng)[0]] == choice


@pytest.mark.slow
def test_ppo_v2_shoots_far_less_often_when_a_moon_would_lose_it_the_match(rng):
    def moons(totals):
        matches = Tables("standard", 1500, seed=0, episode="match", autoreset=False)
        matches.reset(totals=totals)
        players = [make_agent("ppo-v2"), make_agent("ppo-v1")]
        seating = Seating(matches.copy(episode="deal"), players, [0, 1, 1, 1])
        return sum(result.moons[:, 0].sum() for result in seating.play(rng))

    assert moons([45, 30, 85, 40]) > 2 * moons([70, 30, 85, 40])
