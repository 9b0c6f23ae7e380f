"""`ppo-search:policy=RUN` searches on any checkpoint, in the variant that it plays."""

import cloudpickle
import numpy as np
import pytest

from hearts_agents.neural import Checkpoint
from hearts_agents.options import Options
from hearts_agents.search.playing_out import roll_out
from hearts_agents.shipped.players import PPO_WEIGHTS
from hearts_env import AgentError, Tables, make_agent, variant
from helpers import Game, random_actions

OWN_NETWORK = """
import numpy as np
import torch

from hearts_agents.neural import Network
from hearts_env.cards import unpack


class Linear(Network):
    def __init__(self, rules):
        super().__init__()
        self.encoding = {"name": "hand", "version": 1}
        self.layer = torch.nn.Linear(52, len(rules.action_names))

    def read(self, view, options):
        return unpack(view.hand), np.zeros((len(options.row), 0))

    def forward(self, choices):
        return self.layer(self.floats(choices.table))[choices.row, choices.action]
"""


@pytest.fixture
def searcher(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.py").write_text(OWN_NETWORK)

    def on(network, rules):
        Checkpoint.untrained(network, rules, {}).save(tmp_path / "policy.safetensors")
        own = ",network=net.py" * (".py" in network)
        return make_agent(f"ppo-search:policy={tmp_path}{own},worlds=2,actions=2", rules)

    return on


@pytest.mark.parametrize(
    ("network", "name", "moves"),
    [
        ("mlp", "standard", 40),
        ("mlp", "domino", 20),
        ("mlp", "auction", 1),
        ("card-scorer", "two-player", 30),
        ("net.py:Linear", "standard", 40),
    ],
)
def test_it_plays_legally_and_survives_pickling(network, name, moves, searcher, rng):
    agent, tables = searcher(network, variant(name)), Tables(name, 2, seed=0)
    twin = cloudpickle.loads(cloudpickle.dumps(agent))
    for _ in range(moves):
        tables.step(random_actions(tables, rng))
    actions = agent.act(tables.view(), np.random.default_rng(1))
    assert twin.act(tables.view(), np.random.default_rng(1)).tolist() == actions.tolist()
    tables.step(actions)
    assert twin.fingerprint == agent.fingerprint != make_agent("ppo-search").fingerprint


def test_searching_on_the_first_weights_is_the_first_version(rng):
    view = Tables("standard", 3, seed=0).view()
    specs = ["ppo-search-v1:worlds=2", f"ppo-search:worlds=2,policy={PPO_WEIGHTS}"]
    plain, named = (make_agent(spec).act(view, np.random.default_rng(0)) for spec in specs)
    assert plain.tolist() == named.tolist()


def test_the_other_seats_sample_from_a_policy_that_is_not_compiled(searcher, rng):
    game = Game("two-player", "3C KS 2D", "2C AS QS", moon="none").play("3C 2C")
    agent, king = searcher("mlp", game.tables.rules), game.tables.rules.parse_action("KS")
    worlds = agent.sample(game.view(), 1000, rng)
    _, scores = roll_out(worlds, game.view(), Options(*np.array([[0, 0], [king] * 2])), rng)
    assert (scores[0] == scores[1]).all()
    ducks = agent.policy.probabilities(game.play("KS").view())[0, king - 1]
    assert 0.1 < ducks < 0.9
    assert (scores[0, :, 0] == 13).mean() == pytest.approx(ducks, abs=0.05)


def test_a_checkpoint_that_cannot_play_the_rules_is_refused(searcher):
    with pytest.raises(AgentError, match="trained on domino and cannot play standard"):
        searcher("mlp", variant("domino")).prepare(variant("standard"))
