"""Is A better than B?"""

import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import stats

from hearts_arena import Tournament
from hearts_training import Parts, Run, Settings, compare, train
from hearts_training.studies import comparing
from hearts_training.studies.groups import grouped
from hearts_training.studies.seed_statistics import difference, mean
from helpers import DATA

TRIALS, DEALS = 1000, 100


def simulated(rng, seeds, between_seeds, of_its_own, shared):
    """A group's margins, whose true mean is 0. Its seeds all suit some deals, and not others."""
    by_seed = between_seeds * rng.normal(size=(seeds, 1))
    by_deal = shared + of_its_own * rng.normal(size=DEALS)
    return by_seed + by_deal + 4 * rng.standard_t(5, (seeds, DEALS))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seeds", "between_seeds", "of_its_own"),
    [((5, 5), 0, 0), ((5, 5), 2, 0), ((5, 5), 0.2, 5), ((4, 10), 1, 2)],
    ids=["noise", "seeds matter", "deals matter", "both, unequal groups"],
)
def test_equal_groups_differ_one_time_in_twenty(rng, seeds, between_seeds, of_its_own):
    differed = missed = 0
    for _ in range(TRIALS):
        shared = 3 * rng.normal(size=DEALS)
        a, b = (simulated(rng, n, between_seeds, of_its_own, shared) for n in seeds)
        differed += difference(a, b).p < 0.05
        missed += np.prod(mean(a).interval) > 0
    assert 0.03 < differed / TRIALS < 0.07
    assert 0.03 < missed / TRIALS < 0.08


def test_it_is_welchs_test_or_the_paired_one_where_only_seeds_or_only_deals_vary(rng):
    a, b = rng.normal(size=(5, 1)), rng.normal(1, 3, size=(7, 1))
    welch = stats.ttest_ind(a[:, 0], b[:, 0], equal_var=False)
    paired = stats.ttest_rel(a[:, 0], b[:5, 0])
    for found, test in (
        (difference(a.repeat(9, 1), b.repeat(9, 1)), welch),
        (difference(a.T.repeat(3, 0), b[:5].T.repeat(4, 0)), paired),
    ):
        assert [found.p, *found.interval] == pytest.approx(
            [test.pvalue, *test.confidence_interval()]
        )


