"""Playing the next update's games in a second process."""

import time
from dataclasses import replace

import psutil
import pytest

from hearts_env import HeartsError
from hearts_training import Parts, Settings, resume, train, trainer
from hearts_training.games.source import GameSource
from training_helpers import weights

pytestmark = pytest.mark.slow

POOL = {"opponents": ["self", "pool", "duck"], "pool_every": 1, "pool_size": 2}
SMALL = Settings(deals=44, tables=8, threads=2, evaluations=0, precision="float32", **POOL)


@pytest.fixture(autouse=True)
def played_here(monkeypatch):
    """The updates whose games this process played."""
    updates, games = [], GameSource.games
    monkeypatch.setattr(trainer, "FEWEST_DEALS", 1)
    monkeypatch.setattr(
        GameSource, "games", lambda own, n, *rest: updates.append(n) or games(own, n, *rest)
    )
    return updates


def helpers():
    return [each for each in psutil.Process().children() if "LokyProcess" in str(each.cmdline())]


def until_the_helper_is_idle(row):
    while row["update"] == 1 and sum(each.cpu_percent(1) for each in helpers()):
        time.sleep(0)


@pytest.mark.parametrize("method", ["lookahead", "ppo"])
def test_the_weights_depend_neither_on_who_plays_nor_on_a_stop(method, played_here, tmp_path):
    small = replace(SMALL, method=method)
    shared = train(small, tmp_path / "shared", watch=until_the_helper_is_idle)
    assert max(played_here) <= 1
    assert (shared.metrics[-1]["deals"], helpers()) == (44, [])
    stop = Parts(callback=lambda learner, row: row["update"] == 3)
    stopped = train(small, tmp_path / "stopped", parts=stop)
    assert len(stopped.metrics) == 3
    assert weights(resume(stopped)) == weights(shared)
    assert weights(train(replace(small, threads=1), tmp_path / "alone")) != weights(shared)


def test_a_reward_function_is_called_in_the_users_process(tmp_path):
    seen = []
    train(SMALL, tmp_path, parts=Parts(reward=lambda d: seen.append(helpers()) or d.tricks))
    assert seen
    assert not any(seen)


def test_a_helper_that_dies_is_reported_and_the_run_resumes(tmp_path):
    def kill(row):
        for each in helpers():
            each.kill()
        time.sleep(0.5)

    with pytest.raises(HeartsError, match=r"worker process died.*--resume"):
        train(SMALL, tmp_path, watch=kill)
    assert resume(tmp_path).metrics[-1]["deals"] == 44


def test_a_method_in_a_file_plays_in_the_second_process(played_here, tmp_path):
    (tmp_path / "own.py").write_text("from hearts_training import PPO\nclass Own(PPO): ...")
    own = replace(SMALL, method=f"{tmp_path / 'own.py'}:Own")
    run = train(own, tmp_path / "own", watch=until_the_helper_is_idle)
    assert max(played_here) <= 1
    assert weights(run) == weights(train(SMALL, tmp_path / "ppo"))
