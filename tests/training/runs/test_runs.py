"""Run folders and checkpoints."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from hearts_agents.neural import networks, register_network
from hearts_agents.neural.checkpoints import load_checkpoint
from hearts_env import (
    AgentError,
    Encoding,
    FileError,
    HeartsError,
    Part,
    make_agent,
    register_encoding,
    variant,
)
from hearts_env.cards import unpack
from hearts_env.tables import encodings
from hearts_training import Run, Settings, loop, resume, train
from helpers import HEARTS, wait_until
from training_helpers import weights

TINY = Settings(
    deals=24,
    tables=4,
    threads=1,
    opponents=["self", "pool", "random"],
    pool_every=1,
    pool_size=2,
    network_settings={"width": 16, "card_width": 8},
    evaluations=0,
)


@pytest.mark.slow
def test_one_seed_gives_the_same_weights_even_after_a_crash(tmp_path, monkeypatch):
    def crash(row):
        if row["update"] == 4:
            raise ZeroDivisionError

    whole = train(TINY, tmp_path / "whole")
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        train(TINY, tmp_path / "broken", watch=crash)
    assert weights(Run(tmp_path / "broken")) != weights(whole)
    resumed = resume(tmp_path / "broken")
    assert weights(resumed) == weights(whole)
    assert [row["update"] for row in resumed.metrics] == [1, 2, 3, 4, 5, 6]
    assert weights(train(replace(TINY, seed=1), tmp_path / "other")) != weights(whole)


@pytest.mark.slow
def test_ctrl_c_leaves_a_usable_checkpoint(tmp_path):
    run = Run(tmp_path / "run")
    command = [*HEARTS, "train", "--minutes", "10", "--out", run]
    command += ["--evaluations", "600", "--evaluation-deals", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: run.settings_file.exists() and run.metrics)
        saved = run.metrics[-1]["deals"]
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, "--resume" in errors, "Traceback" in errors) == (130, True, False)
    assert load_checkpoint(run.policy_file).budget["deals"] == run.metrics[-1]["deals"] >= saved


@pytest.mark.slow
def test_torchrun_spreads_a_run_over_two_processes(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    (tmp_path / "tiny.toml").write_text(TINY.to_toml())
    launch = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = ["-m", "hearts_app", "train", "--config", "tiny.toml", "--out", "run"]
    subprocess.run([sys.executable, *launch, *command], cwd=tmp_path, check=True, timeout=300)
    assert [row["deals"] for row in Run(tmp_path / "run").metrics] == [8, 16, 24]


@pytest.mark.parametrize("written", [1, 2, 3])
def test_a_kill_during_the_first_save_leaves_a_run_that_resumes(written, tmp_path, monkeypatch):
    settings, fsync, files = replace(TINY, deals=4), os.fsync, iter(range(written))

    def die_at_the_next_file(descriptor):
        if next(files, None) is None:
            raise SystemExit
        fsync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", die_at_the_next_file)
        with pytest.raises(SystemExit):
            train(settings, tmp_path / "killed")
    assert not Run(tmp_path / "killed").state_file.exists()
    assert weights(resume(tmp_path / "killed")) == weights(train(settings, tmp_path / "whole"))


def test_a_trained_policy_without_its_state_is_never_started_again(tmp_path):
    run = train(replace(TINY, deals=4), tmp_path)
    before = run.policy_file.read_bytes()
    for lost in (run.state_file, run.metrics_file):
        lost.unlink()
        with pytest.raises(FileError, match=r"state\.safetensors"):
            resume(run)
    assert run.policy_file.read_bytes() == before


def test_a_loss_that_is_not_a_number_stops_the_run_and_keeps_the_checkpoint(tmp_path, monkeypatch):
    class Unstable(networks.Perceptron):
        def forward(self, choices):
            return super().forward(choices) * (float("nan") if torch.is_grad_enabled() else 1)

    monkeypatch.setattr(networks.NETWORKS, "registered", {})
    register_network("unstable", Unstable)
    with pytest.raises(HeartsError, match=r"no longer a number.*last good checkpoint"):
        train(replace(TINY, network="unstable", network_settings={"width": 8}), tmp_path)
    assert all(each.isfinite().all() for each in make_agent(tmp_path).network.parameters())


def test_a_checkpoint_names_an_encoding_only_once_it_is_registered(tmp_path, monkeypatch):
    class HandOnly(Encoding):
        name = "hand-only"

        def parts(self, rules):
            return [Part("hand", 52)]

        def encode(self, view):
            return unpack(view.hand)

    with monkeypatch.context() as patch:
        patch.setattr(encodings, "_ENCODINGS", dict(encodings._ENCODINGS))
        register_encoding(HandOnly())
        settings = replace(TINY, network="mlp", network_settings={"encoding": "hand-only"})
        assert load_checkpoint(train(settings, tmp_path)).network.table.first.in_features == 52
        with pytest.raises(HeartsError, match="already an encoding named 'hand-only'"):
            register_encoding(HandOnly())
    with pytest.raises(FileError, match="Unknown encoding 'hand-only'"):
        make_agent(tmp_path)


def test_a_run_never_overwrites_a_folder(untrained, tmp_path):
    before = Run(untrained).policy_file.read_bytes()
    (tmp_path / "notes.txt").write_text("mine")
    for folder, message in (
        (untrained, "already holds a run"),
        (tmp_path, "not empty"),
        (tmp_path / "notes.txt", "Cannot use"),
    ):
        with pytest.raises(FileError, match=message):
            train(Settings(deals=0, seed=1), folder)
    assert Run(untrained).policy_file.read_bytes() == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"deals": -1}, "deals must be"),
        ({"minutes": float("nan")}, "minutes must be"),
        ({"minutes": 1, "deals": 1}, "Give one"),
        ({"opponents": ["dukc"]}, "Did you mean 'duck'"),
        ({"opponents": "duck"}, "opponents must be a list"),
        ({"opponents": ["self", ""]}, "^opponents: Unknown agent"),
        ({"deals": 1.5}, "^deals must be"),
        ({"deals": 5, "rules": {"deals": 0}}, "^rules: deals must be"),
        ({"rules": {"plyers": 5}}, "^rules: .*Did you mean 'players'"),
        ({"network_settings": {"width": object()}}, "^network_settings.width must be"),
        ({"network_settings": {"widths": [None]}}, "^network_settings holds None"),
        ({"evaluate_against": ["nobody"]}, "^evaluate_against: Unknown agent"),
        ({"network": "os.system"}, "Unknown network"),
        ({"network_settings": {"widht": 3}}, "widht"),
        ({"network_settings": {"width": 10**9}}, "^network_settings: width must be"),
        ({"device": "cuda:99"}, "no such GPU"),
        ({"start_from": "no/such/run"}, "^start_from: .*no checkpoint"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(HeartsError, match=message):
        train(Settings(**settings), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_settings_survive_their_file(tmp_path):
    settings = replace(TINY, rules={"target": None, "deals": 3, "card_points": {"QS": 5}})
    (tmp_path / "settings.toml").write_text(settings.to_toml())
    assert Settings.load(tmp_path / "settings.toml") == settings


def test_an_empty_settings_file_is_not_taken_for_the_defaults(tmp_path):
    (tmp_path / "empty.toml").touch()
    with pytest.raises(FileError, match="holds no settings"):
        Settings.load(tmp_path / "empty.toml")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (variant("standard", players=5), "4 seats, not 5"),
        (variant("auction"), "52 actions, not 83"),
        (variant("heartsette"), "observations differ in discards, widow"),
    ],
)
def test_a_checkpoint_says_why_it_cannot_play(untrained, rules, message):
    with pytest.raises(AgentError, match=f"trained on standard and cannot play .*{message}"):
        make_agent(untrained, rules)


def test_a_checkpoint_mentions_other_rules_unless_they_hardly_differ(untrained, caplog):
    make_agent(untrained, variant("openspiel"))
    assert not caplog.messages
    make_agent(f"{untrained}:temperature=1", variant("omnibus"))
    assert "is playing omnibus" in caplog.text


def with_metadata(path, **changes):
    with safetensors.safe_open(path, "pt") as file:
        metadata = json.loads(file.metadata()["hearts"]) | changes
    return safetensors.torch.save(
        safetensors.torch.load_file(path), {"hearts": json.dumps(metadata)}
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: b"", "damaged"),
        (lambda path: path.read_bytes()[:-9], "damaged"),
        (lambda path: path.read_bytes()[:-4] + b"oops", "checksum"),
        (lambda path: safetensors.torch.save({"w": torch.ones(1)}), "not a checkpoint"),
        (lambda path: path.with_name("state.safetensors").read_bytes(), "not a hearts-checkpoint"),
        (lambda path: with_metadata(path, version=2), "format version 2"),
        (lambda path: with_metadata(path, rules=None), "do not agree"),
        (
            lambda path: with_metadata(path, encoding={"name": "x", "version": 7}),
            "needs the encoding",
        ),
        (
            lambda path: with_metadata(path, network={"name": "evil.py:Net", "settings": {}}),
            "never runs code by itself",
        ),
        (
            lambda path: with_metadata(
                path, network={"name": "card-scorer", "settings": {"width": 9}}
            ),
            "do not agree",
        ),
    ],
)
def test_a_damaged_checkpoint_is_named(untrained, damage, message, tmp_path):
    path = Run(shutil.copytree(untrained, tmp_path / "run")).policy_file
    (tmp_path / "bad.safetensors").write_bytes(damage(path))
    with pytest.raises(FileError, match=f"bad.safetensors.*{message}"):
        make_agent(tmp_path / "bad.safetensors")
