import json
import shlex
import subprocess
import sys

import pytest

from hearts_arena import Tournament
from hearts_env import AgentError, make_agent, variant
from helpers import HEARTS, ONE_OF_EACH_MECHANISM, ROOT, Game, is_running, wait_until

EXAMPLE = f"exec:{shlex.join([sys.executable, str(ROOT / 'examples' / 'low_card_bot.py')])}"

BOT = """
import json, os, subprocess, sys, time
helper = subprocess.Popen(["sleep", "100"], stdout=subprocess.DEVNULL)
open("pids", "a").write(f"{{os.getpid()}} {{helper.pid}} ")
for number, line in enumerate(sys.stdin):
    open("heard", "a").write(line)
    views = json.loads(line).get("views")
    reply = {{"actions": [view["legal"][0] for view in views]}} if views else {{"name": "test"}}
    if number == {when}:
        print("last words", file=sys.stderr, flush=True)
        {fault}
    print(json.dumps(reply), flush=True)
"""


@pytest.fixture
def bot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(fault="pass", when=3):
        (tmp_path / "bot.py").write_text(BOT.format(fault=fault, when=when))
        return f"exec:{shlex.quote(sys.executable)} bot.py"

    yield write
    pids = (tmp_path / "pids").read_text().split() if (tmp_path / "pids").exists() else []
    wait_until(lambda: not any(map(is_running, pids)))


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_the_example_bot_plays_every_mechanism(name):
    results = Tournament([EXAMPLE, EXAMPLE], name, deals=2, seatings="paired").run()
    assert results.pairs[0]["margin"] == 0


def test_a_bot_hears_the_protocol_and_only_what_its_seat_knows(bot, tmp_path, rng):
    game = Game(
        "standard", "2C 5D 2H 3S", "3C AD 9H QS", "4C 5C 2D KS", "AC 3D AH 4S", passing="right"
    )
    game.play("5D 2H 3S  3C AD QS  4C 5C 2D  3D AH 4S  2C")
    agent = make_agent(bot(), game.tables.rules)
    assert agent.act(game.view(), rng).tolist() == [2]
    agent.close()
    hello, request = map(json.loads, (tmp_path / "heard").read_text().splitlines())
    assert (hello["protocol"], hello["variant"], hello["players"]) == (1, "standard", 4)
    assert hello["options"]["passing"] == "right"
    assert set(request) == {"views", "seed"}
    assert request["views"] == [
        {
            "seat": 1, "phase": "play", "pass_offset": -1,
            "hand": ["4C", "5C", "2D", "9H"], "passed": ["3C", "AD", "QS"],
            "received": ["4C", "5C", "2D"], "tricks": [[[0, "2C"]]], "trick": [[0, "2C"]],
            "legal": ["4C", "5C"], "totals": [0, 0, 0, 0], "points": [0, 0, 0, 0],
            "hand_sizes": [3, 4, 4, 4], "deal": 0, "deals_played": 0,
        }
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("helper.kill(); sys.exit(3)", "exited with code 3"),
        ("sys.exit(3)", "exited with code 3"),
        ("time.sleep(100)", "no answer in 1 seconds"),
        ("while True: sys.stdout.write('x' * 9999)", "flooded its output"),
        ("sys.stdout.write('{}\\n' * 99999)", "more than one line"),
        ("while True: print('last words', file=sys.stderr)", "no answer in 1 seconds"),
        ("reply = 'thinking'", "not a JSON object"),
        ("reply['actions'].pop()", "answered .* views with"),
        ("reply['actions'][0] = 5", "answered '5', which is no action"),
        (
            "reply['actions'][0] = 'AS' if 'AS' not in views[0]['hand'] else '2S'",
            "illegal: seat . does not hold",
        ),
    ],
)
def test_a_failing_bot_is_named_with_the_deal_and_its_last_words(bot, fault, message, monkeypatch):
    monkeypatch.setenv("HEARTS_BOT_TIMEOUT", "1")
    with pytest.raises(
        AgentError, match=rf"(?s)bot.py failed in deal \d+\. .*{message}.*last words"
    ):
        Tournament([bot(fault), "duck"], deals=2).run()


def test_a_command_runs_without_a_shell(bot, tmp_path):
    Tournament([f"{bot()} ; touch made $(touch made)", "duck"], deals=1).run()
    assert not (tmp_path / "made").exists()
    with pytest.raises(AgentError, match="could not be started: No such file"):
        Tournament(["exec:no-such-program", "duck"]).run()


@pytest.mark.slow
def test_chunks_finished_before_a_failure_are_kept(bot, tmp_path):
    with pytest.raises(AgentError, match="exited with code 1"):
        Tournament([bot("sys.exit(1)", when=200), "duck"], deals=400).run("out")
    assert list((tmp_path / "out" / "chunks").glob("*.npz"))


@pytest.mark.slow
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_hung_bot_ends_when_its_host_is_killed(bot, tmp_path, workers):
    command = [*HEARTS, "tournament", bot("time.sleep(100)"), "duck", "--workers", workers]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as host:
        wait_until(
            lambda: (
                (tmp_path / "heard").exists()
                and (tmp_path / "heard").read_text().count("views") > 4 * int(workers) - 3
            )
        )
        pids = (tmp_path / "pids").read_text().split()
        assert all(map(is_running, pids))
        host.kill()


@pytest.mark.parametrize("remembers", [False, True])
def test_a_bot_hears_the_earlier_deals_if_it_asks_for_them(bot, tmp_path, remembers):
    spec = bot(f"reply['remembers'] = {remembers}", when=0)
    rules = variant(deals=2, target=None)
    Tournament([spec, "duck"], rules, matches=1, seatings="paired").run()
    last = json.loads((tmp_path / "heard").read_text().splitlines()[-1])["views"][0]
    assert last["deals_played"] == 1
    earlier = [(len(deal["tricks"]), deal["scores"]) for deal in last.get("earlier", [])]
    assert earlier == [(13, last["totals"])] * remembers
