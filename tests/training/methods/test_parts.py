"""A researcher's own losses, critic, optimizer, reward, callback and network."""

from dataclasses import replace

import pytest
import torch

from hearts_env import HeartsError, make_agent
from hearts_training import Parts, Settings, resume, train
from training_helpers import stop_after, weights

TINY = Settings(deals=24, tables=8, minibatch=128, threads=1, evaluations=0, precision="float32")
NETWORK = """
import numpy as np, torch
from pathlib import Path
from hearts_agents.neural import Network
Path(__file__).with_name("ran").touch()

class Net(Network):
    encoding = {"name": "hand", "version": 1}
    def __init__(self, rules):
        super().__init__()
        self.layer = torch.nn.Linear(52, 52)
    def read(self, view, options):
        return view.observe()[:, :52].copy(), np.zeros((len(options.row), 0))
    def forward(self, choices):
        return self.layer(self.floats(choices.table))[choices.row, choices.action]
"""


class Critic(torch.nn.Bilinear):
    def __init__(self, table_features, hand_features):
        super().__init__(table_features, hand_features, 1)


class Offset(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.offset = torch.nn.Parameter(torch.ones(()))

    def forward(self, batch):
        return (batch.log_probability.mean() - self.offset).square()


@pytest.mark.slow
@pytest.mark.parametrize("optimizer", [None, torch.optim.AdamW, torch.optim.SGD])
def test_a_run_with_every_part_resumes_to_the_same_weights(optimizer, tmp_path):
    def parts(**more):
        own = {"critic": Critic, "optimizer": optimizer, "reward": lambda deals: deals.tricks}
        return Parts(losses={"offset": Offset()}, **own, **more)

    whole = train(TINY, tmp_path / "whole", parts=parts())
    stopped = train(TINY, tmp_path / "cut", parts=parts(callback=lambda learner, row: True))
    assert len(stopped.metrics) == 1
    with pytest.raises(HeartsError, match=r"began with the parts \['critic', .*'losses\.offset'"):
        resume(stopped)
    resumed = resume(stopped, parts=parts())
    assert weights(resumed) == weights(whole)
    assert [row["offset"] for row in resumed.metrics] == [row["offset"] for row in whole.metrics]


def test_a_term_named_like_ours_replaces_it_and_a_callback_adds_metrics(tmp_path):
    def frozen(batch):
        return 0 * batch.log_probability.mean()

    def note(learner, row):
        row["bias"] = learner.policy.score.bias.item()

    settings = replace(TINY, entropy_start=0, entropy_end=0, weight_decay=0)
    run = train(
        settings, tmp_path / "a", parts=Parts(losses={"policy_loss": frozen}, callback=note)
    )
    assert weights(run) == weights(train(replace(settings, deals=0), tmp_path / "b"))
    assert [row["bias"] for row in run.metrics] == [0, 0, 0]


@pytest.mark.slow
def test_two_threads_reach_the_same_weights_as_one_and_gamma_others(tmp_path):
    changes = [{}, {"threads": 2}, {"gamma": 0.5}]
    runs = [train(replace(TINY, **each), tmp_path / str(i)) for i, each in enumerate(changes)]
    assert weights(runs[0]) == weights(runs[1]) != weights(runs[2])


def test_a_term_that_is_not_one_number_is_named(tmp_path):
    with pytest.raises(HeartsError, match="mine must give one number"):
        train(TINY, tmp_path, parts=Parts(losses={"mine": lambda batch: batch.advantages}))


@pytest.mark.slow
def test_a_network_in_a_file_loads_only_when_the_user_names_it(hearts, tmp_path):
    (tmp_path / "net.py").write_text(NETWORK)
    flags = "--deals", 8, "--evaluation-deals", 2, "--evaluate-against", "duck", "--out", "run"
    code, output, _ = hearts("train", "--network", "net.py:Net", *flags)
    assert code == 0
    (tmp_path / "ran").unlink()
    with pytest.raises(HeartsError, match=r"add :network=net\.py"):
        make_agent("run")
    assert not (tmp_path / "ran").exists()
    assert hearts(*output.splitlines()[-1].split()[1:], "--deals", 2)[0] == 0
    assert hearts("train", "--resume", "--out", "run")[0] == 0


def test_a_run_resumes_only_with_the_code_that_it_began_with(tmp_path):
    def parts(weight):
        return stop_after(1, losses={"term": lambda batch: weight * batch.log_probability.mean()})

    run = train(TINY, tmp_path, parts=parts(0.1))
    with pytest.raises(HeartsError, match=r"The code of losses\.term has changed"):
        resume(run, parts=parts(100))
    assert len(run.metrics) == 1
    assert resume(run, parts=parts(0.1)).finished
