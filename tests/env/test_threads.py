"""When helper threads are used, and that they never hold the caller up."""

import sys
import time

import pytest

from hearts_env import IllegalActionError, Tables
from hearts_env.engine.backends.numba import threads
from helpers import random_actions


@pytest.fixture
def lent(monkeypatch):
    """The jobs given to helpers that never run."""
    jobs = []
    monkeypatch.setattr(threads, "_pool", threads._Pool())
    monkeypatch.setattr(threads._pool, "lend", lambda helper, job: jobs.append(job))
    return jobs


@pytest.fixture
def call(monkeypatch):
    """Shares 1,000 rows on clocks of our own, with the caller's rows, work and wait given."""
    clocks = {"wall": 100.0, "thread": 0.0}
    monkeypatch.setattr(time, "perf_counter", lambda: clocks["wall"])
    monkeypatch.setattr(time, "thread_time", lambda: clocks["thread"])

    def kernel(shares, own_rows, worked, waited):
        if len(counters := shares[2]):
            counters[threads.OPEN] = 1
            counters[threads.LINE + threads.FINISHED :: threads.LINE] = own_rows, 1000 - own_rows
        clocks["wall"] += worked + waited
        clocks["thread"] += worked

    return lambda own_rows, worked, waited=0: threads.share(
        kernel, 1000, 1.0, 2, own_rows, worked, waited
    )


def test_a_helper_that_never_runs_holds_nothing_up(lent):
    starved, alone = (Tables("standard", 2048, seed=0, threads=t).play_out() for t in (2, 1))
    assert (len(lent), starved.scores.tolist()) == (1, alone.scores.tolist())


def test_a_helper_does_nothing_after_the_caller_has_refused_an_action(lent, rng):
    tables = Tables("standard", 8192, seed=0, threads=2)
    before, actions = tables.hands(), random_actions(tables, rng)
    actions[0] = tables.action_mask()[0].argmin()
    threads._pool.resting_until = 0
    lent.clear()
    with pytest.raises(IllegalActionError, match="table 0"):
        tables.step(actions)
    threads._run(*lent[0])
    assert (tables.hands() == before).all()


def test_helpers_that_save_time_are_kept_through_a_stall(lent, call):
    for number in range(200):
        call(own_rows=500, worked=0.0005, waited=0.004 * (number == 100))
    assert len(lent) == 200


@pytest.mark.parametrize(("own_rows", "waited"), [(900, 0), (500, 0.001)])
def test_helpers_that_cost_time_rest_and_are_tried_again(lent, call, own_rows, waited):
    for _ in range(2000):
        call(own_rows, worked=0.0005, waited=waited)
    assert 4 < len(lent) < 400


def test_a_coarse_clock_on_windows_does_not_make_work_look_like_a_wait(lent, call, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(time, "thread_time", lambda: 0.015625)  # between two of its ticks
    for _ in range(10):
        call(own_rows=500, worked=0.0005)
    assert len(lent) == 10
