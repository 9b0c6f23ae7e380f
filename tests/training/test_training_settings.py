"""Settings as people and sweeps give them, the budget, and what `hearts train` prints."""

import json
import os
import re
import shlex
import signal
import tomllib

import numpy as np
import pytest

from hearts_agents.neural import load_checkpoint
from hearts_env import Rules, make_agent, variant
from hearts_env.support.options import options_of
from hearts_training import Run, Settings, loop, train
from hearts_training.registry import BUILT_IN, built_in_options
from hearts_training.runs.budget import Budget, Spent
from hearts_training.settings import notices
from helpers import ROOT


def settings_table(options, *owners):
    """`owners` are methods, each with a column for its default."""
    rows = [("setting", *(owners or ["default"]), "values", "meaning")]
    rows.append(("---",) * len(rows[0]))
    for name, each in options.items():
        defaults = [built_in_options(owner).get(name) for owner in owners] or [each]
        rows.append((f"`{name}`", *map(default_of, defaults), each.kind.allowed, each.help))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def default_of(option):
    default = option and option.default
    default = ",".join(default) if isinstance(default, tuple) else default
    return "" if default in (None, "", {}) else f"`{default}`"


def test_the_manuals_tables_are_the_declared_ones():
    of_methods = built_in_options("ppo") | built_in_options("lookahead")
    assert settings_table(options_of(Settings)) in (ROOT / "docs/training.md").read_text("utf-8")
    assert settings_table(of_methods, *BUILT_IN) in (ROOT / "docs/methods.md").read_text("utf-8")


def test_a_run_stores_what_was_left_open_as_it_was_decided(tmp_path):
    run = train(Settings(deals=0, clip=0.2), tmp_path)
    stored = tomllib.loads(run.settings_file.read_text())
    assert (stored["method"], stored["network"]) == ("ppo", "rules-scorer")
    assert stored["precision"] in ("float32", "bfloat16")
    assert stored["method_settings"].keys() == built_in_options("ppo").keys()
    assert stored["record"]["versions"] == {"heuristic": "heuristic-v1"}
    assert train(Settings.load(run.settings_file), tmp_path / "again").read() == run.read()


def test_numpys_numbers_are_numbers_at_any_depth(tmp_path):
    swept = Settings(
        deals=np.float32(0),
        opponents=np.array(["self", "duck"]),
        rules={"players": np.int64(5), "card_points": {np.str_("QS"): np.int8(9)}}
        | {"must_break_hearts": np.False_, "moon_cards": np.array(["QS", "AH"])},
        network_settings={"width": np.int64(32), "card_width": np.float64(8)},
    )
    assert train(swept, tmp_path).settings.rules == swept.rules
    assert swept.game == variant(
        players=5, card_points={"QS": 9}, must_break_hearts=False, moon_cards="QS AH"
    )
    assert load_checkpoint(tmp_path).network.summary.weight.shape == (8, 32)


def test_every_setting_is_a_flag(hearts):
    start = train(Settings(deals=0), "start").folder
    typed = (
        "--variant partnership --partners duck --rule target=50 --episode match "
        "--reward points --deals 0e6 --seed 007 "
        "--threads 1 --device CPU --precision float32 --opponents pool,mc:worlds=8,actions=2 "
        "--pool-size 2 --pool-every 1e3 --network rules_scorer --network-settings {depth=1} "
        f"--critic-width 4 --start-from {start} --tables 1_000 --minibatch 32 --epochs 2 "
        "--learning-rate 3e-4 --weight-decay 0 --entropy-start .5 --entropy-end 1 --clip 0.1 "
        "--mix domino:players=3,any --focus 0.7 --gamma 0.9 --value-weight 1 "
        "--method PPO --method-settings {critic_inputs='network'} "
        "--fine-tuning-rate 0 --warmup-deals 5 "
        "--gae-lambda 1 --evaluate-against duck --evaluations 1 --evaluation-deals 2"
    )
    assert hearts("train", *typed.split(), "--out", "run")[0] == 0
    settings = Run("run").settings
    options = options_of(Settings) | built_in_options("ppo")
    defaults = [name for name, each in options.items() if getattr(settings, name) == each.default]
    assert defaults == ["mid_match", "minutes", "device", "method"]
    assert (settings.seed, settings.pool_every, settings.entropy_start) == (7, 1000, 0.5)
    assert settings.opponents == ("pool", "mc:worlds=8,actions=2")


@pytest.mark.skipif(os.name == "nt", reason="needs a name for a pipe")
def test_flags_change_only_what_they_name_in_a_file_even_from_a_pipe(hearts):
    read, write = os.pipe()
    os.write(write, b"deals = 1e6\ntables = 1e2\n[rules]\nCard-Points = {QS = 5}\n")
    os.close(write)
    flags = ["--minutes", 0, "--rule", "card_points=JD:-10", "--variant", "greek", "--out", "run"]
    assert hearts("train", "--config", f"/dev/fd/{read}", *flags)[0] == 0
    os.close(read)
    rules = {"card_points": {"QS": 5, "JD": -10}}
    own = Run("run").settings
    assert (own.minutes, own.deals, own.tables) == (0, None, 100)
    assert (own.variant, own.rules) == ("greek", rules)


OUTCOMES = {"episode": "match", "reward": "outcome"}


