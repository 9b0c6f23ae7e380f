"""Commands that are stopped, or that meet a full disk, while they write."""

import gc
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from hearts_arena import record_games
from hearts_env.adapters.minari import storage
from hearts_env.records import jsonl, read_records, verify, write_records
from hearts_env.support.interrupts import STOP_SIGNALS, stop_requests
from hearts_env.support.processes import process_pool
from helpers import DATA, HEARTS, is_running, wait_until

RECORDS = DATA / "v1" / "records.jsonl"

# On Windows, getppid goes on giving the parent's id after it has ended.
PARENT_OF_A_WORKER = """
import os, signal, sys
from hearts_env.support.processes import process_pool

def as_on_windows():
    parent = os.getppid()
    os.getppid = lambda: parent

with process_pool(1, as_on_windows, "") as pool:
    pool.submit(signal.raise_signal, signal.SIGTERM).result()
    print(pool.submit(os.getpid).result(), flush=True)
    sys.stdin.read()
"""


def signalling(monkeypatch, module, name, number):
    """From now on, each call of a function first sends this process a signal."""
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: signal.raise_signal(number) or real(*given))


@pytest.fixture
def games(tmp_path):
    write_records(tmp_path / "games", record_games("duck", deals=10))
    return tmp_path / "games"


@pytest.fixture(params=STOP_SIGNALS)
def number(request):
    """A stop signal that is not ignored, even if the tests run under nohup or in the background."""
    before = signal.signal(request.param, signal.SIG_DFL)
    yield request.param
    signal.signal(request.param, before)


def test_a_stopped_recording_holds_the_games_so_far(hearts, monkeypatch, tmp_path, number):
    handlers = list(map(signal.getsignal, STOP_SIGNALS))
    signalling(monkeypatch, jsonl, "to_json", number)
    signalling(monkeypatch, os, "fsync", number)
    code, _, errors = hearts("record", "duck", "--deals", 9, "--out", "games.gz")
    assert (code, errors) == (130, "hearts: Stopped. Saved the first 1 game in games.gz.\n")
    assert [verify(read_records(each)) for each in tmp_path.iterdir()] == [1]
    assert list(map(signal.getsignal, STOP_SIGNALS)) == handlers


@pytest.mark.slow
def test_a_stopped_recording_ends_its_workers_at_once(hearts, monkeypatch):
    others = set(multiprocessing.active_children())
    signalling(monkeypatch, jsonl, "to_json", signal.SIGTERM)
    gc.disable()
    try:
        assert hearts("record", "duck", "--deals", 9, "--workers", 2, "--out", "games")[0] == 130
        assert set(multiprocessing.active_children()) <= others
    finally:
        gc.enable()


@pytest.mark.slow
def test_a_pool_can_be_ended_from_its_own_thread():
    block, ended = ExitStack(), []
    pool = block.enter_context(process_pool(1, int, ""))
    pool.submit(time.sleep, 0.2).add_done_callback(lambda _: ended.append(block.close()))
    wait_until(lambda: ended, seconds=60)


def test_sigterm_lets_any_command_clean_up(hearts, monkeypatch, tmp_path):
    signalling(monkeypatch, jsonl, "to_json", signal.SIGTERM)
    assert hearts("replay", RECORDS, "--save", "copy")[::2] == (130, "hearts: Stopped.\n")
    assert not list(tmp_path.iterdir())


def test_a_signal_that_comes_twice_at_once_is_one_request(monkeypatch):
    with stop_requests() as requests:
        for seconds in (100.0, 100.01, 103.0):
            monkeypatch.setattr(time, "monotonic", lambda now=seconds: now)
            signal.raise_signal(signal.SIGTERM)
    assert requests.count == 2


def test_a_signal_that_is_ignored_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with stop_requests() as requests:
            signal.raise_signal(signal.SIGHUP)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert requests.count == 0


@pytest.mark.slow
def test_an_export_is_unseen_until_it_is_whole(hearts, games, monkeypatch, tmp_path):
    import minari

    def stopped_after_a_batch(episodes, real=storage._batches):
        yield from real(episodes)
        assert minari.list_local_datasets() == {}
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(storage, "_batches", stopped_after_a_batch)
    code, _, errors = hearts("export", games, "--minari", "hearts/games-v0")
    assert (code, errors) == (130, "hearts: Stopped. No dataset was saved.\n")
    assert not list((tmp_path / "minari").iterdir())


@pytest.mark.slow
def test_an_export_to_a_full_disk_says_so_and_leaves_nothing(games, tmp_path):
    def limit_the_size_of_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    done = subprocess.run(
        [*HEARTS, "export", games, "--minari", "hearts/games-v0"],
        capture_output=True,
        text=True,
        preexec_fn=limit_the_size_of_files,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
    )
    folder = tmp_path / "minari" / "hearts" / "games-v0"
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert done.stderr.endswith(f"hearts: Cannot write {folder}: File too large.\n")
    assert not list((tmp_path / "minari").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_results_that_are_sent_to_a_full_disk_are_reported(hearts, monkeypatch):
    with open("/dev/full", "w") as full, monkeypatch.context() as patch:  # noqa: PTH123
        patch.setattr(sys, "stdout", full)
        code, _, errors = hearts("variants")
    assert (code, errors) == (2, "hearts: Cannot write the output: No space left on device.\n")


@pytest.mark.slow
def test_a_worker_outlasts_sigterm_but_not_its_parent():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", PARENT_OF_A_WORKER], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    try:
        wait_until(lambda: not is_running(worker.pid), seconds=20)
    finally:
        if is_running(worker.pid):
            worker.kill()
