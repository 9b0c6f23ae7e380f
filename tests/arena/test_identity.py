"""Which agents may reuse a folder's results, and what is said when that cannot be known."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import hearts_env
from hearts_agents.scripted.baselines import DuckAgent
from hearts_arena import Results, Tournament
from hearts_env import Agent, FileError, make_agent
from helpers import DATA, without_timings

BOT = """#!{python}
import json, sys
log = open(sys.argv[1], sys.argv[2]) if sys.argv[2:] else sys.stderr
for line in sys.stdin:
    views = json.loads(line).get("views", [])
    log.write("asked\\n" * len(views))
    print(json.dumps({{"name": "", "actions": [v["legal"][{place}] for v in views]}}), flush=True)
"""


@pytest.fixture(autouse=True)
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "bot"
    path.write_text(BOT.format(python=sys.executable, place=0))
    path.chmod(0o755)
    return path


def play(agent):
    agents = {"it": agent, "duck": "duck", "twin": "duck"}
    return without_timings(Tournament(agents, deals=2, format="gauntlet").run("out"))


def test_shipped_agents_resume_in_silence_unless_the_release_differs(caplog, monkeypatch):
    play("random")
    caplog.clear()
    play("random")
    assert not caplog.text
    monkeypatch.setattr(hearts_env, "__version__", "9.0")
    play("random")
    assert "They come from hearts-env 0." in caplog.text


def test_reusing_a_python_objects_results_is_mentioned_and_its_fingerprint_is_checked(caplog):
    agent = DuckAgent()
    agent.fingerprint = "first"
    play(agent)
    assert "Reusing" not in caplog.text
    play(agent)
    assert "Reusing the results in out. Whatever it reads from outside" in caplog.text
    agent.fingerprint = "second"
    with pytest.raises(FileError, match="as it changed"):
        play(agent)


class Preferring(Agent):
    def __init__(self, order):
        self.order, self.calls = order, 0

    def act(self, view, rng):
        self.calls += 1
        return np.where(view.action_mask(), self.order, -np.inf).argmax(1)


def test_a_python_object_resumes_as_it_began_or_as_play_left_it():
    used = Preferring(np.arange(52))
    first = play(used)
    assert play(used) == first
    assert play(Preferring(np.arange(52))) == first


def test_another_python_object_of_the_same_name_is_refused(monkeypatch):
    agent = Preferring(np.arange(52))
    first = play(agent)
    agent.order[3] = 99
    with pytest.raises(FileError, match="it was a Python object with other code or data"):
        play(agent)
    with monkeypatch.context() as edited:
        edited.setattr(Preferring, "act", lambda self, view, rng: view.random_actions(rng))
        with pytest.raises(FileError, match="other code or data"):
            play(Preferring(np.arange(52)))
    assert play(Preferring(np.arange(52))) == first


def test_our_own_objects_are_told_apart_by_their_settings():
    assert play(make_agent("mc:worlds=2")) == play(make_agent("mc:worlds=2"))
    with pytest.raises(FileError, match="different tournament"):
        play(make_agent("mc:worlds=3"))


def test_a_bot_resumes_as_an_object_too():
    assert play(make_agent("exec:./bot")) == play(make_agent("exec:./bot"))


def test_a_released_folder_without_digests_resumes_with_a_notice(caplog):
    first, file = play(DuckAgent()), Path("out/agents.json")
    file.write_text(json.dumps({"version": 1, "files": json.loads(file.read_text())["files"]}))
    assert play(DuckAgent()) == first
    assert "it is a Python object, and how it plays cannot be checked" in caplog.text


@pytest.mark.parametrize("command", ["{bot}", "./bot", "bot", "{python} bot"])
@pytest.mark.parametrize("edit", [lambda text: text.replace("[0]", "[-1]"), "{}# more".format])
def test_an_edited_bot_is_refused_however_it_is_named(bot, command, edit, monkeypatch, caplog):
    monkeypatch.setenv("PATH", str(bot.parent), prepend=":")
    spec = "exec:" + command.format(bot=shlex.quote(str(bot)), python=shlex.quote(sys.executable))
    assert play(spec) == play(spec)
    assert "Whatever it reads besides" in caplog.text
    bot.write_text(edit(bot.read_text()))
    with pytest.raises(FileError, match="bot of it changed"):
        play(spec)


@pytest.mark.parametrize(("before", "mode"), [(None, "a"), ("", "a"), ("old", "a"), ("old", "w")])
def test_a_bot_with_a_log_resumes(before, mode):
    if before is not None:
        Path("log").write_text(before)
    first = play(f"exec:./bot log {mode}")
    assert play(f"exec:./bot log {mode}") == first
    next(Path("out/chunks").iterdir()).unlink()
    assert play(f"exec:./bot log {mode}") == first


@pytest.mark.slow
def test_two_workers_lose_no_line_of_a_log():
    lines = []
    for workers in (1, 2):
        Path("log").write_text("old\n")
        Tournament(["exec:./bot log a", "duck"], deals=30).run(workers=workers)
        lines.append(Path("log").read_text().count("\n"))
    assert lines[0] == lines[1] > 1000


@pytest.mark.parametrize("edited", ["near.py", "tools/far.py", "tools/__init__.py"])
def test_an_edited_helper_is_refused_even_if_it_is_imported_late(edited):
    Path("tools").mkdir()
    files = {
        "mine.py": "from hearts_agents.scripted.baselines import DuckAgent\n"
        "def late():\n    import near",
        "near.py": "import tools",
        "tools/__init__.py": "from . import far",
        "tools/far.py": "",
        "unrelated.py": "",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    first = play("mine.py:DuckAgent")
    Path("unrelated.py").write_text("EDITED = True")
    assert play("mine.py:DuckAgent") == first
    Path(edited).write_text(f"{files[edited]}\nEDITED = True")
    with pytest.raises(FileError, match=f"as {edited} of it changed"):
        play("mine.py:DuckAgent")


@pytest.mark.parametrize("stored", ["v1/own-agents/results", "v2/own-agents-results"])
def test_stored_folders_of_a_python_file_and_a_bot_resume(stored, tmp_path):
    shutil.copytree(DATA / "v1" / "own-agents", tmp_path, dirs_exist_ok=True)
    folder = shutil.copytree(DATA / stored, tmp_path / "out")
    if (hashes := folder / "agents.json").exists():
        found = json.loads(hashes.read_text())
        del found["files"]["exec:python3 bot.py"]["python3"]  # Each machine has its own.
        hashes.write_text(json.dumps(found))
    then = [pair["margin"] for pair in json.loads((folder / "results.json").read_text())["pairs"]]
    agents = ["mine.py:Mine", "exec:python3 bot.py", "duck", "random"]
    rules = hearts_env.variant(players=3)
    tournament = Tournament(agents, rules, format="mixed", deals=3)
    assert [pair["margin"] for pair in tournament.run(folder).pairs] == then
    assert (Results.load(folder).pairs[0]["points_a"] is None) == stored.startswith("v1")
    Path("mine.py").write_text(Path("mine.py").read_text() + "# edited")
    with pytest.raises(FileError, match="agents' files"):
        tournament.run(folder)


def test_the_first_version_of_a_chunk_gives_the_points_of_each_pair():
    for pair in Results.load(DATA / "v1" / "tournament").pairs:
        assert pair["points_b"] - pair["points_a"] == pytest.approx(pair["margin"])


def test_a_newer_chunk_is_refused_and_kept():
    play("random")
    np.savez(next(Path("out/chunks").iterdir()), version=99)
    with pytest.raises(FileError, match="format version 99"):
        play("random")