@pytest.mark.parametrize(
    ("settings", "notice"),
    [
        ({"rules": {"deals": 500_000}}, "rules.deals has no effect .* The budget is deals"),
        ({"rules": {"target": 50}}, 'rules.target has no effect without episode = "match"'),
        ({"episode": "match", "rules": {"winner": "lowest"}}, "rules.winner has no effect"),
        ({"pool_every": 5}, "pool_every has no effect"),
        ({"evaluations": 0, "evaluate_against": ["mc"]}, "evaluate_against has no effect"),
        (OUTCOMES | {"rules": {"winner": "lowest", "deals": 3}}, None),
        (OUTCOMES | {"variant": "two-player"}, None),
        ({"variant": "auction", "reward": "outcome", "opponents": ["pool"], "pool_size": 2}, None),
    ],
)
def test_a_setting_without_its_effect_gets_a_notice(settings, notice):
    found = list(notices(Settings(**settings)))
    assert [bool(re.search(notice, each)) for each in found] == [True] * bool(notice)


def test_evaluations_do_not_repeat_a_notice(hearts, caplog):
    flags = ["--deals", 8, "--tables", 4, "--evaluations", 2, "--evaluation-deals", 2]
    hearts("train", *flags, "--rule", "target=50", "--out", "run")
    assert caplog.text.count("no effect") == 1
    assert "was trained on" not in caplog.text


def test_a_pool_that_never_filled_is_mentioned(tmp_path, caplog):
    train(Settings(deals=2, opponents=["pool"], evaluations=0), tmp_path)
    assert "Lower pool_every" in caplog.text


def rehearsed(settings):
    """A run in which a batch of matches takes a second, and another for each 32 in it."""
    spent, clock, sizes, evaluations = Spent(), 0.0, [], 0
    budget = Budget(settings, spent, processes=1)
    while budget.progress < 1:
        sizes.append(budget.episodes())
        budget.record_update(sizes[-1], seconds := 1 + sizes[-1] / 32)
        spent.seconds = clock = clock + seconds
        if budget.evaluation_due():
            assert not budget.too_short_to_evaluate_matches()
            budget.record_evaluation(4)
            clock, evaluations = clock + 4, evaluations + 1
    return sizes, evaluations, clock


def test_a_short_budget_on_matches_is_kept_and_a_long_one_plays_every_table():
    assert rehearsed(Settings(episode="match", minutes=0.15)) == ([24] * 5, 2, 16.75)
    sizes, evaluations, seconds = rehearsed(Settings(episode="match", minutes=10))
    assert (sizes[0], set(sizes[1:-4]), evaluations) == (24, {384}, 5)
    assert seconds < 606
    assert set(rehearsed(Settings(minutes=1))[0]) == {384}


def test_a_run_on_matches_starts_small_and_says_when_its_time_was_short(tmp_path, caplog):
    settings = Settings(episode="match", rules={"deals": 2}, minutes=1e-6, evaluation_deals=2)
    (row,) = train(settings, tmp_path).metrics
    assert (row["deals"], row["margins"]["duck"]["episode"]) == (48, "deal")
    assert ("Raise minutes" in caplog.text, "margins are per deal" in caplog.text) == (True, True)


def printed_command(text):
    return shlex.split(re.search(r"hearts ((?:tournament|train) .*)", text)[1])


@pytest.mark.parametrize(
    ("out", "flags"),
    [
        *((name, "") for name in ("ppo", "Duck", "-x", "it's", "bot.py", "exec:x", "~", "mc:a=1")),
        ("run", "--variant omnibus --rule card_points=QS:5 --rule passing=none"),
        ("run", "--episode match --rule deals=2 --rule target=none"),
    ],
)
def test_the_printed_tournament_plays_the_run_at_what_it_was_trained_on(out, flags, hearts):
    command = printed_command(hearts("train", "--deals", 0, f"--out={out}", *flags.split())[1])
    agent, settings = make_agent(command[1]), Run(out).settings
    assert agent.fingerprint == make_agent(Run(out).policy_file.resolve()).fingerprint
    few = ["--matches" if "--matches" in command else "--deals", 2]
    code, output, _ = hearts(*command, *few, "--seatings", "paired", "--json")
    results = json.loads(output)["tournament"]
    assert (code, results["episode"]) == (0, settings.episode)
    assert Rules(**results["rules"]) == settings.game


def test_the_printed_command_resumes_a_stopped_run(hearts, monkeypatch):
    def play_and_press_ctrl_c(trainer, budget, play=loop.Trainer.play):
        signal.raise_signal(signal.SIGINT)
        return play(trainer, budget)

    with monkeypatch.context() as patch:
        patch.setattr(loop.Trainer, "play", play_and_press_ctrl_c)
        errors = hearts("train", "--deals=4", "--tables=2", "--evaluations=0", "--out=-my run")[2]
    assert len(Run("-my run").metrics) == 1
    assert hearts(*printed_command(errors))[0] == 0
    assert len(Run("-my run").metrics) == 2


def test_the_examples_in_the_help_run(hearts, capsys):
    with pytest.raises(SystemExit):
        hearts("train", "--help")
    *lone, swept = re.findall(r"^  hearts (train .*)", capsys.readouterr().out, re.M)
    examples = [*lone, f"{swept} --workers 1"]
    assert [hearts(*each.split(), "--minutes", 0)[0] for each in examples] == [0] * 4


def test_a_group_of_agents_stands_for_its_members(tmp_path):
    group = {"opponents": ["self", "population-train"], "evaluate_against": ["population-train"]}
    stored = train(Settings(deals=0, evaluations=0, **group), tmp_path).settings
    assert stored.opponents[:2] == ("self", "population-train:member=timid")
    assert stored.opponents[1:] == stored.evaluate_against
    assert len(stored.evaluate_against) == 12