def test_no_spread_is_no_failure():
    same = np.full((2, 3), 0.1)
    assert [difference(same, same).p, difference(same, same + 1).p] == [1, 0]
    assert mean(same[:1]).interval is mean(same[:, :1]).interval is None


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two untrained seeds of each of two widths."""
    folder = tmp_path_factory.mktemp("runs")
    for width in (4, 8):
        for seed in (0, 1):
            plain = {"network": "mlp", "network_settings": {"width": width}}
            train(Settings(deals=0, seed=seed, **plain), folder / f"w{width}" / str(seed))
    return folder


@pytest.fixture
def here(runs, hearts, tmp_path):
    shutil.copytree(runs, tmp_path, dirs_exist_ok=True)
    return lambda *more: hearts("compare", "--against", "duck", "--deals", 6, *more)


def test_each_run_plays_the_deals_of_a_tournament_in_any_order(runs, monkeypatch):
    found = compare([runs / "w4", runs / "w8"], "duck", deals=6, seed=3)
    assert list(found.margins) == ["network_settings.width=4", "network_settings.width=8"]
    alone = Tournament([runs / "w8" / "1", "duck"], deals=6, seed=3).run().deals["margin"]
    assert found.margins["network_settings.width=8"][1].tolist() == alone.tolist()
    a, b = (group["margin"] for group in found.groups)
    assert found.differences[0]["difference"] == pytest.approx(a - b)

    monkeypatch.setattr(comparing, "RUNS_IN_A_TOURNAMENT", 3)
    turned = compare([runs / "w8", runs / "w4", runs / "w4" / "0"], "duck", deals=6, seed=3)
    assert turned.groups == found.groups[::-1]


def test_groups_are_named_by_what_sets_them_apart(tmp_path, monkeypatch):
    def names(*settings):
        folders = [tmp_path / f"r{index}" for index in range(len(settings))]
        for folder, each in zip(folders, settings, strict=True):
            folder.mkdir(exist_ok=True)
            Run(folder).settings_file.write_text(Settings(**each).to_toml())
        return {name: len(runs) for name, runs in grouped([f.name for f in folders]).items()}

    monkeypatch.chdir(tmp_path)
    assert names({}, {"seed": 1}) == {"r*": 2}
    assert names({}, {"rules": {"target": 50}}, {"seed": 4, "rules": {"target": 100}}) == {
        "rules.target=100": 2,
        "rules.target=50": 1,
    }
    assert names({"network": "rules_scorer"}, {"network": "Rules-Scorer", "seed": 1}) == {"r*": 2}
    assert names({"clip": 0.1}, {"method": "lookahead"}) == {
        "method=ppo clip=0.1": 1,
        "method=lookahead": 1,
    }
    assert names({"start_from": "x" * 60}, {}) == {"r0": 1, "r1": 1}


def test_the_json_keeps_the_keys_of_its_first_version(here):
    def keys(found):
        return {*found}, {*found["groups"][0]}, {*found["differences"][0]}

    stored = json.loads((DATA / "v2" / "comparison.json").read_text())
    assert keys(json.loads(here("w4", "w8", "--json")[1])) == keys(stored)


def test_every_format_holds_the_same_figures_and_names_stay_text(here, tmp_path):
    name = r"=a|b_$\input{x}%"
    (tmp_path / "w4").rename(tmp_path / name)
    code, printed, _ = here(name, "w8", "--by", "folder", "--format", "LaTeX", "--out", "t")
    saved = {path.suffix: path.read_text() for path in (tmp_path / "t").iterdir()}
    assert (code, printed) == (0, saved[".tex"])
    (pair,) = json.loads(saved[".json"])["differences"]
    low, high = pair["ci95"]
    assert r"=a\textbar{}b\_\$\textbackslash{}input\{x\}\% & w8 & " in printed
    assert f"${low:+.2f}$ to ${high:+.2f}$" in printed
    row = (
        rf"| =a\|b\_\$\\input{{x}}% | w8 | {pair['difference']:+.2f} | {low:+.2f} to {high:+.2f} |"
    )
    assert row in saved[".md"]
    last = list(csv.DictReader(saved[".csv"].splitlines()))[-1]
    assert (last["group"], last["minus"], float(last["ci95_low"])) == (f"'{name}", "w8", low)


def test_one_seed_gets_no_interval_and_no_verdict(here):
    output = here("w4/0", "w8")[1]
    assert re.search(r"width=8 +[-+][\d.]+ +- +- +-\n", output)
    assert "One seed gives no interval" in output


def test_a_copy_or_an_unfinished_run_is_no_seed_and_every_table_says_so(here, tmp_path):
    shutil.copytree(tmp_path / "w4" / "0", tmp_path / "w4" / "copy")
    for seed in (0, 1):
        stopped = Run(f"w8/{seed}")
        stopped.write(replace(stopped.settings, deals=50), stopped.read()[1])
    assert here("w4", "w8", "--by", "folder", "--out", "t")[0] == 0
    groups = json.loads((tmp_path / "t" / "comparison.json").read_text())["groups"]
    assert {each["name"]: each["seeds"] for each in groups} == {
        "w4": 2,
        "w4/copy (repeats w4/0)": 1,
        "w8/0 (unfinished)": 1,
        "w8/1 (unfinished)": 1,
    }
    for path in (tmp_path / "t").iterdir():
        assert "(repeats w4/0)" in path.read_text()
        assert "(unfinished)" in path.read_text()


def test_a_group_of_different_experiments_says_so(runs):
    assert [*grouped({"all": [runs / "w4", runs / "w8"]})] == [
        "all (mixed: network_settings.width)"
    ]


def test_runs_with_other_parts_are_other_experiments(tmp_path):
    for seed, optimizer in enumerate([None, torch.optim.Adam, torch.optim.Adam, torch.optim.SGD]):
        train(Settings(deals=0, seed=seed), tmp_path / str(seed), parts=Parts(optimizer=optimizer))
    groups = grouped(tmp_path)
    assert [*map(len, groups.values())] == [1, 2, 1]
    assert all(name.startswith("code.optimizer=") for name in groups)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "nowhere is not a training run"),
        ("w4 --against dukc", "Did you mean 'duck'"),
        ("w4 w8", "Say which rules they all play"),
        ("w4 --variant domino", "cannot play domino"),
        ("w4 --rule players=3", "Name it with --variant"),
        ("w4 w4/0 --by folder", "is in two groups"),
        ("w4 --format word", "invalid choice"),
    ],
)
def test_what_cannot_be_compared_is_named(here, arguments, message):
    other = Run("w8/0")
    other.settings_file.write_text(replace(other.settings, variant="omnibus").to_toml())
    code, output, errors = here(*arguments.split())
    assert (code, output, errors.count("\n"), message in errors) == (2, "", 1, True)


NETWORK = """
from hearts_agents.neural.networks import Perceptron

class Mine(Perceptron):
    pass
"""


def test_the_printed_command_names_a_network_of_ones_own_which_never_runs_unasked(hearts, tmp_path):
    (tmp_path / "net.py").write_text(NETWORK)
    flags = "--seeds 2 --workers 1 --deals 0 --network net.py:Mine --out s"
    printed = hearts("train", *flags.split())[1].partition("hearts ")[2].split()
    assert hearts(*printed, "--deals", 2)[0] == 0
    assert "add --network net.py" in hearts(*printed[:-1])[2]
