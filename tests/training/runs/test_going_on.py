"""Training a finished run for longer, and fine-tuning a network."""

from dataclasses import replace

import pytest

from hearts_agents.neural import read_tensors
from hearts_agents.shipped.players import WEIGHTS
from hearts_arena import Tournament
from hearts_env import HeartsError
from hearts_training import Run, Settings, sweep, train
from hearts_training.studies.groups import grouped
from training_helpers import weights

TINY = Settings(deals=8, tables=4, evaluations=0, threads=1, learning_rate=0.01)


def test_a_longer_budget_puts_the_schedules_where_it_would_have_had_them(hearts):
    run, straight = train(TINY, "run"), train(replace(TINY, deals=20, seed=1), "straight")
    assert hearts("train", "--resume", "--out", "run", "--deals", 20)[0] == 0
    rates = [row["learning_rate"] for row in run.metrics]
    assert rates == pytest.approx([0.01, 0.005, 0.006, 0.004, 0.002])
    assert (run.finished, run.settings.deals) == (True, 20)
    assert [*grouped([run, straight])] == ["history=extended after 8 deals", "history=none"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--deals 6", "already trained for 8 deals"),
        ("--deals 20 --clip 0.1", "can change only a run's budget. Leave out: clip"),
    ],
)
def test_resume_changes_nothing_but_the_budget(hearts, flags, message):
    before = train(TINY, "run").settings_file.read_text()
    code, _, errors = hearts("train", "--resume", "--out", "run", *flags.split())
    assert (code, message in errors, Run("run").settings_file.read_text()) == (2, True, before)


def test_a_whole_sweep_goes_on_for_longer(hearts):
    runs = sweep(TINY, "sweep", seeds=2, workers=1)
    assert hearts("train", "--resume", "--out", "sweep", "--deals", 12, "--workers", 1)[0] == 0
    assert [run.metrics[-1]["deals"] for run in runs] == [12, 12]


def test_a_run_names_the_network_that_it_starts_from(untrained, tmp_path):
    run = train(Settings(deals=0, seed=9, variant="greek", start_from=str(untrained)), tmp_path)
    assert weights(run) == weights(untrained)
    assert (run.settings.network, run.settings.network_settings["width"]) == ("card-scorer", 128)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"network": "rules-scorer"}, "start_from holds a card-scorer"),
        ({"network_settings": {"depth": 2}}, "comes whole from start_from"),
    ],
)
def test_another_network_than_that_of_start_from_is_refused(untrained, settings, message, tmp_path):
    with pytest.raises(HeartsError, match=message):
        train(Settings(deals=0, start_from=untrained, **settings), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["ppo", "lookahead"])
def test_a_run_that_starts_from_another_takes_its_critic_if_that_fits(method, tmp_path):
    def critic_of(run):
        tensors, _ = read_tensors(run.state_file, "hearts-training-state", 2)
        return {name: each.tolist() for name, each in tensors.items() if name.startswith("critic")}

    first = train(replace(TINY, method=method, critic_width=12), tmp_path / "first")
    again = replace(first.settings, deals=0, seed=1, start_from=str(first.folder))
    assert critic_of(train(again, tmp_path / "same")) == critic_of(first) != {}
    assert critic_of(train(replace(again, critic_width=9), tmp_path / "other")) != critic_of(first)


@pytest.mark.slow
def test_fine_tuning_keeps_what_a_shipped_network_knew(tmp_path):
    start = WEIGHTS / "standard.safetensors"
    run = train(Settings(start_from=start, deals=1536, evaluations=0, threads=1), tmp_path)
    assert weights(run) != weights(start)
    assert Tournament([run, start], deals=300, seatings="paired").run().pairs[0]["margin"] > -0.7
