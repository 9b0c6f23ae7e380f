"""TensorBoard logs and learning curves."""

import json
import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hearts_training import Run, Settings, loop, plot, resume, train


def logged(run):
    events = EventAccumulator(str(run.tensorboard_folder)).Reload()
    return {
        tag: [(e.step, e.value) for e in events.Scalars(tag)] for tag in events.Tags()["scalars"]
    }


def write_run(folder, margins, **settings):
    """A run with an evaluation after each 100 deals."""
    run = Run(folder)
    run.folder.mkdir()
    run.settings_file.write_text(Settings(**settings).to_toml())
    rows = [
        {"version": 1, "update": n, "deals": 100 * n, "seconds": 30 * n, "entropy": 1 / n}
        | {"moon_rate": 0, "margins": {"duck": {"margin": m, "ci95": [m - 0.5, m + 0.5]}}}
        for n, m in enumerate(margins, 1)
    ]
    run.metrics_file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return run


def bands(axes):
    return [{*map(tuple, band.get_paths()[0].vertices.round(2))} for band in axes.collections]


def test_tensorboard_shows_each_update_once_even_after_a_crash(tmp_path, monkeypatch):
    def crash(row):
        monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 1000)
        if row["update"] == 3:
            raise ZeroDivisionError

    settings = Settings(
        deals=16, tables=4, evaluations=1, evaluation_deals=2, evaluate_against=["duck"]
    )
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    with pytest.raises(ZeroDivisionError):
        train(settings, tmp_path, watch=crash)
    run = resume(tmp_path)
    scalars, rows = logged(run), run.metrics
    for tag in ("ppo/entropy", "ppo/kl", "ppo/explained_variance", "play/moon_rate"):
        name = tag.partition("/")[2]
        assert scalars[tag] == [(row["deals"], pytest.approx(row[name])) for row in rows]
    assert scalars["margin/duck"] == [(16, pytest.approx(rows[-1]["margins"]["duck"]["margin"]))]
    assert [axes.get_title() for axes in plot(run).axes] == [
        "margin over duck",
        "moon rate",
        "entropy",
    ]


def test_seeds_share_a_curve_and_every_band_is_an_interval(tmp_path):
    seeds = [
        write_run(tmp_path / f"seed-{seed}", margins, seed=seed)
        for seed, margins in enumerate([[0, 2, 9], [1, 6]])
    ]
    figure = plot(*seeds, write_run(tmp_path / "lone", [3], clip=0.1), seeds[0], x="minutes")
    margin = figure.axes[0]
    assert [line.get_xydata().tolist() for line in margin.lines] == [
        [[0.5, 0.5], [1, 4]],
        [[0.5, 3]],
    ]
    # Student's t for two seeds is 12.706, and their standard errors are 0.5 and 2.
    two_seeds = {(0.5, -5.85), (0.5, 6.85), (1, -21.41), (1, 29.41)}
    assert bands(margin) == [two_seeds, {(0.5, 2.5), (0.5, 3.5)}]
    labels = [each.get_text() for each in figure.legends[0].get_texts()]
    assert labels == ["clip=0.2 (2 seeds)", "clip=0.1"]
    axes = margin.get_xlabel(), margin.get_ylabel()
    assert axes == ("minutes of training", "points per seat per deal")
    figure = plot({"_$x^$": seeds})
    figure.savefig(tmp_path / "names stay text.png")


def test_the_command_writes_the_format_that_the_name_asks_for(hearts, tmp_path):
    write_run(tmp_path / "run", [1, 2])
    assert hearts("plot", "run")[:2] == (0, "Saved curves.png.\n")
    hearts("plot", "run", "--metrics", "Entropy,", "--out", "mine.PDF")
    starts = [(tmp_path / name).read_bytes()[:4] for name in ("curves.png", "mine.PDF")]
    assert starts == [b"\x89PNG", b"%PDF"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "nowhere is not a training run"),
        (["empty"], "empty has no updates"),
        (["damaged"], "metrics.jsonl is damaged"),
        (["run", "--metrics", "entorpy"], "Did you mean 'entropy'"),
        (["run", "--x", "hours"], "Choose from: deals, minutes, updates"),
        (["run", "--out", "curves.doc"], "ending in .png"),
        (["run", "--out", "no/curves.png"], "Cannot write"),
    ],
)
def test_what_cannot_be_plotted_is_named(arguments, message, hearts, tmp_path):
    write_run(tmp_path / "empty", [])
    damaged = Run(shutil.copytree(write_run(tmp_path / "run", [1]).folder, tmp_path / "damaged"))
    damaged.metrics_file.write_text(damaged.metrics_file.read_text().replace("100", '"many"'))
    code, _, errors = hearts("plot", *arguments)
    assert (code, errors.count("\n"), message in errors) == (2, 1, True)
