"""Training and playing beside a user's own torch: their state, networks, GPUs and launchers."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from hearts_agents.neural import Network, load_checkpoint, networks
from hearts_env import Agent, Tables, make_agent
from hearts_env.cards import unpack
from hearts_training import Settings, loop, resume, train, trainer
from hearts_training.runs.machine import Machine
from training_helpers import weights

TINY = {"deals": 8, "tables": 4, "threads": 1, "evaluations": 0}


@pytest.fixture
def view():
    return Tables("standard", 6, seed=0, backend="numpy").view()


class Ordinary(Network):
    def __init__(self, rules):
        super().__init__()
        self.encoding = {"name": "hand", "version": 1}
        first, last = nn.Linear(52, 52), nn.Linear(52, 52)
        last.weight = first.weight
        self.layers = nn.Sequential(first, nn.BatchNorm1d(52), nn.Dropout(0.5), last)

    def read(self, view, options):
        return unpack(view.hand), np.zeros((len(options.row), 0))

    def forward(self, choices):
        return self.layers(choices.table.float())[choices.row, choices.action]


@pytest.fixture
def ordinary(monkeypatch):
    monkeypatch.setitem(networks.NETWORKS.registered, "ordinary", Ordinary)
    return Settings(**TINY, network="ordinary", opponents=["self", "pool"], pool_every=1)


def test_dropout_batch_norm_tied_weights_and_casts(ordinary, view, tmp_path, monkeypatch):
    def crash(row):
        raise ZeroDivisionError

    whole = train(ordinary, tmp_path / "whole")
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        train(ordinary, tmp_path / "broken", watch=crash)
    torch.rand(1)
    assert weights(resume(tmp_path / "broken")) == weights(whole)
    agent = make_agent(whole)
    first, norm, _, last = agent.network.layers
    assert (last.weight is first.weight, norm.num_batches_tracked) == (True, 2)
    assert agent.probabilities(view[2]) == pytest.approx(agent.probabilities(view)[2:3], abs=1e-6)


def test_the_users_process_is_left_as_it_was(ordinary, view, rng, tmp_path, monkeypatch):
    def state():
        numpys = np.random.get_state()[1:3]  # noqa: NPY002
        generators = torch.get_rng_state().tolist(), numpys[0].tolist(), numpys[1]
        modes = torch.get_num_threads(), torch.is_autocast_enabled("cpu"), torch.is_grad_enabled()
        return generators, random.getstate(), modes, torch.get_default_dtype(), sys.path[:]

    reseeded_gpus, before = [], state()
    monkeypatch.setattr(torch.cuda, "manual_seed_all", reseeded_gpus.append)
    changes = {"threads": torch.get_num_threads() + 1, "precision": "bfloat16"}
    run = train(Settings(**vars(ordinary) | changes), tmp_path)
    for spec in (run, "ppo-search:worlds=2,actions=2"):
        make_agent(spec).act(view[0], rng)
    assert (state(), reseeded_gpus) == (before, [])


def test_the_users_modes_change_no_result(view, tmp_path):
    def results(name):
        run = train(Settings(**TINY, precision="float32"), tmp_path / name)
        return weights(run), played()

    def played():
        search = make_agent("ppo-search")
        return search.prior(view).tolist(), search.belief.weights(view).tolist()

    plain = results("plain")
    with torch.autocast("cpu", torch.bfloat16), torch.no_grad():
        assert results("autocast") == plain
    torch.set_default_dtype(torch.bfloat16)
    try:
        assert played() == plain[1]
    finally:
        torch.set_default_dtype(torch.float32)


def test_bfloat16_is_the_learners_alone(tmp_path, monkeypatch):
    seen = set()

    class Opponent(Agent):
        def act(self, view, rng):
            seen.add(("opponent", (torch.eye(2) @ torch.eye(2)).dtype))
            return view.random_actions(rng)

    class Watched(networks.Perceptron):
        def forward(self, choices):
            seen.add(("learner", (scores := super().forward(choices)).dtype))
            return scores

    monkeypatch.setitem(networks.NETWORKS.registered, "watched", Watched)
    monkeypatch.setattr(trainer, "make_agent", lambda spec, rules: Opponent())
    train(Settings(**TINY, network="watched", opponents=["mine"], precision="bfloat16"), tmp_path)
    assert seen == {("opponent", torch.float32), ("learner", torch.bfloat16)}


@pytest.mark.parametrize(
    ("abilities", "taken"),
    [
        ({"architecture": "arm64", "bf16": True, "sve_bf16": True}, False),
        ({"architecture": "x86_64", "avx512_f": True, "avx512_bf16": False}, False),
        ({"architecture": "x86_64", "avx512_bf16": True}, True),
    ],
)
def test_auto_takes_bfloat16_only_where_it_is_fast(abilities, taken, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: abilities)
    assert Machine(Settings()).bfloat16 == taken


@pytest.mark.parametrize(
    "variables",
    [
        {"RANK": "1"},
        {"RANK": "1", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "0"},
        {"RANK": "", "WORLD_SIZE": "8", "LOCAL_RANK": "x"},
    ],
)
def test_a_schedulers_variables_do_not_stop_a_run_saving(variables, tmp_path, monkeypatch, caplog):
    monkeypatch.delenv("MASTER_ADDR", raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert load_checkpoint(train(Settings(**TINY), tmp_path)).budget["deals"] == 8
    assert "trains alone" in caplog.text


@pytest.mark.slow
def test_a_sweep_under_torchrun_is_refused_and_not_averaged(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    (tmp_path / "sweep.py").write_text(
        "import os, hearts_training as h\nrank = os.environ['RANK']\n"
        "h.train(h.Settings(deals=0, seed=int(rank)), rank)"
    )
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [sys.executable, *launch, "--master-port=29517", "sweep.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, "their settings differ" in done.stderr) == (1, True)
