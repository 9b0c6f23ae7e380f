"""A researcher's own method gets all that ours do."""

import ast
import json
import runpy
import subprocess
from collections import deque
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
import pytest
import torch

from hearts_arena import Tournament
from hearts_env import HeartsError
from hearts_training import Method, Run, Settings, register_method, resume, train
from hearts_training.registry import METHODS
from helpers import HEARTS, ROOT, wait_until
from training_helpers import stop_after, weights

DEEP_MONTE_CARLO = f"{ROOT / 'examples' / 'deep_monte_carlo.py'}:DeepMonteCarlo"
TRAINING = ROOT / "training" / "hearts_training"
TINY = Settings(method="mine", deals=16, tables=4, threads=1, evaluations=0)


class Replaying(Method):
    """It keeps a little of everything, and draws from both sources of random numbers."""

    @dataclass
    class Settings:
        rate: float = 0.01
        memory: int = 3

    def __init__(self, setup):
        super().__init__(setup)
        self.optimizer = torch.optim.Adam(self.policy.parameters(), self.settings.rate)
        self.buffer, self.counts = deque(maxlen=self.settings.memory), {(0, "a"): np.zeros(2)}

    def play(self, games, rng):
        return games.rollout(self.sampler(), rng)

    def update(self, played, rng):
        self.buffer += played
        self.counts[0, "a"] += rng.random(2)
        old = self.buffer[0]
        scores = self.policy(old.choices)[old.choices.starts + old.chosen]
        noise = torch.rand(len(scores)) * self.counts[0, "a"].sum()
        loss = (scores - torch.tensor(old.trajectories.advantages()) - noise).square().mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return {"loss": loss, "kept": len(self.buffer)}


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(METHODS, "registered", {})
    return lambda **changes: register_method("mine", type("Mine", (Replaying,), changes))


def test_a_registered_method_is_stored_logged_and_resumed_exactly(registered, tmp_path):
    registered()
    whole = train(replace(TINY, memory=2), tmp_path / "whole")
    stopped = train(replace(TINY, memory=2), tmp_path / "stopped", parts=stop_after(2))
    assert weights(stopped) != weights(whole)
    assert weights(resume(stopped)) == weights(whole)
    assert stopped.settings.method_settings == {"rate": 0.01, "memory": 2}
    assert [row["kept"] for row in stopped.metrics] == [1, 2, 2, 2]
    assert "entropy" not in stopped.metrics[0]


def keep_a_function(self, setup):
    Replaying.__init__(self, setup)
    self.schedule = print


@pytest.mark.parametrize(
    ("changes", "settings", "message"),
    [
        ({}, {"rat": 1}, "Did you mean 'rate'"),
        ({}, {"memory": "long"}, "memory must be a whole number"),
        ({}, {"clip": 0.1}, "clip is a setting of ppo, but the method is mine"),
        ({"Settings": type("Settings", (), {})}, {}, "Add @dataclass"),
        ({"play": lambda self, games, rng: 1}, {}, "must finish its games"),
        ({"update": lambda self, played, rng: 0.5}, {}, "a dict of single numbers"),
        ({"update": lambda self, played, rng: {"deals": 1}}, {}, "Every run logs deals"),
        ({"__init__": keep_a_function}, {}, "cannot save the method's schedule"),
    ],
)
def test_what_is_wrong_with_a_method_is_named(registered, changes, settings, message, tmp_path):
    registered(**changes)
    with pytest.raises(HeartsError, match=message):
        train(replace(TINY, **settings), tmp_path)


def test_a_run_of_an_edited_method_is_refused_and_its_checkpoint_needs_no_file(hearts, tmp_path):
    source = (ROOT / "examples" / "deep_monte_carlo.py").read_text()
    (file := tmp_path / "own.py").write_text(source)
    train(replace(TINY, method="own.py:DeepMonteCarlo"), "run", parts=stop_after(1))
    file.write_text(source.replace(".square()", ".abs()"))
    assert "The code of method has changed" in hearts("train", "--resume", "--out", "run")[2]
    file.write_text(f"# A comment changes nothing.\n{source}")
    assert hearts("train", "--resume", "--out", "run")[0] == 0
    file.unlink()
    assert hearts("tournament", "run", "duck", "--deals", 2)[0] == 0


@pytest.mark.slow
def test_deep_monte_carlo_is_swept_killed_resumed_and_compared_with_ppo(hearts, tmp_path):
    small = "--deals 600 --tables 50 --threads 1 --evaluation-deals 2 --evaluate-against duck"
    own = ["--method", DEEP_MONTE_CARLO, "--method-settings", "{epsilon=0.02},{epsilon=0.3}"]
    command = ["train", *small.split(), *own, "--workers", "1", "--out"]
    first = Run(tmp_path / "killed" / "epsilon=0.02_seed=0")
    with subprocess.Popen([*HEARTS, *command, "killed"], stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: first.settings_file.exists() and first.metrics)
        process.kill()
    assert not first.finished
    assert hearts(*command, "killed")[0] == hearts(*command, "whole")[0] == 0
    killed, whole = (sorted(tmp_path.glob(f"{name}/eps*")) for name in ("killed", "whole"))
    assert [*map(weights, killed)] == [*map(weights, whole)]

    hearts("train", *small.split(), "--out", "baseline")
    output = hearts("compare", "killed", "baseline", "--against", "random", "--deals", 40, "--json")
    groups = {each["name"]: each["margin"] for each in json.loads(output[1])["groups"]}
    assert [*groups] == [
        "method=DeepMonteCarlo epsilon=0.02",
        "method=DeepMonteCarlo epsilon=0.3",
        "method=ppo",
    ]
    assert min(groups.values()) > 1
    assert hearts("plot", "killed", "baseline")[0] == 0


@pytest.mark.slow
def test_the_one_file_ppo_learns():
    example = runpy.run_path(str(ROOT / "examples" / "ppo_in_one_file.py"))
    with torch.random.fork_rng():
        network = example["train"]("standard", deals=6000, seed=0)
    agents = {"own": example["Greedy"](network), "random": "random"}
    assert Tournament(agents, deals=500, seatings="paired").run().pairs[0]["ci95"][0] > 0


@pytest.mark.parametrize("folder", ["ppo", "lookahead"])
def test_our_methods_import_only_public_names(folder):
    for path in (TRAINING / "methods" / folder).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            module = getattr(node, "module", None) or ""
            if module.startswith("hearts_training") and f".{folder}." not in module:
                assert {each.name for each in node.names} <= set(import_module(module).__all__)
