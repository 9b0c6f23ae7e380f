"""Agents that break rules or take their time: asking again, substituting, and saving moves."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest

from hearts_arena import Results, Tournament
from hearts_arena.tournament import answers
from hearts_env import Agent, AgentError, BadChoiceError, FileError, SimpleAgent
from hearts_env.records import read_records, verify
from helpers import DATA, HEARTS, Game, wait_until, without_timings

BOT = """
import json, sys
for line in sys.stdin:
    views = json.loads(line).get("views", [])
    open("heard", "a").write(line)
    actions = [view["legal"][0] if len(view.get("refused", ())) == 2 else "?" for view in views]
    print(json.dumps({"name": "late", "actions": actions} | json.loads(sys.argv[1])), flush=True)
"""
SLOW_FILE = """
import os, time
from hearts_arena.tournament import answers
from hearts_env import SimpleAgent

answers.SECONDS_BETWEEN_SAVES = answers.SECONDS_FOR_A_PIECE = 0.05

class Slow(SimpleAgent):
    def choose(self, turn, rng):
        open("calls", "a").write(".")
        time.sleep(float(os.environ.get("PAUSE", 0)))
        return rng.choice(turn.legal)
"""


class Scripted(SimpleAgent):
    def __init__(self, *replies, retries):
        self.replies, self.retries = replies, retries

    def choose(self, turn, rng):
        self.told = turn.refused
        return self.replies[len(turn.refused)]


class Sloppy(SimpleAgent):
    """Draws its answers, of which some are nonsense, and fails at the calls in `failing`."""

    def __init__(self, failing=(), rows_at_once=1, retries=0):
        self.failing, self.rows_at_once, self.retries = failing, rows_at_once, retries
        self.calls = self.bad = 0

    def choose(self, turn, rng):
        self.calls += 1
        if self.calls in self.failing:
            raise ConnectionError
        self.bad += (bad := rng.random() < 0.2)
        return "pass the salt" if bad else rng.choice(turn.legal)


class AlwaysTheAce(Agent):
    def act(self, view, rng):
        return [51] * len(view)


def tournament(agent, **settings):
    return Tournament({"mine": agent, "dice": "random"}, deals=2, seatings="paired", **settings)


def test_an_illegal_answer_is_told_why_and_asked_again(rng):
    view = Game("standard", "2C 3H 4H", "AC KC AH", "3C 2H 5H").play("2C").view()
    agent = Scripted("the king", "AH", "kc", retries=2)
    assert view.rules.action_names[agent.act(view, rng)[0]] == "KC"
    assert agent.told == [
        ("the king", "You answered 'the king', which is no action."),
        ("AH", f"You chose AH, which is illegal: {view.why_illegal(38)}."),
    ]
    with pytest.raises(BadChoiceError, match="It chose AH, which is illegal"):
        Scripted("the king", "AH", "kc", retries=1).act(view, rng)


def test_a_bot_chooses_its_retries_and_the_size_of_its_requests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text(BOT)

    def run(**wishes):
        spec = f"exec:{shlex.join([sys.executable, 'bot.py', json.dumps(wishes)])}"
        return tournament(spec, on_illegal="substitute").run().agents[0]["illegal"]

    assert run(retries=2, most_views=3) == 0
    requests = map(json.loads, (tmp_path / "heard").read_text().splitlines()[1:])
    assert max(len(each["views"]) for each in requests) <= 3
    assert run(retries=1) > 50
    with pytest.raises(AgentError, match="bad greeting: most_views must be"):
        run(most_views=0)


def test_substitutes_are_legal_and_every_report_counts_them(tmp_path):
    with pytest.raises(AgentError, match=r"mine failed in deal .*'pass the salt'"):
        tournament(Sloppy()).run()
    results = tournament(agent := Sloppy(), on_illegal="substitute", records=True).run(tmp_path)
    assert [each["illegal"] for each in results.agents] == [agent.bad, 0]
    assert verify(read_records(tmp_path / "records.jsonl")) == 4
    page = (tmp_path / "report.html").read_text()
    for report in (str(Results.load(tmp_path)), results._repr_html_(), page):
        assert f"mine made no legal choice in {agent.bad} of its" in report
    assert "on_illegal" in page


def test_a_batched_agents_illegal_actions_are_substituted_too():
    mine = tournament(AlwaysTheAce(), on_illegal="substitute").run().agents[0]
    assert 0.9 * mine["decisions"] < mine["illegal"] < mine["decisions"]


@pytest.mark.parametrize("rows_at_once", [1, 3])
def test_saved_moves_are_not_asked_for_again_and_change_no_result(
    rows_at_once, tmp_path, monkeypatch
):
    steady, failing = (Sloppy(calls, rows_at_once, retries=1) for calls in [(), (40, 71)])
    whole = tournament(steady, on_illegal="substitute").run()
    monkeypatch.setattr(answers, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(answers, "SECONDS_FOR_A_PIECE", 0)
    stopping = tournament(failing, on_illegal="substitute")
    for _ in failing.failing:
        with pytest.raises(AgentError, match="ConnectionError"):
            stopping.run(tmp_path)
    with pytest.raises(FileError, match="other code or data"):
        tournament(steady).run(tmp_path)
    assert without_timings(stopping.run(tmp_path)) == without_timings(whole)
    assert failing.calls <= steady.calls + 4 * rows_at_once
    assert not list(tmp_path.glob("chunks/*.json"))


def test_stored_moves_resume_and_damaged_ones_are_named(tmp_path):
    def run(folder):
        return Tournament(["random", "duck"], deals=2, seatings="paired").run(folder)

    folder = shutil.copytree(DATA / "v3" / "stopped-tournament", tmp_path / "whole")
    assert without_timings(run(folder))["pairs"] == without_timings(run(None))["pairs"]
    folder = shutil.copytree(DATA / "v3" / "stopped-tournament", tmp_path / "damaged")
    next(folder.glob("chunks/*.json")).write_text('{"version": 1, "agents": [{}]}')
    with pytest.raises(FileError, match=r"moves.json is damaged. Delete it"):
        run(folder)


@pytest.mark.slow
def test_a_kill_loses_only_the_latest_moves(hearts, tmp_path, monkeypatch):
    for name in ("SECONDS_BETWEEN_SAVES", "SECONDS_FOR_A_PIECE"):  # so that they are put back
        monkeypatch.setattr(answers, name, getattr(answers, name))
    (tmp_path / "slow.py").write_text(SLOW_FILE)
    calls, command = tmp_path / "calls", ["tournament", "slow.py:Slow", "duck", "--deals", "1"]
    whole = json.loads(hearts(*command, "--json")[1])
    needed = len(calls.read_text())
    calls.write_text("")
    with monkeypatch.context() as slowly:
        slowly.setenv("PAUSE", "0.02")
        with subprocess.Popen([*HEARTS, *command, "--out", "out"]) as process:
            wait_until(lambda: len(calls.read_text()) > 100)
            process.kill()
    resumed = json.loads(hearts(*command, "--out", "out", "--json")[1])
    assert without_timings(resumed) == without_timings(whole)
    assert len(calls.read_text()) <= needed + 10
