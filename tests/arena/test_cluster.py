"""Joining a cluster that cannot see the agents' files."""

import shlex
import shutil
import socket
import subprocess
import sys

import pytest

from hearts_arena import Tournament
from hearts_arena.cluster import CHECKED_SERIES
from hearts_arena.workers import Workers
from hearts_env import HeartsError
from helpers import ROOT, without_timings

HEAD = """
import signal, sys
from hearts_arena.cluster import connected

with connected("local", 1) as ray:
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""


@pytest.mark.slow
def test_agents_reach_a_cluster_without_a_shared_disk(untrained, tmp_path, monkeypatch):
    files = shutil.copytree(untrained, tmp_path / "files")
    (files / "mine.py").write_text("from hearts_agents.scripted.baselines import DuckAgent as Mine")
    bot = shutil.copy(ROOT / "examples" / "low_card_bot.py", files)
    agents = [files, f"{files}/mine.py:Mine", f"exec:{shlex.join([sys.executable, bot])}"]
    games = Tournament(agents, deals=4, seatings="paired")
    here, doing = games.run(), Workers.doing

    def without_the_files(*arguments):
        shutil.rmtree(files)
        return doing(*arguments)

    monkeypatch.setattr(Workers, "doing", without_the_files)
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HEAD], text=True, **pipes) as head:
        there = games.run(ray=head.stdout.readline().strip())
    assert without_timings(there) == without_timings(here)


@pytest.mark.slow
def test_a_wrong_address_is_refused_at_once():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        for address in ("nonsense", f"127.0.0.1:{not_listening.getsockname()[1]}"):
            with pytest.raises(HeartsError, match="Cannot use Ray at"):
                Tournament(["duck", "random"], deals=1).run(ray=address)


def test_ray_is_not_started_in_a_version_that_was_not_checked(monkeypatch):
    ray = pytest.importorskip("ray")
    monkeypatch.setattr(ray, "__version__", "2.610.0")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("Ray was started"))
    with pytest.raises(HeartsError, match=r"this is 2\.610\.0\. Run: pip install"):
        Tournament(["duck", "random"], deals=1).run(ray="local")


def test_the_checked_version_is_the_one_that_is_installed_with_the_extra():
    major, minor, _ = CHECKED_SERIES.split(".")
    bound = f'"ray>={major}.{minor},<{major}.{int(minor) + 1}"'
    assert bound in (ROOT / "pyproject.toml").read_text("utf-8")
