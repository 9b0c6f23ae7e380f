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
)
from hearts_arena import Tournament
from hearts_env import HeartsError, Seating, Tables, make_agent, variant, variant_names
from hearts_training import Parts, Settings, train
from hearts_training.games.mid_match import in_progress
from hearts_training.methods.lookahead.collection import play
from hearts_training.methods.lookahead.critic import OutcomeCritic
from hearts_training.methods.lookahead.decisions import Explorer, turned
from hearts_training.methods.lookahead.outcomes import MOON, REST, Payoffs, Stakes
from helpers import ONE_OF_EACH_MECHANISM
from training_helpers import self_play

TINY = Settings(method="lookahead", deals=16, tables=8, evaluations=0, threads=1, critic_width=12)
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
    explorer = Explorer(policy, OutcomeCritic([4], 12), options, 0.05, torch.device("cpu"))
    return play(self_play(tables), explorer, gae_lambda, rng)


@pytest.mark.slow
def test_a_few_options_are_valued_and_corrections_only_move_weight_among_them(rng):
    lessons = lessons_of(Tables(n=8, seed=0, autoreset=False), rng, 0.6)
    assert set(lessons.choices.sizes.tolist()) == {2, 3}
    sums = np.add.reduceat(lessons.corrections.numpy(), lessons.choices.starts.numpy())
    assert np.abs(sums).max() < 1e-5 < lessons.corrections.abs().max()
    assert lessons.outcomes[:, :MOON].sum((1, 2)).numpy() == pytest.approx(26, abs=1e-3)


def test_what_does_not_go_with_looking_ahead_is_named(tmp_path):
    with pytest.raises(HeartsError, match="Use mid_match, or method ppo"):
        train(replace(TINY, episode="match"), tmp_path)
    with pytest.raises(HeartsError, match="lookahead does not use the part reward"):
        train(TINY, tmp_path, parts=Parts(reward=print))
    with pytest.raises(HeartsError, match="clip is a setting of ppo, but the method is lookahead"):
        replace(TINY, clip=0.2)
    with pytest.raises(HeartsError, match="valued_options is a setting of lookahead"):
        Settings(valued_options=3)


@pytest.mark.slow
def test_only_ppo_logs_a_clip_fraction(tmp_path):
    rows = [train(replace(TINY, method=m), tmp_path / m).metrics[-1] for m in ("ppo", "lookahead")]
    assert rows[0].keys() - rows[1].keys() == {"clip_fraction"}


@pytest.mark.slow
def test_three_thousand_deals_beat_duck(tmp_path):
    run = train(replace(TINY, deals=3000, tables=128, critic_width=128), tmp_path)
    (pair,) = Tournament([run.folder, "duck"], deals=500, seatings="paired", seed=0).run().pairs
    assert pair["ci95"][0] > 1
