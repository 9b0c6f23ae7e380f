"""The agents above `heuristic`."""

import numpy as np
import pytest

from hearts_arena import Tournament
from hearts_env import AgentError, Tables, make_agent, variant
from helpers import ONE_OF_EACH_MECHANISM, Game, random_actions


def test_search_sees_a_moon_that_the_heuristic_ducks_out_of(rng):
    hands = ("AC AS AH 2H", "2C 2S 5H 4D", "3C 3S 5D 6D", "4C QS 7D 8D")
    game = Game("standard", *hands, must_break_hearts=False).play("2C 3C 4C AC  AS 2S 3S QS")
    chosen = [make_agent(spec).act(game.view(), rng)[0] for spec in ("heuristic", "mc:worlds=8")]
    assert [game.tables.rules.action_names[action] for action in chosen] == ["2H", "AH"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_mc_and_shooter_play_legally_and_repeat_themselves(name, rng):
    tables = Tables(name, 16, seed=0, episode="match")
    for step in range(64):
        tables.step(random_actions(tables, rng), where=np.arange(16) * 4 < step)
    for agent in map(make_agent, ("mc:worlds=3", "shooter")):
        first, again = (agent.act(tables.view(), np.random.default_rng(1)) for _ in range(2))
        assert tables.action_mask()[np.arange(16), first].all()
        assert (first == again).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("better", "deals"), [("ppo", 150), ("mc:worlds=12", 150), ("ppo-search:worlds=2", 40)]
)
def test_each_beats_duck(better, deals):
    (pair,) = Tournament([better, "duck"], deals=deals, seatings="paired").run().pairs
    assert pair["ci95"][0] > 0


def test_shooter_shoots_far_more_often_than_heuristic():
    shooter, heuristic = (
        Tournament(["shooter", "heuristic"], deals=300, seatings="paired").run().agents
    )
    assert shooter["moon_rate"] > 3 * heuristic["moon_rate"]


def test_the_shipped_network_says_what_it_cannot_play():
    with pytest.raises(AgentError, match="ppo was trained on openspiel and cannot play domino"):
        make_agent("ppo", variant("domino"))
