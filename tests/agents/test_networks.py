"""The built-in networks as players."""

import numpy as np
import pytest
import torch

from hearts_agents.features.moon_features import run_suit
from hearts_agents.neural import Checkpoint, NeuralAgent
from hearts_agents.neural.networks import make_network
from hearts_agents.neural.tokens import Kind, tokens_of
from hearts_env import Tables, make_agent, sample_worlds, variant, variant_names
from hearts_env.cards import CARD_NAMES, card_mask
from helpers import ONE_OF_EACH_MECHANISM, Game


def test_cards_that_are_as_good_as_each_other_are_one_option():
    hands = ("AC 3D 5D 7D JS QS", "2C 4D 2S 3S 4S 5S", "3C 6D 6S 7S 8S 9S")
    game = Game("standard", *hands).play("2C 3C AC")
    assert [CARD_NAMES[a] for a in np.flatnonzero(game.view().distinct_actions())] == [
        "3D",
        "5D",
        "7D",
        "JS",
        "QS",
    ]
    game.play("JS")
    assert [CARD_NAMES[a] for a in np.flatnonzero(game.view().distinct_actions())] == ["2S"]


@pytest.mark.parametrize(
    ("mine", "others", "holders", "counts"),
    [
        ("2C KC AC", "5C QC", 1, [2, 0, 0, 0]),
        ("2C KC AC", "4C 5C QC", 2, [2, 1, 0, 0]),
        ("2C QC KC", "4C 5C AC", 1, [0, 3, 3, 0]),
        ("2C 3C", "", 3, [2, 0, 0, 0]),
        ("2C 3C", "4C 5C", 3, [0, 2, 2, 2]),
    ],
)
def test_top_winners_and_the_losers_at_worst_on_an_even_split_and_after_one_loss(
    mine, others, holders, counts
):
    holdings = (np.array([card_mask(cards.split())]) for cards in (mine, others))
    assert np.concatenate(run_suit(*holdings, holders)).tolist() == counts


@pytest.mark.parametrize("network", ["card-scorer", "mlp", "transformer"])
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_a_policy_is_legal_and_decides_each_row_alone(name, network, rng):
    tables = Tables(name, 10, seed=0, episode="match")
    agent = NeuralAgent(make_network(network, tables.rules, {"width": 16}).double())
    for _ in range(12):
        view = tables.view()
        policy = agent.probabilities(view)
        assert (policy * view.action_mask()).sum(1) == pytest.approx(1)
        assert agent.probabilities(view[7]) == pytest.approx(policy[7:8])
        assert (agent.act(view, rng) == policy.argmax(1)).all()
        for _ in range(5):
            tables.step(tables.view().random_actions(rng))


def test_sampling_follows_the_policy(rng):
    torch.manual_seed(0)
    network = make_network("card-scorer", variant("standard"), {})
    torch.nn.init.normal_(network.score.weight, std=0.7)
    view, agent = (
        Tables("standard", 4000, seed=0, streams=0, threads=1).view(),
        NeuralAgent(network, 1),
    )
    shares = np.bincount(agent.act(view, rng), minlength=52) / 4000
    assert shares == pytest.approx(agent.probabilities(view[0])[0], abs=0.025)


def test_the_transformer_reads_the_hand_and_then_the_plays_as_they_came():
    game = Game("standard", "2C 3D 4H", "3C 5D QS", "AC 7D 2H").play("2C 3C AC  7D")
    (tokens,) = tokens_of(game.view())
    read = [(Kind(k).name, CARD_NAMES[card], *rest) for k, card, *rest in tokens[1:].tolist() if k]
    assert read == [  # with the seat counted from the viewer, and the trick counted back
        ("HELD", "3D", 0, 0),
        ("HELD", "4H", 0, 0),
        ("LED", "2C", 0, 2),
        ("PLAYED", "3C", 1, 2),
        ("PLAYED", "AC", 2, 2),
        ("LED", "7D", 2, 1),
    ]


@pytest.mark.parametrize("name", variant_names())
def test_the_tokens_of_any_variant_fit_the_transformer_and_show_no_hidden_card(name, rng):
    tables = Tables(name, 4, seed=0, episode="match", backend="numpy")
    agent = NeuralAgent(make_network("transformer", tables.rules, {"width": 8}))
    for moves in (0, 2, 11, 23, 40):
        for _ in range(moves):
            tables.step(tables.view().random_actions(rng))
        view = tables.view()
        assert np.array_equal(tokens_of(view), tokens_of(sample_worlds(view, 1, rng).view()))
        assert (agent.probabilities(view) * view.action_mask()).sum(1) == pytest.approx(1)


def test_a_small_checkpoint_plays_on_one_thread_and_gives_the_others_back(tmp_path, rng):
    Checkpoint.untrained("transformer", variant("standard"), {}).save(tmp_path / "net.safetensors")
    agent, view = (
        make_agent(str(tmp_path / "net.safetensors")),
        Tables("standard", 8, seed=0).view(),
    )
    before, during = torch.get_num_threads(), []
    agent.network.register_forward_hook(lambda *_: during.append(torch.get_num_threads()))
    torch.set_num_threads(3)
    try:
        agent.act(view, rng)
        agent.chances(view)
        assert (during, torch.get_num_threads()) == ([1, 1], 3)
    finally:
        torch.set_num_threads(before)
