from dataclasses import replace
from math import log

import numpy as np
import pytest
import torch

from hearts_agents.neural import Choices, table_features
from hearts_arena import Tournament
from hearts_env import Tables, make_agent, variant
from hearts_training import Games, Parts, Settings, train
from hearts_training.methods.ppo.method import CRITIC_TERMS, POLICY_TERMS
from hearts_training.methods.ppo.minibatch import Batch, Minibatch
from training_helpers import method_of, self_play


class Echo(torch.nn.Module):
    """As a policy, its logits are the options' features. As a critic, its values the table's."""

    summarises_table = True

    def floats(self, inputs):
        return inputs

    def forward(self, inputs, hands=None):
        return inputs.option if hands is None else inputs


def test_the_loss_clips_only_the_changes_that_it_would_gain_from():
    """Four decisions at odds of 3 to 1, with ratios 1.5, 1.5, 0.5 and 0.5, clipped at 0.2."""
    logits = torch.tensor([log(3), 0] * 4, requires_grad=True)
    batch = Batch(
        Choices(torch.tensor([1.0, 0, 0, 2]), torch.full((4,), 2), torch.arange(8), logits),
        observed=torch.zeros(4),
        chosen=torch.tensor([0, 0, 1, 1]),
        old_log_probability=torch.full((4,), log(0.5)),
        advantages=torch.tensor([2.0, -1, 4, -3]),
        returns=torch.tensor([0.0, 0, 3, 2]),
        weights=torch.ones(4),
    )
    ppo = method_of(entropy_start=0.12, entropy_end=0.06)
    ppo.policy, ppo.critic, ppo.progress = Echo(), Echo(), 1 / 3
    loss, figures = ppo.loss(Minibatch(ppo, batch, torch.arange(4)), POLICY_TERMS | CRITIC_TERMS)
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


def test_only_the_learners_real_choices_are_collected(rng):
    tables, seats = Tables("standard", 8, seed=0, autoreset=False), np.tile([0, 1, 1, 0], (8, 1))
    rollout = method_of().play(Games(tables, [make_agent("duck")], seats), rng)
    assert set(rollout.trajectories.seat) == {0, 3}
    assert rollout.choices.sizes.min() == 2
    chosen = rollout.choices.action[rollout.choices.starts + rollout.chosen]
    assert chosen.tolist() == rollout.trajectories.actions.tolist()


def test_stale_games_are_weighted_and_clipped_around_the_present_policy(rng):
    seen = []
    ppo = method_of(Parts(losses={"spy": lambda batch: seen.append(batch) or torch.zeros(())}))
    played = [ppo.play(self_play(Tables("standard", 4, seed=0, autoreset=False)), rng)]
    torch.nn.init.normal_(ppo.policy.score.weight, std=0.7)
    ppo.progress = 1.0  # where the learning rate is 0
    fresh = ppo.update(played, np.random.default_rng(0))
    ppo.stale = True
    stale = ppo.update(played, np.random.default_rng(0))
    assert fresh["clip_fraction"] > 0.1
    assert stale["clip_fraction"] == 0
    importance = (seen[0].log_probability - seen[0].old_log_probability).exp().clamp(max=3)
    assert seen[1].advantages.tolist() == pytest.approx(
        (importance * seen[0].advantages).tolist(), abs=1e-4
    )


def test_the_critics_step_is_in_proportion_to_value_weight(rng):
    def step(value_weight):
        torch.manual_seed(0)
        ppo = method_of(value_weight=value_weight, weight_decay=0)
        games = self_play(Tables("standard", 4, seed=0, autoreset=False))
        before = ppo.critic.trunk.first.weight.clone()
        ppo.update([ppo.play(games, np.random.default_rng(0))], np.random.default_rng(0))
        return (ppo.critic.trunk.first.weight - before).norm().item()

    assert [step(0), step(2)] == pytest.approx([0, 4 * step(0.5)], rel=1e-3)
    assert step(0.5) > 0


def test_the_critic_of_a_network_that_reads_tokens_is_given_features(rng):
    ppo = method_of(network="transformer")
    tables = Tables(variant("standard", passing="left"), 4, seed=0, autoreset=False)
    features, seat = table_features(tables.view())[0] / 16, tables.seat[0]
    rollout = ppo.play(self_play(tables), rng)
    batch, _ = ppo.with_advantages([rollout])
    first = torch.tensor([(rollout.trajectories.seat == seat).argmax()])
    assert Minibatch(ppo, batch, first).table[0].tolist() == features.tolist()


@pytest.mark.slow
def test_training_beats_random_and_the_untrained_network(tmp_path, untrained):
    run = train(Settings(deals=4000, tables=128, threads=1, evaluations=2), tmp_path)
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
        {"variant": "cancellation", "opponents": ["heuristic"]},
        {"variant": "two-player", "threads": 2, "precision": "bfloat16"},
        {"variant": "cancellation", "rules": {"players": 10}, "method": "lookahead"},
        {
            "variant": "two-player",
            "rules": {"moon": "choose"},
            "threads": 2,
            "method": "lookahead",
            "precision": "bfloat16",
        },
        {"variant": "heartsette", "network": "mlp", "network_settings": {"encoding": "history"}},
        {"variant": "domino", "network": "transformer", "precision": "bfloat16"},
        {"variant": "auction", "network": "transformer", "method": "lookahead"},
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
