"""What differs from one machine to the next: locks, quotas, pipes, clocks and open files."""

import errno
import fcntl
import gzip
import os
import threading
from pathlib import Path

import pytest

from hearts_env import FileError
from hearts_env.support import files, machine
from helpers import DATA

RECORDS = DATA / "v1" / "records.jsonl"


@pytest.fixture
def pipe():
    """Gives the path of a pipe that holds some bytes, as a shell's `<(...)` does."""
    reading, writing = os.pipe()

    def feed(content):
        with os.fdopen(writing, "wb") as file:
            file.write(content)

    def holding(content):
        threading.Thread(target=feed, args=[content], daemon=True).start()
        return f"/dev/fd/{reading}"

    yield holding
    os.close(reading)


@pytest.mark.parametrize("packed", [bytes, gzip.compress, lambda b: b.decode().encode("utf-16")])
def test_replay_prints_verifies_and_saves_from_one_pipe(hearts, pipe, packed, tmp_path):
    source = pipe(packed(RECORDS.read_bytes()))
    code, output, _ = hearts("replay", source, "--game", 2, "--verify", "--save", "g.jsonl")
    assert (code, output[:7]) == (0, "Game 2:")
    assert output.endswith("4 games replay exactly.\nSaved g.jsonl.\n")
    assert (tmp_path / "g.jsonl").read_text() == RECORDS.read_text()


@pytest.mark.parametrize("content", [b"", RECORDS.read_bytes() + b"0 1 2"], ids=["empty", "bad"])
def test_nothing_is_saved_from_an_empty_or_bad_pipe(hearts, pipe, content, tmp_path):
    assert hearts("replay", pipe(content), "--save", "g.jsonl")[:2] == (2, "")
    assert not list(tmp_path.iterdir())


def test_a_settings_file_may_be_a_pipe(hearts, pipe):
    source = pipe(b'agents = ["duck", "random"]\r\ndeals = 2\r\n')
    assert hearts("tournament", "--config", source)[1].startswith("standard: 2 deals")


@pytest.mark.parametrize(
    ("number", "code"), [(errno.ENOLCK, 0), (errno.EOPNOTSUPP, 0), (errno.EIO, 2)]
)
def test_a_file_system_without_locks_gets_a_notice(
    hearts, monkeypatch, caplog, tmp_path, number, code
):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert hearts("tournament", "duck", "random", "--deals", 2, "--out", "t")[0] == code
    went_on = (tmp_path / "t" / "results.json").exists()
    assert went_on == ("t is on a file system without locks" in caplog.text) == (code == 0)


@pytest.mark.parametrize(
    ("quota", "cores"), [("max 100000", 8), ("150000 100000", 2), ("9000000 100000", 8)]
)
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, quota, cores):
    (tmp_path / "cpu.max").write_text(f"{quota}\n")
    monkeypatch.setattr(machine, "_CONTAINER_LIMITS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    assert machine.usable_cores() == cores


def test_a_save_waits_for_a_reader_as_windows_demands(monkeypatch, tmp_path):
    def replace(source, target, real=Path.replace):
        if next(held_open):
            raise PermissionError(errno.EACCES, "Access is denied")
        real(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    held_open = iter([True, True, False])
    files.write_whole(tmp_path / "metrics", "first")

    monkeypatch.setattr(files, "SECONDS_TO_OUTLAST_A_READER", 0.05)
    held_open = iter([True] * 100)
    with pytest.raises(FileError, match=r"Access is denied\. Close any program"):
        files.write_whole(tmp_path / "metrics", "second")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["first"]
