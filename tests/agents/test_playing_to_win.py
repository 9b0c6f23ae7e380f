"""The totals of a match change what a deal is worth."""

import numpy as np
import pytest

from hearts_agents.analysis import winning_chances
from hearts_agents.search.futures import futures
from hearts_agents.search.stakes import lowest_chances
from hearts_env import Position, Seating, Tables, make_agent, variant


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


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["mc", "ppo-search:worlds=64"])
def test_search_feeds_the_leader_and_spares_a_seat_whose_bust_would_lose_it_the_match(spec, rng):
    """Seat 3 is last to a trick that seat 0 wins. Its queen is well guarded, and can wait."""

    def choice(totals):
        hand, plays = "2D 3D 4D 5D 2H 3H 4H 2S 3S 4S 5S QS", "2C 3C AC 4C  KC 5C 6C"
        view = Position(hand=hand, plays=plays, seat=3, deal=3, totals=totals).view()
        return view.rules.action_names[make_agent(spec).act(view, rng)[0]]

    assert choice([30, 70, 70, 40]) == "QS"
    assert choice([88, 30, 60, 44]) != "QS"


def test_in_a_lone_deal_mc_plays_as_its_first_version(rng):
    tables = Tables("standard", 8, seed=0)
    for _ in range(30):
        tables.step(tables.view().random_actions(rng))
    new, old = (
        make_agent(f"{name}:worlds=8").act(tables.view(), np.random.default_rng(0))
        for name in ("mc-v2", "mc-v1")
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
def test_ppo_shoots_far_less_often_when_a_moon_would_lose_it_the_match(rng):
    def moons(totals):
        matches = Tables("standard", 1500, seed=0, episode="match", autoreset=False)
        matches.reset(totals=totals)
        players = [make_agent("ppo"), make_agent("ppo-v1")]
        seating = Seating(matches.copy(episode="deal"), players, [0, 1, 1, 1])
        return sum(result.moons[:, 0].sum() for result in seating.play(rng))

    assert moons([45, 30, 85, 40]) > 2 * moons([70, 30, 85, 40])
