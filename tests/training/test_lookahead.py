"""Learning by looking one move ahead."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from hearts_agents.neural import (
    Checkpoint,
    NeuralAgent,
    OpenHands,
    match_rewards,
    read_tensors,
)
from hearts_arena import Tournament
from hearts_env import HeartsError, Seating, Tables, make_agent, variant, variant_names
from hearts_training import Parts, Settings, sweep, train
from hearts_training.lookahead.collection import play
from hearts_training.lookahead.critic import OutcomeCritic
from hearts_training.lookahead.decisions import Explorer, turned
from hearts_training.lookahead.outcomes import MOON, REST, Payoffs, Stakes
from hearts_training.mid_match import in_progress
from hearts_training.settings import notices, with_its_method
from helpers import DATA, ONE_OF_EACH_MECHANISM

TINY = Settings(deals=16, tables=8, evaluations=0, threads=1, critic_width=12)
HOUSE_RULES = [
    variant("standard", players=5, no_tricks_bonus=-5, moon="subtract"),
    variant("partnership", players=6),
    variant("omnibus", moon="none"),
]


def finish(tables, rng):
    """The rewards and the outcomes. `shooter` sits in one seat, so that there are some moons."""
    players = tables.rules.players
    agents, seats = [make_agent("shooter"), make_agent("duck")], [0] + [1] * (players - 1)
    results = list(Seating(tables, agents, seats).play(rng))
    rewards, moons, scores = (
        sum(getattr(each, name) for each in results) for name in ("rewards", "moons", "scores")
    )
    taken = turned(OpenHands.of(tables).taken, tables.seat)
    return rewards, Payoffs(tables.rules).outcomes(taken, moons, scores)


@pytest.mark.slow
@pytest.mark.parametrize("rules", [*variant_names(), *HOUSE_RULES], ids=str)
def test_outcomes_pay_what_the_engine_does_and_cards_and_moons_explain_the_scores(rules, rng):
    tables = Tables(rules, 300, seed=0, autoreset=False)
    (rewards, outcomes), payoffs = finish(tables, rng), Payoffs(tables.rules)
    assert payoffs.of_lone_deals(outcomes) * payoffs.unit == pytest.approx(rewards, abs=1e-3)
    assert outcomes[:, :MOON].sum(2) == pytest.approx(np.tile(payoffs.in_all.T, (300, 1)))
    assert payoffs.has_rest or np.abs(outcomes[:, REST]).max() < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["standard", "omnibus", "partnership", "sweepstakes"])
def test_in_a_match_an_ending_pays_for_winning(name, rng):
    tables = in_progress(Tables(name, 300, seed=0, episode="match", autoreset=False), 1, rng)
    before = tables.view()
    stakes, (rewards, outcomes) = Stakes(before), finish(tables, rng)
    paid = stakes.forecasts(outcomes, np.arange(300))[:, -1] / stakes.scale * stakes.payoffs.unit
    wanted = match_rewards(
        tables.rules, rewards, before.totals, tables.view().totals, before.deals_played
    )
    in_match = before.deals_played > 0
    assert in_match.mean() > 0.5
    assert paid[in_match] == pytest.approx(wanted[in_match], abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_both_back_ends_tell_the_critic_the_same(name, rng):
    pair = [Tables(name, 6, seed=0, backend=backend) for backend in ("numpy", "numba")]
    for _ in range(30):
        for first, second in zip(*map(OpenHands.of, pair), strict=True):
            assert np.array_equal(first, second)
        for _ in range(3):
            actions = pair[0].view().random_actions(rng)
            for tables in pair:
                tables.step(actions)


def test_the_critic_is_told_who_has_taken_what_from_the_seat_to_act():
    tables = Tables("omnibus", seed=0, backend="numpy", autoreset=False)
    while tables.view().tricks_done[0] < 9:
        tables.step(tables.action_mask().argmax(1))
    hands, view = OpenHands.of(tables), tables.view()
    assert hands.taken.sum(1)[0].tolist() == np.roll(view.points[0], -view.seat[0]).tolist()
    assert hands.taken.any()


def lessons_of(tables, rng, gae_lambda, options=3):
    torch.manual_seed(0)
    policy = NeuralAgent(Checkpoint.untrained("card-scorer", tables.rules, {}).network)
    explorer = Explorer(policy, OutcomeCritic([4], 12), options, temperature=0.05)
    return play(tables, explorer, [], np.full((len(tables), 4), -1), gae_lambda, rng).lessons


@pytest.mark.slow
def test_a_few_options_are_valued_and_corrections_only_move_weight_among_them(rng):
    lessons = lessons_of(Tables(n=8, seed=0, autoreset=False), rng, 0.6)
    assert set(lessons.choices.sizes.tolist()) == {2, 3}
    sums = np.add.reduceat(lessons.corrections.numpy(), lessons.choices.starts.numpy())
    assert np.abs(sums).max() < 1e-5 < lessons.corrections.abs().max()
    assert lessons.outcomes[:, :MOON].sum((1, 2)).numpy() == pytest.approx(26, abs=1e-3)


@pytest.mark.parametrize(
    ("given", "parts", "method"),
    [
        ({"mid_match": 0.5, "opponents": ["duck"]}, Parts(callback=print), "lookahead"),
        ({"episode": "match"}, Parts(), "ppo"),
        ({"reward": "points"}, Parts(), "ppo"),
        ({"clip": 0.1}, Parts(), "ppo"),
        ({}, Parts(optimizer=torch.optim.Adam), "ppo"),
    ],
)
def test_auto_looks_ahead_unless_something_needs_ppo(given, parts, method):
    assert with_its_method(Settings(**given), parts).method == method


def test_what_does_not_go_with_a_method_is_named(tmp_path):
    with pytest.raises(HeartsError, match="Use mid_match, or method ppo"):
        Settings(method="lookahead", episode="match")
    with pytest.raises(HeartsError, match="belong to PPO"):
        train(Settings(method="lookahead"), tmp_path, parts=Parts(reward=print))
    assert [*notices(Settings(method="lookahead", clip=0.1))] == [
        'clip has no effect without method = "ppo".'
    ]


def test_settings_of_version_1_still_mean_ppo(tmp_path):
    assert Settings.load(DATA / "v1" / "run" / "settings.toml").method == "ppo"
    (tmp_path / "mine.toml").write_text("seed = 3")
    assert Settings.load(tmp_path / "mine.toml").method == "auto"


@pytest.mark.slow
def test_a_sweep_never_mixes_methods_unasked_and_keeps_the_one_that_it_began_with(tmp_path):
    runs = sweep(TINY, tmp_path / "clip", vary={"clip": [0.1, 0.2]}, workers=1)
    assert [run.settings.method for run in runs] == ["ppo", "ppo"]
    sweep(replace(TINY, method="ppo", network="card-scorer"), tmp_path / "old", workers=1)
    runs = sweep(TINY, tmp_path / "old", seeds=2, workers=1)
    assert [run.settings.method for run in runs] == ["ppo", "ppo"]


def critic_of(run):
    tensors, _ = read_tensors(run.state_file, "hearts-training-state", 1)
    return {name: t.tolist() for name, t in tensors.items() if name.startswith("learner.critic")}


@pytest.mark.slow
def test_a_run_that_starts_from_another_takes_its_critic_or_warns(tmp_path, caplog):
    first = train(TINY, tmp_path / "first")
    again = replace(TINY, deals=0, seed=1, start_from=str(first.folder))
    assert critic_of(train(again, tmp_path / "same")) == critic_of(first)
    assert "no critic" not in caplog.text
    assert critic_of(train(replace(again, critic_width=9), tmp_path / "other")) != critic_of(first)
    train(replace(again, start_from=str(first.policy_file)), tmp_path / "from a file")
    assert caplog.text.count("start_from brings no critic") == 2


@pytest.mark.slow
def test_both_methods_log_the_same_figures(tmp_path):
    rows = [train(replace(TINY, method=m), tmp_path / m).metrics[-1] for m in ("ppo", "lookahead")]
    assert rows[0].keys() == rows[1].keys()


@pytest.mark.slow
def test_three_thousand_deals_beat_duck(tmp_path):
    run = train(Settings(deals=3000, tables=128, evaluations=0, threads=1), tmp_path)
    (pair,) = Tournament([run.folder, "duck"], deals=500, seatings="paired", seed=0).run().pairs
    assert pair["ci95"][0] > 1
