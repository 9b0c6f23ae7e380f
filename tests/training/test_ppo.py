from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch

from hearts_agents.features.moon_features import run_suit
from hearts_agents.neural import Choices
from hearts_agents.neural.agent import NeuralAgent
from hearts_agents.neural.networks import make_network
from hearts_arena import Tournament
from hearts_env import Tables, make_agent, variant
from hearts_env.cards import CARD_NAMES, card_mask
from hearts_training import Parts, Settings, train
from hearts_training.collection import LEARNER, play
from hearts_training.critic import Critic
from hearts_training.losses import Batch, Minibatch
from hearts_training.machine import Machine
from hearts_training.optimizer import Optimizer
from hearts_training.ppo import Learner
from helpers import ONE_OF_EACH_MECHANISM, Game


class Echo(torch.nn.Module):
    """As a policy, its logits are the options' features. As a critic, its values the table's."""

    def floats(self, inputs):
        return inputs

    def forward(self, inputs, hands=None):
        return inputs.option if hands is None else inputs


def test_the_loss_clips_only_the_changes_that_it_would_gain_from():
    """Four decisions at odds of 3 to 1, with ratios 1.5, 1.5, 0.5 and 0.5, clipped at 0.2."""
    logits = torch.tensor([log(3), 0] * 4, requires_grad=True)
    batch = Batch(
        Choices(torch.tensor([1.0, 0, 0, 2]), torch.full((4,), 2), torch.arange(8), logits),
        hands=torch.zeros(4),
        chosen=torch.tensor([0, 0, 1, 1]),
        old_log_probability=torch.full((4,), log(0.5)),
        advantages=torch.tensor([2.0, -1, 4, -3]),
        returns=torch.tensor([0.0, 0, 3, 2]),
        weights=torch.ones(4),
    )
    settings = Settings(precision="float32")
    learner = Learner(Echo(), Echo(), settings, Machine(settings), Parts(critic=Echo))
    loss, figures = learner.loss(
        learner.sides[0], Minibatch(learner, batch, torch.arange(4), 1 / 3)
    )
    expected = {
        "policy_loss": -(1.2 * 2 - 1.5 * 1 + 0.5 * 4 - 0.8 * 3) / 4,
        "value_loss": (1 + 9) / 4,
        "entropy": 0.75 * log(4 / 3) + 0.25 * log(4),
        "kl": (0.5 - log(1.5) - 0.5 - log(0.5)) / 2,
        "clip_fraction": 1,
    }
    assert {name: value.item() for name, value in figures.items()} == pytest.approx(expected, 1e-5)
    assert loss.item() == pytest.approx(-0.125 - 0.1 * 0.562335 + 2.5 / 2)
    (gradient,) = torch.autograd.grad(figures["policy_loss"], logits)
    pulls = [0, 1 * 1.5 * 0.25 / 4, 4 * 0.5 * 0.75 / 4, 0]
    assert gradient[::2].tolist() == pytest.approx(pulls)


@pytest.mark.parametrize("shape", [(8, 16), (16, 8)])
def test_muon_evens_out_a_matrixs_singular_values(shape):
    """On a diagonal matrix, each of four rounds maps x to 3.4445x - 4.775x^3 + 2.0315x^5."""

    def evened(x):
        for _ in range(4):
            x = 3.4445 * x - 4.775 * x**3 + 2.0315 * x**5
        return x

    weight = torch.nn.Parameter(torch.ones(shape))
    optimizer, expected = Optimizer([("weight", weight)]), np.ones(shape)
    # Nesterov's direction is 0.19 of the first gradient, then 0.19 of the second + 0.081 of it.
    for gradient, direction in (((3, -4), (0.6, -0.8)), ((0, 4), (0.243, 0.436))):
        weight.grad = torch.zeros(shape)
        weight.grad[0, 0], weight.grad[1, 1] = gradient
        optimizer.step(learning_rate=0.5, weight_decay=0.2)
        expected *= 1 - 0.5 * 0.2
        expected[[0, 1], [0, 1]] -= 0.5 * 0.2 * 4 * evened(direction / np.hypot(*direction))
        assert weight.detach().numpy() == pytest.approx(expected, abs=1e-4)


def test_everything_else_takes_adams_step_without_decay():
    bias = torch.nn.Parameter(torch.ones(1))
    optimizer = Optimizer([("bias", bias)])
    second = (0.09 * 2 - 0.1 * 4) / 0.19 / ((0.0099 * 4 + 0.01 * 16) / 0.0199) ** 0.5
    for gradient, expected in ((2.0, 1 - 0.5), (-4.0, 1 - 0.5 - 0.5 * second)):
        bias.grad = torch.tensor([gradient])
        optimizer.step(learning_rate=0.5, weight_decay=0.2)
        assert bias.item() == pytest.approx(expected)


