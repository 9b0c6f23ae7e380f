import os

import numpy as np
import pytest

from hearts_app.cli import main

# Tests run side by side, where idle threads that spin only slow the others down.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
# XLA then compiles four times as fast. One test of JAX takes its usual settings.
os.environ.setdefault(
    "XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_cpu_use_fusion_emitters=false"
)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def numpy_only(monkeypatch):
    """For a few tables under many sets of rules, which take longer to compile than to play."""
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)


@pytest.fixture
def hearts(capsys, tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder. Gives (exit code, output, errors)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(each) for each in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def untrained(tmp_path_factory):
    """The folder of a run of no deals under standard rules."""
    from hearts_training import Settings, train

    return train(
        Settings(deals=0, network="card-scorer"), tmp_path_factory.mktemp("untrained")
    ).folder


@pytest.fixture(autouse=True)
def minari_stays_out_of_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))


@pytest.fixture(scope="session")
def tiny():
    """The preset as an OpenSpiel game, which is far quicker once it has been walked."""
    from hearts_env.openspiel import HeartsGame

    return HeartsGame({"variant": "tiny"})
