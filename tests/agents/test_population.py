"""The two groups of players: their styles, and their place in lists of agents."""

import hashlib
import json
import pickle
import re
from itertools import combinations

import gymnasium
import numpy as np
import pytest

from hearts_agents.scripted.styles import Style, StyledAgent
from hearts_arena import Tournament, record_games
from hearts_env import AgentError, Seating, Tables, make_agent, variant, variant_names
from hearts_env.compiled import compare_backends
from hearts_env.players import version_of, with_members
from helpers import DATA, ROOT, Game

TRAIN, TEST = with_members(["population-train"]), with_members(["population-test"])


@pytest.fixture(scope="module")
def everyone():
    return {spec: make_agent(spec) for spec in TRAIN + TEST}


def choice(game, rng, **style):
    return game.tables.rules.action_names[StyledAgent(Style(**style)).act(game.view(), rng)[0]]


def test_the_plain_style_is_the_heuristic(rng):
    tables = Tables("standard", 50, seed=0, backend="numpy")
    for _ in range(64):
        actions = StyledAgent(Style()).act(tables.view(), rng)
        assert (actions == make_agent("heuristic-v1").act(tables.view(), rng)).all()
        tables.step(actions)


@pytest.mark.parametrize(("totals", "thrown"), [([50, 0, 50], "QS"), ([0, 50, 50], "AD")])
def test_a_vengeful_player_keeps_the_queen_for_the_leader(totals, thrown, rng):
    hands = "2C 3D 4D", "AC 5D 2S", "QS AD 3S"
    game = Game("standard", *hands, episode="match", points_on_first_trick=True)
    game.tables.reset(decks=[game.deck], totals=totals)
    assert choice(game.play("2C AC"), rng, vengeful=3) == thrown


def test_habits_show_in_the_pass_and_the_lead(rng):
    hands = "2C 9C TC AS KS QS", "3C 2D 3D 4D 5D 2S", "4C 6D 7D 8D 2H 3S"
    assert choice(Game("standard", *hands, passing="left"), rng)[1] == "S"
    assert choice(Game("standard", *hands, passing="left"), rng, keeps="S")[1] == "C"
    leading = Game("standard", "2C 9D AD", "3C 2D 4D", "4C 3D TD").play("2C 3C 4C")
    assert (choice(leading, rng, timid=1), choice(leading, rng, leads_high=1)) == ("3D", "TD")


def test_no_two_members_play_alike(everyone, rng):
    assert len(TRAIN) == len(TEST) == 12
    tables, choices = Tables("standard", 150, seed=0, backend="numpy"), []
    for step in range(60):
        view = tables.view()
        if step % 11 == 0:
            choosing = view[view.distinct_actions().sum(1) > 1]
            choices.append([agent.act(choosing, rng) for agent in everyone.values()])
        tables.step(view.random_actions(rng))
    assert min(np.mean(a != b) for a, b in combinations(np.hstack(choices), 2)) > 0.08


@pytest.mark.slow
@pytest.mark.parametrize("name", variant_names())
def test_every_member_plays_every_variant(name, everyone, rng):
    rules = variant(name)
    agents = [make_agent(agent, rules) for agent in everyone.values()]
    tables = Tables(rules, len(agents), seed=0, autoreset=False)
    seats = np.arange(len(agents)).repeat(rules.players).reshape(len(agents), -1)
    assert sum(each.deal_ended for each in Seating(tables, agents, seats).play(rng)).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["standard", "partnership"])
def test_the_styles_are_the_same_on_both_back_ends(name):
    style = Style(0.5, 0.2, 7, 1, 0.2, 0.1, 0.1, "S", "H", "C")
    compare_backends(StyledAgent(style).ratings, name, steps=70)


def test_nothing_that_trains_or_plays_names_the_test_group():
    files = [*ROOT.glob("training/**/*.*"), *ROOT.glob("agents/**/*.py")]
    texts = {
        path.name: path.read_text("utf-8") for path in files if path.suffix in (".py", ".toml")
    }
    pattern = r"population.test|population import (?!TRAIN\n)|import population"
    assert [name for name, text in texts.items() if re.search(pattern, text, re.I)] == []


@pytest.mark.slow
def test_a_group_stands_for_its_members_in_a_list():
    assert list(Tournament(["duck", "Population-Train"]).agents) == ["duck", *TRAIN]
    assert version_of(TEST[0]) == "population-test-v1"
    records = record_games("population-train", deals=6)
    assert len({name for record in records for name in record.agents} & {*TRAIN}) > 6


def test_where_one_agent_is_wanted_a_group_says_how_to_choose(hearts):
    with pytest.raises(AgentError, match=r"group of 12 agents.*:member=timid"):
        make_agent("population-train")
    with pytest.raises(AgentError, match="vengeful"):
        make_agent("population-train:member=vengful")
    assert "moon-mad" in hearts("agents")[1]


def test_each_episode_draws_its_opponents_from_a_group():
    def seated(envs):
        game = envs.unwrapped._game
        places = (game.seat[:, None] + [1, 2, 3]) % 4
        return np.take_along_axis(game._seats(), places, 1)

    opponents = ["population-train", "duck", "population-train"]
    envs = gymnasium.make_vec("Hearts-v0", 100, opponents=opponents, backend="numpy")
    envs.reset(seed=0)
    first = seated(envs)
    assert [set(column) for column in first.T] == [{*range(12)}, {12}, {*range(12)}]
    envs.step(envs.action_masks().argmax(1))
    assert (seated(pickle.loads(pickle.dumps(envs))) == first).all()
    envs.reset()
    assert (seated(envs) != first).mean() > 0.5
    envs.reset(seed=0)
    assert (seated(envs) == first).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["standard", "partnership"])
def test_no_members_choices_ever_change(name, everyone, rng):
    tables, choices = Tables(name, 40, seed=0, episode="match"), []
    for step in range(120):
        if step % 7 == 0:
            choices.append([agent.act(tables.view(), rng) for agent in everyone.values()])
        tables.step(tables.view().random_actions(rng))
    frozen = json.loads((DATA / "v3" / "choices.json").read_text())[f"population-v1 {name}"]
    assert hashlib.sha256(np.array(choices).tobytes()).hexdigest()[:16] == frozen