def test_what_a_silent_unit_leaves_behind_never_becomes_subnormal():
    layer = torch.nn.Linear(8, 8)
    optimizer = Optimizer(layer.named_parameters())
    for step in range(900):
        for parameter in layer.parameters():
            parameter.grad = torch.full_like(parameter, step == 0)
        optimizer.step(learning_rate=0.1, weight_decay=1.0)
    for values in (*layer.parameters(), *optimizer.state.values()):
        assert not ((values != 0) & (values.abs() < torch.finfo().tiny)).any()


def test_only_the_learners_real_choices_are_collected(rng):
    rules = variant("standard")
    learner = NeuralAgent(make_network("card-scorer", rules, {}), temperature=1)
    seating = np.tile([LEARNER, 1, 1, LEARNER], (8, 1))
    experience = play(
        Tables(rules, 8, seed=0, autoreset=False), learner, [make_agent("duck")], seating, rng
    )
    assert set(experience.trajectories.seat) == {0, 3}
    assert experience.choices.sizes.min() == 2
    assert experience.trajectories.deals == 8


def test_stale_games_are_weighted_and_clipped_around_the_present_policy(rng):
    rules, settings = variant("standard"), Settings(precision="float32", threads=1)
    earlier, present = (make_network("card-scorer", rules, {}) for _ in range(2))
    torch.nn.init.normal_(present.score.weight, std=0.7)
    tables = Tables(rules, 4, seed=0, autoreset=False)
    played = [play(tables, NeuralAgent(earlier, 1), [], np.full((4, 4), LEARNER), rng)]
    seen = []
    parts = Parts(losses={"spy": lambda batch: seen.append(batch) or torch.zeros(())})
    critic = Critic(
        played[0].choices.table.shape[1], played[0].trajectories.observations.shape[1], 8
    )
    learner = Learner(present, critic, settings, Machine(settings), parts)
    fresh, stale = (
        learner.update(played, 1.0, np.random.default_rng(0), stale) for stale in (False, True)
    )
    assert fresh["clip_fraction"] > 0.1
    assert stale["clip_fraction"] == 0
    importance = (seen[0].log_probability - seen[0].old_log_probability).exp().clamp(max=3)
    assert seen[1].advantages.tolist() == pytest.approx(
        (importance * seen[0].advantages).tolist(), abs=1e-4
    )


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


@pytest.mark.parametrize("network", ["card-scorer", "mlp"])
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


@pytest.mark.slow
def test_training_beats_random_and_the_untrained_network(tmp_path, untrained):
    run = train(Settings(method="ppo", deals=4000, tables=128, threads=1, evaluations=2), tmp_path)
    results = Tournament(
        [run, "random", untrained], format="gauntlet", deals=300, seatings="paired"
    ).run()
    assert results.pairs[0]["ci95"][0] > 5
    assert results.pairs[1]["ci95"][0] > 0
    last = run.metrics[-1]
    assert {"kl", "clip_fraction", "entropy", "explained_variance", "deals_per_second"} <= set(last)
    assert (last["deals"], set(last["margins"])) == (4000, {"duck", "heuristic"})
    assert len(list(run.checkpoints_folder.iterdir())) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"variant": "auction", "episode": "match", "rules": {"deals": 2}, "reward": "outcome"},
        {"variant": "cancellation", "opponents": ["heuristic"], "method": "ppo"},
        {"variant": "two-player", "threads": 2, "precision": "bfloat16", "method": "ppo"},
        {"variant": "cancellation", "rules": {"players": 10}, "opponents": ["heuristic"]},
        {
            "variant": "two-player",
            "rules": {"moon": "choose"},
            "threads": 2,
            "precision": "bfloat16",
        },
        {"variant": "heartsette", "network": "mlp", "network_settings": {"encoding": "history"}},
    ],
)
def test_any_rules_train_and_give_a_player(settings, tmp_path):
    run = train(
        Settings(deals=32, tables=8, evaluations=1, evaluation_deals=4, **settings),
        tmp_path / "run",
    )
    assert run.metrics[-1]["deals"] >= 32
    assert all(np.isfinite(row["policy_loss"]) for row in run.metrics)
    tables = Tables(run.settings.game, 8, seed=0, episode=run.settings.episode)
    start = train(replace(run.settings, deals=0), tmp_path / "start")
    view, rng = tables.view(), np.random.default_rng(0)
    trained, untrained = (make_agent(each, tables.rules) for each in (run, start))
    assert view.action_mask()[np.arange(8), trained.act(view, rng)].all()
    assert abs(trained.probabilities(view) - untrained.probabilities(view)).max() > 1e-4
