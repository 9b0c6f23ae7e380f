"""Reports, resuming and workers."""

import csv
import json
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pandas as pd
import psutil
import pytest

from hearts_arena import Results, Tournament
from hearts_arena.tournament import games
from hearts_env import FileError
from hearts_env.support.files import locked
from helpers import HEARTS, is_running, run_hearts, wait_until, without_timings

SMALL = Tournament(["duck", "random"], deals=400)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.texts.append(data)


def test_reports_load_and_names_stay_text(tmp_path):
    names = ["<script>alert(1)</script>", '=cmd|"x",y', "{{ 7 * 7 }}\x1b[2J"]
    results = Tournament(
        dict(zip(names, ["duck", "random", "heuristic"], strict=True)), deals=5
    ).run(tmp_path)
    assert json.loads((tmp_path / "results.json").read_text()) == Results.load(tmp_path).to_dict()
    assert pd.read_csv(tmp_path / "pairs.csv").margin.tolist() == pytest.approx(
        [p["margin"] for p in results.pairs]
    )
    for name in ("standings", "pairs", "deals"):
        cells = {
            cell
            for row in csv.reader((tmp_path / f"{name}.csv").read_text().splitlines())
            for cell in row
        }
        assert f"'{names[1]}" in cells
        assert names[1] not in cells
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"script", "src", "href", "link"}
    assert {*names[:2], "{{ 7 * 7 }}\\x1b[2J"} <= set(page.texts)
    assert "\x1b" not in str(results)


def test_running_again_plays_only_the_missing_and_damaged_chunks(tmp_path, monkeypatch):
    whole, played = SMALL.run(tmp_path), []
    first, second, _ = sorted((tmp_path / "chunks").iterdir())
    first.unlink()
    second.write_bytes(second.read_bytes()[:300])
    with pytest.raises(FileError, match="unfinished"):
        Results.load(tmp_path)
    monkeypatch.setattr(
        games.Job, "do", lambda job, chunk: played.append(chunk) or games.play_chunk(job, chunk)
    )
    assert without_timings(SMALL.run(tmp_path)) == without_timings(whole)
    assert len(played) == 2


def test_a_folder_of_another_tournament_or_in_use_is_refused(tmp_path):
    tournament = replace(SMALL, deals=2)
    tournament.run(tmp_path / "t")
    before = (tmp_path / "t" / "results.json").read_text()
    with pytest.raises(FileError, match="different tournament: it differs in seed"):
        replace(tournament, seed=1).run(tmp_path / "t")
    with locked(tmp_path / "t"), pytest.raises(FileError, match="in use"):
        tournament.run(tmp_path / "t")
    with pytest.raises(FileError, match="not empty"):
        tournament.run(tmp_path)
    assert (tmp_path / "t" / "results.json").read_text() == before


def test_an_agent_whose_file_changed_is_a_different_tournament(tmp_path):
    agent = tmp_path / "mine.py"
    tournament = Tournament([f"{agent}:DuckAgent", "random"], deals=2)
    agent.write_text("from hearts_agents.scripted.baselines import DuckAgent")
    tournament.run(tmp_path / "t")
    agent.write_text("from hearts_agents.scripted.baselines import RandomAgent as DuckAgent")
    with pytest.raises(FileError, match="agents' files"):
        tournament.run(tmp_path / "t")


ARGUMENTS = [
    "tournament",
    "heuristic",
    "random",
    "duck",
    "--precision",
    "0.2",
    "--records",
    "--json",
]


@pytest.fixture(scope="module")
def one_worker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one-worker")
    return outcome(run_hearts(*ARGUMENTS, "--out", folder).stdout, folder)


def outcome(printed, folder):
    return without_timings(json.loads(printed)), hash((folder / "records.jsonl").read_text())


def started(folder, *flags):
    """A tournament that has finished a chunk, and the processes that it has started."""
    process = subprocess.Popen(
        [*HEARTS, *ARGUMENTS, "--out", folder, *flags], stdout=subprocess.PIPE
    )
    wait_until(lambda: any(folder.glob("chunks/*.npz")))
    return process, psutil.Process(process.pid).children(recursive=True)


@pytest.mark.slow
def test_two_workers_killed_and_resumed_give_the_same_results(one_worker, tmp_path):
    process, children = started(tmp_path, "--workers", "2")
    process.kill()
    process.communicate()
    wait_until(lambda: not any(is_running(child.pid) for child in children))
    assert not (tmp_path / "results.json").exists()
    assert (
        outcome(run_hearts(*ARGUMENTS, "--out", tmp_path, "--workers", 2).stdout, tmp_path)
        == one_worker
    )


@pytest.mark.slow
def test_ray_stays_on_loopback_and_gives_the_same_results_when_a_worker_is_killed(
    one_worker, tmp_path
):
    process, children = started(tmp_path, "--ray", "local", "--workers", "2")
    children = [child for child in children if is_running(child.pid)]
    addresses = {each.laddr.ip for child in children for each in child.net_connections()}
    assert addresses
    assert all(address.endswith(("127.0.0.1", "::1")) for address in addresses)

    def kill_a_busy_worker():
        busy = [
            each
            for each in children
            if is_running(each.pid) and "ray::_do" in "".join(each.cmdline())
        ]
        return busy and (busy[0].kill() or True)

    wait_until(kill_a_busy_worker)
    assert outcome(process.communicate(timeout=300)[0], tmp_path) == one_worker
    wait_until(lambda: not any(is_running(child.pid) for child in children))


def test_a_csv_tells_spreadsheets_its_encoding_only_where_it_matters(tmp_path):
    for folder, name, start in (
        ("plain", "Zoe", b"name,"),
        ("accent", "Zoë 龙", b"\xef\xbb\xbfname,"),
    ):
        Tournament({name: "duck", "b": "random"}, deals=2).run(tmp_path / folder)
        assert (tmp_path / folder / "standings.csv").read_bytes().startswith(start)
        assert pd.read_csv(tmp_path / folder / "deals.csv").a[0] == name


def test_records_that_repeat_are_counted(tmp_path, caplog):
    Tournament(["random", "random"], deals=3, records=True).run(tmp_path / "luck")
    assert "differ" not in caplog.text
    Tournament(["duck", "duck", "duck"], deals=3, records=True).run(tmp_path / "alike")
    assert "Only 3 of the 126 games" in caplog.text
