"""Settings of earlier versions mean what they meant."""

import pytest

from hearts_training import Run, Settings
from helpers import DATA


@pytest.fixture
def loaded(tmp_path):
    def load(*lines):
        (tmp_path / "old.toml").write_text("\n".join(lines))
        return Settings.load(tmp_path / "old.toml")

    return load


@pytest.mark.parametrize(
    ("lines", "method"),
    [
        (["version = 1"], "ppo"),
        (["version = 2"], "lookahead"),
        (["version = 2", "method = 'auto'", "clip = 0.2"], "lookahead"),
        (["version = 2", "method = 'auto'", "clip = 0.1"], "ppo"),
        (["version = 2", "episode = 'Match'"], "ppo"),
        (["version = 2", "method = 'lookahead'", "clip = 0.1"], "lookahead"),
        (["seed = 3"], "ppo"),
    ],
)
def test_a_file_names_the_method_that_it_ran(loaded, lines, method):
    assert loaded(*lines).method == method


def test_a_file_keeps_the_defaults_of_its_version(loaded):
    first, second = loaded("version = 1"), loaded("version = 2", "method = 'ppo'")
    assert (first.network, first.critic_width) == ("card-scorer", 96)
    assert (second.learning_rate, second.focus, second.minibatch) == (0.01, 1, 1024)
    tuned = loaded("version = 2", "start_from = 'run'", "learning_rate = 0.002")
    assert (tuned.fine_tuning_rate, tuned.warmup_deals) == (0.002, 0)


def test_mid_match_still_pays_for_the_lowest_total(loaded):
    old = loaded("version = 2", "mid_match = 0.2", "mix = ['any', 'domino:players=3']")
    assert old.game.winner == "lowest"
    assert old.mix == ("any:winner=lowest", "domino:players=3,winner=lowest")


@pytest.mark.parametrize(("version", "method"), [("v1", "ppo"), ("v2", "lookahead"), ("v3", "ppo")])
def test_a_stored_run_says_what_ran(version, method):
    run = Run(DATA / version / "run")
    assert (run.settings.method, run.finished) == (method, False)
