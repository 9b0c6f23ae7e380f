"""A tournament's options, from Python, files and flags, and the commands that it prints."""

import json
import os
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import hearts_env
from hearts_agents.scripted.baselines import RandomAgent
from hearts_arena import Tournament
from hearts_arena.tournament.tournament import OPTIONS
from hearts_env import HeartsError, Rules, register_variant, variant
from hearts_env.support.checks import slug
from hearts_training import Settings, train
from helpers import ROOT, run_hearts, without_timings

PAIR = 'agents = ["duck", "random"]\n'


def test_the_manuals_table_and_the_flags_are_the_declared_options(hearts, capsys):
    rows = [f"| `{each.name}` | {each.kind.allowed} | {each.help} |" for each in OPTIONS.values()]
    assert "\n".join(rows) + "\n\n" in (ROOT / "docs" / "tournaments.md").read_text("utf-8")
    with pytest.raises(SystemExit):
        hearts("tournament", "--help")
    assert set(map(slug, OPTIONS)) <= set(
        re.findall(r"^  --([\w-]+)", capsys.readouterr().out, re.M)
    )


def test_numbers_as_people_and_sweeps_write_them(hearts):
    Path("t.toml").write_text(f"{PAIR}deals = 1e6\n")
    assert Tournament.load("t.toml").deals == 1_000_000
    flags = ["--deals", "1e1", "--precision", ".5", "--seed", "007", "--format", "Round_Robin"]
    typed = json.loads(hearts("tournament", "duck", "random", *flags, "--json")[1])
    swept = Tournament(
        np.array(["duck", "random"]),
        variant(players=np.int64(4), card_points={"QS": np.int8(13)}),
        deals=np.float64(10),
        precision=np.float32(0.5),
        seed=np.uint64(7),
        records=np.False_,
    )
    assert without_timings(swept.run("out", workers=np.int64(1))) == without_timings(typed)


