"""The scripts in training/examples learn, and their players enter a tournament."""

import json
import subprocess
import sys

import pytest

from helpers import ROOT

EXAMPLES = ROOT / "training" / "examples"
THEIR_PYTHON = ROOT / ".venv-examples" / "bin" / "python"


def margin_over_random(python, library, folder, *flags):
    """Every script refuses illegal actions, so a run that ends has kept to the masks."""
    script = EXAMPLES / f"with_{library}.py"
    subprocess.run([python, script, *flags], cwd=folder, check=True, timeout=900)
    command = [python, "-m", "hearts_app", "tournament", f"{script}:Player", "random", "--json"]
    command += ["--deals", "200", "--seed", "9", "--workers", "1"]
    (pair,) = json.loads(subprocess.check_output(command, cwd=folder))["pairs"]
    return pair["ci95"]


@pytest.mark.slow
def test_maskable_ppo_beats_random(tmp_path):
    assert margin_over_random(sys.executable, "sb3", tmp_path, "--steps", "80000")[0] > 1


@pytest.mark.installs
@pytest.mark.parametrize("library", ["torchrl", "tianshou", "rllib"])
def test_the_others_beat_random(library, tmp_path):
    assert margin_over_random(THEIR_PYTHON, library, tmp_path)[0] > 1


@pytest.mark.slow
def test_ppo_inside_jit_beats_random(tmp_path):
    assert margin_over_random(sys.executable, "jax", tmp_path, "--deals", "2000")[0] > 1
