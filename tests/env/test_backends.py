"""NumPy and Numba, with one thread or two, are the same engine."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from hearts_env import IllegalActionError, Tables, variant, variant_names
from hearts_env.engine.backends.numba import threads
from hearts_env.engine.backends.numpy import batch as numpy_batch
from helpers import EVERY_SEATING, random_actions, random_rules, whole_state

NAMED = [variant(name, players=players) for name, players in EVERY_SEATING]


def assert_same_games(first, second, rng, steps):
    for step in range(steps):
        actions, where = random_actions(first, rng), rng.random(len(first)) < 0.9
        seats = rng.integers(first.rules.players, size=len(first))
        seen = [
            [
                each.action_mask(),
                each.observe(),
                *each.observe_packed(seats),
                *(
                    each.play_out(step, where=~where)
                    if step % 40 == 39
                    else each.step(actions, where=where)
                ),
            ]
            for each in (first, second)
        ]
        for ours, theirs in zip(*seen, strict=True):
            assert ours.dtype == theirs.dtype
            assert (ours == theirs).all()
        if step % 20 == 0:
            assert whole_state(first) == whole_state(second)
            assert whole_state(first.view(seats)) == whole_state(second.view(seats))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("index", "rules"), list(enumerate(NAMED + [random_rules(s) for s in range(18)]))
)
def test_both_back_ends_play_the_same_games(index, rules, rng):
    settings = {
        "episode": ("match", "deal")[index % 2],
        "reward": ("relative", "points", "outcome")[index % 3],
        "pay": "deal" if index % 5 else "trick",
    }
    pair = [Tables(rules, 24, seed=index, backend=b, **settings) for b in ("numpy", "numba")]
    assert_same_games(*pair, rng, steps=141)


@pytest.mark.slow
@pytest.mark.parametrize("name", variant_names())
def test_two_threads_play_the_same_games_as_one(name, rng, monkeypatch):
    monkeypatch.setattr(threads, "WORK_FOR_A_THREAD", 0.1)
    monkeypatch.setattr(threads, "WORK_IN_A_CLAIM", 0.1)
    monkeypatch.setattr(threads, "REST_FOR_A_LOSS", 0)
    monkeypatch.setattr(threads._pool, "resting_until", 0)
    pair = [Tables(name, 33, seed=0, episode="match", backend="numba", threads=t) for t in (1, 2)]
    assert_same_games(*pair, rng, steps=121)


def test_numpy_blocks_change_nothing(rng, monkeypatch):
    monkeypatch.setattr(numpy_batch, "BLOCK", 4)
    assert_same_games(
        *(Tables("standard", 9, seed=0, backend=b) for b in ("numpy", "numba")), rng, 70
    )


@pytest.mark.slow
def test_an_illegal_action_in_the_last_threads_share_changes_no_table(rng):
    tables = Tables("standard", 2048, seed=0, backend="numba", threads=2)
    before, actions = tables.state(), random_actions(tables, rng)
    actions[-1] = tables.action_mask()[-1].argmin()
    with pytest.raises(IllegalActionError, match="table 2047"):
        tables.step(actions)
    assert (tables.state() == before).all()


def total_points(seed):
    return int(Tables("standard", 2048, seed=seed, threads=2).play_out().scores[:, 0].sum())


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threaded_tables_work_in_python_threads_and_after_a_fork():
    expected = [total_points(seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(total_points, range(4))) == expected
    with multiprocessing.get_context("fork").Pool(1) as forked:
        assert forked.map_async(total_points, range(4)).get(120) == expected


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


def test_importing_and_asking_for_help_load_nothing_heavy():
    heavy = "{'torch', 'numba', 'jax', 'scipy', 'ray', 'matplotlib', 'PIL'} & set(sys.modules)"
    code = f"import sys, hearts_env, hearts_app.cli as cli; cli.main([]); print({heavy})"
    assert python(code).endswith("set()\n")


def test_without_numba_auto_takes_numpy_and_numba_names_the_extra():
    output = python(
        "import sys; sys.modules['numba'] = None\n"
        "from hearts_env import *\n"
        "print(Tables().backend)\n"
        "try: Tables(backend='numba')\n"
        "except HeartsError as error: print(error)"
    )
    assert output.startswith("numpy\n")
    assert "hearts-env[fast]" in output
