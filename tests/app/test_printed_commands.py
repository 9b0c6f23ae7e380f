"""Commands that the product prints are run as they are printed."""

import json
import re
import shlex
import shutil
import tomllib

import pytest

from hearts_app.commands.options import rule_options
from hearts_app.web import server
from hearts_env import Rules, variant
from hearts_env.game import rule_flags
from helpers import DATA, ROOT, random_rules

MY_AGENT = "from hearts_agents.scripted.baselines import DuckAgent as MyAgent"


@pytest.mark.parametrize("command", ["play", "replay"])
def test_the_examples_in_the_help_run(hearts, command, untrained, capsys, tmp_path, monkeypatch):
    pages = []
    monkeypatch.setattr(server, "serve", lambda app, *_: pages.append(app.test_client().get("/")))
    shutil.copytree(untrained, tmp_path / "runs" / "first")
    (tmp_path / "mine.py").write_text(MY_AGENT)
    shutil.copy(DATA / "v1" / "records.jsonl", tmp_path / "histories.txt")
    hearts("tournament", "duck", "random", "--deals", 1, "--records", "--out", "results/first")
    with pytest.raises(SystemExit):
        hearts(command, "--help")
    examples = re.findall(r"^  hearts (.*)", capsys.readouterr().out, re.M)
    assert {hearts(*shlex.split(example))[0] for example in examples} == {0}
    assert {page.status_code for page in pages} == {200}


def test_the_first_steps_in_the_help_run(hearts):
    train, rank = map(shlex.split, re.findall(r"^  hearts (.*)", hearts()[1], re.M))
    assert [hearts(*train, "--deals", 0)[0], hearts(*rank, "--deals", 1)[0]] == [0, 0]


def test_a_refusal_points_to_help_that_exists(hearts):
    (pointer,) = re.findall(r"`hearts (.*)`", hearts("replay", "--nonsense")[2])
    with pytest.raises(SystemExit, match="0"):
        hearts(*pointer.split())


def test_each_extra_that_a_message_names_installs_what_is_missing():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    sources = [
        path
        for top in ("app", "arena", "agents", "training")
        for path in (ROOT / top).rglob("*.py")
    ]
    calls = re.findall(r'\brequire\(("[^)]*)\)', "".join(p.read_text("utf-8") for p in sources))
    assert calls
    for extra, *modules in (re.findall(r"\w+", call) for call in calls):
        offered = " ".join(extras["optional-dependencies"][extra]).replace("-", "_")
        assert [name for name in modules if {"PIL": "pillow"}.get(name, name) not in offered] == []


@pytest.mark.parametrize(
    "rules",
    [
        variant("standard", card_points={"QS": 10}, moon_value=26),
        variant("omnibus", card_points={"TD": 0, "JD": -10}),
        Rules(name="homemade", passing="right", card_points={"AC": 4}, target=None, deals=2),
        Rules(players=2, first_lead="eldest"),
    ],
    ids=lambda rules: rules.name,
)
def test_printed_rule_flags_select_the_same_rules(hearts, rules):
    output = hearts("tournament", "duck", "duck", "--deals", 1, "--json", *rule_flags(rules))[1]
    assert Rules(**json.loads(output)["tournament"]["rules"]) == rules


def test_rule_flags_read_back_under_any_rules():
    for rules in map(random_rules, range(200)):
        _, name, *flags = rule_flags(rules)
        assert variant(name, **rule_options(flags[1::2])) == rules