def test_a_file_may_be_a_pipe():
    reader, writer = os.pipe()
    with open(reader), open(writer, "w") as end:  # noqa: PTH123
        end.write(f"{PAIR}deals = 0")
        end.close()
        with pytest.raises(HeartsError, match="deals must be"):
            Tournament.load(f"/dev/fd/{reader}")
    piped = run_hearts("tournament", "--config", "/dev/stdin", input=f"{PAIR}deals = 2")
    assert piped.stdout.startswith("standard: 2 deals")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("deals = ", "not valid TOML.*line 2"),
        ("dels = 5", "Did you mean 'deals'"),
        ("deals = -5", "(?<=toml): deals must be"),
        ("deals = 2.5", "deals must be a whole number"),
        ("deals = 5\n[rules]\ndeals = 0", r"under \[rules\]: deals must be"),
        ("deals = 5\nDeals = 6", "set twice"),
        ('format = "swiss"', "Unknown format"),
        ('variant = "bridge"', "(?<=toml): Unknown variant"),
        ("version = 2", "format version 2"),
        ("[rules]\nplayers = 9", r"under \[rules\]: players must be 3 to 6"),
        ("rules = 3", "rules must be a table"),
        ('[agents]\na = "duck"\nb = "duck"\nseed = 3', r"agents\['seed'\] is 3"),
        ("seed = " + "[" * 5000 + "]" * 5000, "more than 16 deep"),
        ("#" * 2**20, "larger than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_with_the_key_and_the_cause(line, message, tmp_path):
    (tmp_path / "t.toml").write_text(line if "[agents]" in line else f"{PAIR}{line}\n")
    with pytest.raises(HeartsError, match=f"t.toml.*{message}"):
        Tournament.load(tmp_path / "t.toml")


def test_flags_keep_the_files_rules(hearts, caplog):
    Path("t.toml").write_text(
        f'{PAIR}variant = "greek"\nmatches = 9\n'
        '[rules]\nPassing = "left"\nmoon = "none"\ncard_points = {qs = 0, 2c = 1}'
    )
    flags = ["--variant", "standard", "--rule", "passing=none", "--rule", "card_points=2C:2"]
    _, output, _ = hearts("tournament", "--config", "t.toml", *flags, "--deals", 1, "--json")
    assert Rules(**json.loads(output)["tournament"]["rules"]) == variant(
        passing="none", moon="none", card_points={"QS": 0, "2C": 2}
    )
    assert "matches = 9 in t.toml gives way" in caplog.text


@pytest.mark.parametrize(
    ("rules", "length", "notice"),
    [
        (variant(deals=500_000), {"deals": 1}, "deals=500000 has no effect"),
        (variant(target=50), {"deals": 1}, "target=50 has no effect"),
        (variant(deals=500_000), {"matches": 1}, "a match has 1,000 at most"),
        (variant(deals=2), {"matches": 1}, None),
        ("four-round", {"deals": 1}, None),
    ],
)
def test_a_rule_without_effect_is_mentioned(rules, length, notice, caplog):
    Tournament(["duck", "random"], rules, **length).run()
    assert notice in caplog.text if notice else "no effect" not in caplog.text


def printed_in(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return unescape(re.search("<pre>(.*?)</pre>", page, re.S)[1])


@pytest.mark.parametrize(
    "tournament",
    [
        Tournament({"z z": "random", "-a's": "duck", "m": "random"}, deals=3, format="mixed"),
        Tournament(["random", "random"], deals=3, precision=0.001, seed=2**62 + 1),
        Tournament(["random", "duck"], variant(players=3, passing="none"), deals=2, format="solo"),
        Tournament(
            ["duck", "random"],
            variant("domino", players=3, card_points={"QS": 5}, target=None, deals=2),
            matches=2,
            seatings="paired",
        ),
    ],
)
def test_the_reports_command_reproduces_the_result(tournament, hearts):
    first = tournament.run("out")
    _, again, _ = hearts(*shlex.split(printed_in("out"))[1:], "--json")
    assert without_timings(json.loads(again)) == without_timings(first)


def test_what_no_command_can_say_is_given_as_python(tmp_path, monkeypatch):
    variants = hearts_env.game.variants
    monkeypatch.setattr(variants, "_VARIANTS", dict(variants._VARIANTS))
    register_variant("ours", passing="none")
    for number, (agents, rules) in enumerate(
        [
            (["duck", "random"], "ours"),
            (["duck", "random"], Rules(passing="left")),
            ({"a\nb": "random", "c": "duck"}, "standard"),
            ([RandomAgent(), "duck"], "standard"),
        ]
    ):
        first, found = Tournament(agents, rules, deals=2).run(tmp_path / str(number)), {}
        code = printed_in(tmp_path / str(number)).replace("(...)", "()")
        exec(code, {"RandomAgent": RandomAgent}, found)
        assert without_timings(found["results"]) == without_timings(first)


@pytest.mark.slow
def test_the_commands_in_the_help_and_in_messages_run(hearts, capsys, untrained):
    shutil.copytree(untrained, "runs/first")
    for seed, folder in enumerate(["runs/a", "runs/b"]):
        train(Settings(deals=0, variant="partnership", seed=seed), folder)
    Path("mine.py").write_text("from hearts_agents.scripted.baselines import DuckAgent as MyAgent")
    Path("bot").write_text(f"#!/bin/sh\nexec python3 '{ROOT}/examples/low_card_bot.py'")
    Path("bot").chmod(0o755)
    Path("league.toml").write_text(PAIR)
    with pytest.raises(SystemExit):
        hearts("tournament", "--help")
    printed = capsys.readouterr().out + hearts("tournament")[2]
    commands = re.findall(r"(?<!usage:) hearts (tournament .*)", printed)
    assert len(commands) == 5
    for command in commands:
        assert hearts(*shlex.split(command), "--deals", 2, "--workers", 1)[0] == 0


def test_names_must_match_the_agents(hearts):
    for names in (["--name=a"], ["--name=a", "--name=a"]):
        assert "--name for each of the 2" in hearts("tournament", "duck", "random", *names)[2]
