"""The built-in networks play without torch, as they do with it, and one of them reads the rules."""

import subprocess
import sys

import numpy as np
import pytest
import torch

from hearts_agents.features.feature_sets import CARD_FEATURES, GENERAL_FEATURES
from hearts_agents.neural import Checkpoint, NeuralAgent, load_checkpoint
from hearts_agents.neural.belief import Belief
from hearts_agents.search.belief import TrainedBelief, other_seats
from hearts_agents.shipped.players import PPO_WEIGHTS
from hearts_env import Tables, make_agent, variant
from hearts_env.compiled import Function, append, vector
from helpers import EVERY_SEATING, ONE_OF_EACH_MECHANISM, Game, random_actions, random_rules

SMALL = {"width": 24, "card_width": 16}


def every_phase(rules, rng, backend="auto", size=24):
    tables = Tables(rules, size, seed=0, episode="match", backend=backend)
    for step in range(3 * size):
        tables.step(random_actions(tables, rng), where=np.arange(size) * 3 < step)
    return tables


def opinionated(name, rules, settings):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        checkpoint = Checkpoint.untrained(name, rules, settings)
        torch.nn.init.normal_(checkpoint.network.score.weight)
    return checkpoint


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("network", ["card-scorer", "rules-scorer", "mlp"])
def test_a_checkpoint_has_the_same_policy_without_torch(network, backend, rng, tmp_path):
    for name in ONE_OF_EACH_MECHANISM if backend == "numpy" else ["standard"]:
        checkpoint = opinionated(
            network, variant(name), {"width": 24} if network == "mlp" else SMALL
        )
        checkpoint.save(tmp_path / "saved")
        view = every_phase(name, rng, backend).view()
        expected = NeuralAgent(checkpoint.network).probabilities(view)
        assert make_agent(tmp_path / "saved").probabilities(view) == pytest.approx(
            expected, abs=1e-4
        )


def test_so_have_the_shipped_network_and_a_belief(rng, tmp_path):
    view = every_phase("openspiel", rng).view()
    expected = NeuralAgent(load_checkpoint(PPO_WEIGHTS).network).probabilities(view)
    assert make_agent("ppo-v1").probabilities(view) == pytest.approx(expected, abs=1e-4)

    belief, view = Belief(view.rules), view[view.in_phase("play")]
    belief.save(tmp_path / "belief", {})
    found = TrainedBelief(tmp_path / "belief").weights(view)
    expected = belief(*Belief.read(view)).exp().detach().numpy().clip(1e-3)
    assert found[np.arange(len(view))[:, None], other_seats(view)] == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.slow
def test_the_shipped_agents_play_after_a_plain_install():
    code = (
        "import sys; sys.modules['torch'] = sys.modules['numba'] = None\n"
        "import numpy as np, hearts_env as h; t, rng = h.Tables(seed=0), np.random.default_rng(0)\n"
        "for spec in ('ppo', 'ppo-search:worlds=2,actions=2'):\n"
        "    t.step(h.make_agent(spec).act(t.view(), rng))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("features", [CARD_FEATURES, GENERAL_FEATURES], ids=["card", "general"])
def test_features_fill_their_declared_sizes_exactly(features):
    write_table, write_option, end = features.write_table, features.write_option, -128

    def measure(view, out, c):
        table, option = vector(view.seat, 999, np.int8), vector(view.seat, 999, np.int8)
        suits = vector(view.seat, 4 * c.suit_size, np.int8)
        noted = write_table(view, table, suits, vector(view.seat, 99, np.int64), c)
        write_option(view, option, view.seat, suits, noted, c)
        append(table, end)
        append(option, end)
        out[0], out[1] = table[c.table_size], option[c.option_size]

    for rules in [
        *(variant(n, players=p) for n, p in EVERY_SEATING[::3]),
        *map(random_rules, range(6)),
    ]:
        run, view = (
            Function(measure).using(features.constants(rules)),
            Tables(rules, backend="numpy").view(),
        )
        assert run(view, np.ones((1, 2))).tolist() == [[end, end]]


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ONE_OF_EACH_MECHANISM, "partnership"])
def test_general_features_are_the_same_on_both_back_ends(name):
    views = (every_phase(name, np.random.default_rng(0), b).view() for b in ("numpy", "numba"))
    first, second = (
        GENERAL_FEATURES.of_choices(v, v.distinct_actions().nonzero()[0]) for v in views
    )
    assert [(a == b).all() for a, b in zip(first, second, strict=True)] == [True, True]


def test_general_features_follow_the_points_and_not_the_suit():
    def features(hands, **options):
        game = Game("standard", *hands, first_lead="eldest", must_break_hearts=False, **options)
        return GENERAL_FEATURES.of_tables(game.view())

    hands = ("QS 3S 4D", "KS 5D 2H", "2S 7D 3H")
    swapped = [hand.translate(str.maketrans("SD", "DS")) for hand in hands]
    assert (features(hands) == features(swapped, card_points={"QS": 0, "QD": 13})).all()
    assert (features(hands) != features(swapped)).any()


def test_the_odds_say_which_lead_would_keep_the_trick():
    def chances_of_keeping(*hands):
        view = Game("standard", *hands, first_lead="eldest").view()
        rows, actions = view.distinct_actions().nonzero()
        kept = GENERAL_FEATURES.of_choices(view, rows)[1][:, -16] / 16
        return dict(zip(np.take(view.rules.action_names, actions), kept, strict=True))

    kept = chances_of_keeping("2C 8C AC 2D", "3C 4C 9C 3S", "5C TC 4S 5S", "JC 6S 7S 8S")
    assert kept["2C"] < 0.1 < kept["8C"] < kept["AC"] == kept["2D"] == 1
