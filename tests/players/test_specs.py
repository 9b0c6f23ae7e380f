"""Names, Python files and installed packages as agents."""

import pytest

from hearts_arena import Tournament
from hearts_env import AgentError, FileError, make_agent, resolver

SOURCE = """
from hearts_env import Agent, SimpleAgent

class Nth(SimpleAgent):
    def __init__(self, place=0):
        self.place = place

    def choose(self, turn, rng):
        return turn.legal[self.place].lower()

class Cheat(Agent):
    def act(self, view, rng):
        return view.action_mask().argmin(1)

class Crash(SimpleAgent):
    def choose(self, turn, rng):
        return 1 / 0

class Silent(Agent):
    def act(self, view, rng):
        pass

class Wild(Agent):
    def act(self, view, rng):
        return [99] * len(view)

class Plain:
    pass
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(SOURCE, "utf-8-sig", newline="\r\n")
    (tmp_path / "broken.py").write_text("\nimport no_such_module")
    (tmp_path / "empty").mkdir()


def test_a_class_in_a_file_plays_with_its_settings():
    results = Tournament(
        ["mine.py:Nth", "mine.py:Nth:place=0", "mine.py:Nth:place=-1"], deals=2
    ).run()
    assert [pair["margin"] == 0 for pair in results.pairs] == [True, False, False]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("dukc", "Did you mean 'duck'"),
        ("", "Unknown agent"),
        ("duck:depth=2", "duck has no settings"),
        ("duck:fast", "as duck:name=value"),
        ("runs/none", "no checkpoint or run folder"),
        ("empty", "not a run folder"),
        ("mine.py", "mine.py:MyAgent"),
        ("mine.py:Nht", "Did you mean 'Nth'"),
        ("mine.py:Nth:plaec=1", "Did you mean 'place'"),
        ("mine.py:Plain", "must be a subclass"),
        ("missing.py:Nth", "Cannot read missing.py"),
        ("broken.py:Nth", "broken.py, line 2: ModuleNotFoundError"),
        ("exec:", "needs a command"),
        ("exec:'open", "No closing quotation"),
        (5, "a name, a path or an Agent"),
    ],
)
def test_a_bad_spec_is_named(spec, message):
    with pytest.raises((AgentError, FileError), match=message):
        make_agent(spec)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Cheat", r"in deal 0\. It chose .., which is illegal: seat . does not hold"),
        ("Crash", "mine.py, line 17: ZeroDivisionError"),
        ("Silent", "one action for each table"),
        ("Wild", "99, which is no action"),
    ],
)
def test_an_agent_that_fails_is_named_with_the_deal(name, message):
    with pytest.raises(AgentError, match=f"mine.py:{name} failed .*{message}"):
        Tournament(["duck", f"mine.py:{name}"], deals=2).run()


def test_another_package_can_add_an_agent(tmp_path, monkeypatch):
    info = tmp_path / "their_bots-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: their-bots\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[hearts_env.agents]\ntheirs = mine:Nth\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(resolver, "_named", resolver._named.__wrapped__)
    assert make_agent("Theirs:place=2").place == 2
