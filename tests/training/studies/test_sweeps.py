"""Seeds and lists of values."""

import shlex
import shutil
from dataclasses import replace

import pytest

from hearts_env import FileError, HeartsError
from hearts_training import Parts, Settings, sweep, train
from hearts_training.studies import sweeps

BRIEF = Settings(deals=8, tables=4, evaluations=0, threads=1)


def weights(runs):
    from hearts_agents.inference.checkpoints import read_weights

    return [read_weights(run.policy_file).metadata["sha256"] for run in runs]


@pytest.fixture
def planned(hearts, monkeypatch):
    """Gives the settings of each run that some flags make, by folder, without training."""

    def plan(*flags):
        found = {}

        def note(_, trial):
            found[trial.run.folder.name] = trial.settings
            return trial.run, None

        monkeypatch.setattr(sweeps._Training, "do", note)
        monkeypatch.setattr(sweeps.Run, "metrics", [])
        monkeypatch.setattr(sweeps.Run, "settings", BRIEF)
        assert hearts("train", "--out", "s", "--workers", 1, *flags)[0] == 0
        return found

    return plan


def test_each_seed_of_each_combination_gets_a_folder(planned):
    found = planned("--seeds", 2, "--seed", 7, "--clip", "0.1, .3", "--epochs", 2)
    assert {name: (s.clip, s.seed, s.epochs, s.threads) for name, s in found.items()} == {
        "clip=0.1_seed=7": (0.1, 7, 2, 1),
        "clip=0.3_seed=7": (0.3, 7, 2, 1),
        "clip=0.1_seed=8": (0.1, 8, 2, 1),
        "clip=0.3_seed=8": (0.3, 8, 2, 1),
    }


@pytest.mark.parametrize(
    ("flags", "name", "values"),
    [
        ("--seed 3,9", "seed", [3, 9]),
        ("--deals 1e3,2000", "deals", [1000, 2000]),
        ("--tables 128,256", "tables", [128, 256]),
        ("--network mlp,card-scorer", "network", ["mlp", "card-scorer"]),
        ("--variant standard,domino", "variant", ["standard", "domino"]),
        ("--opponents self,duck", "opponents", [("self", "duck")]),
        ("--opponents '[self], [self,mc:worlds=8,depth=2]'", "opponents",
         [("self",), ("self", "mc:worlds=8,depth=2")]),
        ("--network-settings {width=8,depth=2},{width=16} --network mlp", "network_settings",
         [{"width": w, "depth": d, "encoding": "default"} for w, d in ((8, 2), (16, 1))]),
        ("--rule players=3,5 --rule target=50", "rules",
         [{"players": 3, "target": 50}, {"players": 5, "target": 50}]),
        ("--rule card_points=QS:10,JD:-10", "rules", [{"card_points": {"QS": 10, "JD": -10}}]),
        ("--method ppo,lookahead", "method", ["ppo", "lookahead"]),
        ("--gamma '0, 1'", "gamma", [0, 1]),
        ("--opponents [a/b],[a-b],[A/b]", "opponents", [("a/b",), ("a-b",), ("A/b",)]),
    ],
)  # fmt: skip
def test_any_setting_takes_a_list(planned, flags, name, values):
    assert [getattr(each, name) for each in planned(*shlex.split(flags)).values()] == values


def test_a_path_with_a_comma_is_one_value(planned, untrained, tmp_path):
    shutil.copytree(untrained, tmp_path / "a,b")
    assert [each.start_from for each in planned("--start-from", "a,b").values()] == ["a,b"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--seeds 0", "from 1 to 1,000"),
        ("--seeds 600 --clip 0.1,0.2", "at most 1,000 runs"),
        ("--clip 0.1,wide", "clip must be a number"),
        ("--clip 0.1,", "clip must be a number"),
        ("--clip 0.1,0.10", "made twice"),
        ("--seed 0,1 --seeds 2", "made twice"),
        ("--deals 10,000", "ambiguous"),
        ("--deals 2,500", "ambiguous"),
        ("--deals 2.000", "may mark thousands"),
        ("--gamma 0,1", "ambiguous"),
        ("--method ppo,lookahead --clip 0.1", "clip is a setting of ppo"),
        ("--method auto", "Choose ppo or lookahead"),
        ("--rule players=3,30", "players"),
        ("--seeds 2 --workers 0", "workers must be"),
    ],
)
def test_a_bad_list_is_refused_before_anything_is_written(hearts, tmp_path, flags, message):
    code, _, errors = hearts("train", "--out", "s", *flags.split())
    assert (code, message in errors, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.slow
def test_a_sweep_resumes_and_grows_and_its_runs_are_ordinary_ones(hearts, tmp_path):
    def stop(row):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(BRIEF, "s/seed=0", watch=stop)
    (first,) = sweep(BRIEF, "s")
    both = sweep(BRIEF, "s", seeds=2, workers=1)
    assert [[row["deals"] for row in run.metrics] for run in both] == [[4, 8], [4, 8]]
    assert weights([first]) == weights([train(BRIEF, "alone")]) != weights(both[1:])

    with pytest.raises(FileError, match="seed=0 holds a run that differs in deals"):
        sweep(Settings(**vars(BRIEF) | {"deals": 9}), "s")
    with pytest.raises(FileError, match="holds a single run"):
        sweep(BRIEF, "alone")


@pytest.mark.slow
def test_a_second_value_adds_runs_and_repeats_none(tmp_path):
    (first,) = sweep(replace(BRIEF, clip=0.1), tmp_path)
    both = sweep(BRIEF, tmp_path, vary={"clip": [0.1, 0.3]}, workers=1)
    assert [run.folder.name for run in both] == [first.folder.name, "clip=0.3_seed=0"]
    with pytest.raises(HeartsError, match="began with the parts"):
        sweep(replace(BRIEF, clip=0.1), tmp_path, parts=Parts(reward=lambda deals: deals.tricks))


@pytest.mark.slow
def test_a_run_that_fails_leaves_the_others(tmp_path):
    ended = []
    with pytest.raises(HeartsError, match=r"2 of the 4 runs failed.\n.*and 1 more: .*'dukc'"):
        sweep(
            BRIEF,
            tmp_path,
            vary={"opponents": [["dukc"], ["self"]]},
            seeds=2,
            workers=1,
            watch=lambda run, *_: ended.append(run.metrics[-1]["deals"]),
        )
    assert ended == [8, 8]


@pytest.mark.slow
@pytest.mark.parametrize("where", [{"workers": 2}, {"ray": "local", "workers": 1}], ids=str)
def test_where_a_sweep_runs_changes_no_weight(where, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    there = sweep(BRIEF, "there", seeds=where["workers"], **where)
    assert weights(there) == weights(sweep(BRIEF, "here", seeds=where["workers"], workers=1))


def test_a_worker_without_the_disk_says_so(tmp_path, monkeypatch):
    do = sweeps._Training.do

    def elsewhere(*arguments):
        shutil.rmtree(tmp_path / "s")
        return do(*arguments)

    monkeypatch.setattr(sweeps._Training, "do", elsewhere)
    with pytest.raises(FileError, match="A worker cannot see"):
        sweep(BRIEF, tmp_path / "s")


def test_each_run_starts_from_its_own_copy_of_a_loss_term(tmp_path):
    class Counting:
        calls = 0

        def __call__(self, batch):
            self.calls += 1
            return 0 * batch.values.mean() + self.calls

    runs = sweep(BRIEF, tmp_path, seeds=2, workers=1, parts=Parts(losses={"calls": Counting()}))
    assert [run.metrics[0]["calls"] for run in runs] == [1, 1]
