"""A moon that is certain from what a seat knows."""

import numpy as np
import pytest

from hearts_agents.analysis import analyse
from hearts_agents.search.sure_moon import SURE_SHOOTER, sure_moon_actions
from hearts_env import Position, Seating, Tables, make_agent, sample_worlds
from helpers import Game

ALL_WINNERS = "hand KD AD KH AH 2S 8S 9S TS JS QS KS AS; plays 2C AC 5C 4C"


def sure_cards(view):
    return " ".join(np.array(view.rules.action_names)[sure_moon_actions(view)[0]])


def test_a_low_card_is_a_winner_only_after_the_high_ones():
    assert sure_cards(Position.parse(ALL_WINNERS).view()) == "KD AD 8S 9S TS JS QS KS AS"


def test_a_suit_that_may_be_stopped_makes_nothing_sure():
    assert sure_cards(Position.parse(ALL_WINNERS.replace("AS;", "3S;")).view()) == ""


def test_a_loser_may_be_left_until_the_points_are_in():
    hands = ("AC AH KH 2D", "2C 2H 3H 3D", "3C 4H 5D 6D", "4C 5C 6C 7D")
    game = Game("standard", *hands, must_break_hearts=False).play("2C 3C 4C AC")
    assert sure_cards(game.view()) == ""
    hands = ("AC AH KH 2D", "2C 2H 3H 3D", "3C 4D 5D 6D", "4C 5C 6C 7D")
    game = Game("standard", *hands, must_break_hearts=False).play("2C 3C 4C AC")
    assert sure_cards(game.view()) == "KH AH"
    assert sure_cards(Game("standard", *hands).play("2C 3C 4C AC").view()) == ""


@pytest.mark.parametrize("searcher", ["duck", "mc"])
def test_an_analysis_values_it_exactly_whoever_plays_on(searcher):
    analysis = analyse(ALL_WINNERS, searcher, by="margin", worlds=16)
    assert (analysis["AS"].points, analysis["AS"].margin, analysis["AS"].cost) == (0, 26, 0)
    assert analysis["2S"].margin < 26


@pytest.mark.parametrize("name", ["standard", "heartsette", "partnership", "two-player", "omnibus"])
def test_it_is_made_against_any_cards_and_any_play(name, rng):
    tables, found = Tables(name, 1500, seed=0, autoreset=False), 0
    players = [make_agent("random"), SURE_SHOOTER]
    while not tables.done.all():
        view = tables.view(where=~tables.done)
        if len(sure := view[sure_moon_actions(view).any(1)]):
            worlds = sample_worlds(sure, 4, rng)
            seats = np.arange(tables.rules.players) == worlds.seat[:, None]
            results = list(Seating(worlds, players, seats.astype(int)).play(rng))
            shooters, sides = sum(each.moons for each in results), len(tables.rules.sides)
            assert shooters.any(1).all()
            assert (shooters.argmax(1) % sides == seats.argmax(1) % sides).all()
            found += len(sure)
        tables.step(tables.view().random_actions(rng), where=~tables.done)
    assert found > 3
