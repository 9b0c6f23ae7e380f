"""One network trained over several rule sets, and on deals from matches in progress."""

import numpy as np
import pytest

from hearts_agents.search.stakes import CHANCE_UNIT, SHARE_OF_POINTS
from hearts_env import HeartsError, Tables, collect, make_agent, variant, variant_names
from hearts_env.tables import match_winners
from hearts_training import Settings, train
from hearts_training.games.mid_match import in_progress, paid_for_winning, shares_in_progress
from hearts_training.games.mix import draw_rules


def test_an_entry_is_a_variant_with_options_or_a_draw(rng):
    assert draw_rules("Domino:players=3", rng) == variant("domino", players=3)
    drawn = [draw_rules("any", rng) for _ in range(300)]
    assert {each.name for each in drawn} == set(variant_names())
    assert all(each == variant(each.name, players=each.players) for each in drawn)
    assert len({draw_rules("house", rng) for _ in range(40)}) > 30


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mix": ["standard", "dominoes"]}, "mix.*domino"),
        ({"mix": ["any"], "network": "card-scorer"}, "Use rules-scorer"),
        ({"mid_match": 0.5, "episode": "match"}, "own episodes"),
    ],
)
def test_a_bad_mix_is_named(settings, message, tmp_path):
    with pytest.raises(HeartsError, match=message):
        train(Settings(deals=0, **settings), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["lookahead", "ppo"])
def test_one_run_trains_on_a_mix_and_plays_rules_that_it_never_met(method, tmp_path, rng, caplog):
    mix = {"mix": ["standard", "auction", "house"], "mid_match": 0.5, "method": method}
    pool = {"opponents": ["self", "pool", "duck"], "pool_every": 1}
    run = train(Settings(deals=60, tables=30, evaluations=0, threads=1, **mix, **pool), tmp_path)
    assert [row["deals"] for row in run.metrics] == [30, 60]
    tables = Tables(variant("cancellation", players=9), 2, seed=0)
    tables.step(make_agent(run, tables.rules).act(tables.view(), rng))
    assert "was trained on" not in caplog.text


def test_deals_follow_others_as_often_as_asked(rng):
    tables = in_progress(Tables(n=400, seed=0, episode="match", autoreset=False), 0.5, rng)
    assert 0.35 < tables.view().totals.any(1).mean() < 0.55
    assert tables.play_out().terminated.all()


def test_a_few_rule_sets_take_an_updates_share_of_matches(rng):
    assert shares_in_progress(0.3, 1, rng) == [0.3]
    shares = shares_in_progress(0.3, 5, rng)
    assert sorted(shares) == [0, 0, 0, 0.5, 1]


@pytest.mark.parametrize("winner", ["lowest", "survivors"])
def test_a_deal_that_ends_the_match_pays_for_winning_it(winner, rng):
    rules = variant("standard", deals=2, winner=winner)
    matches = Tables(rules, 40, seed=0, episode="match", autoreset=False)
    matches.play_out()
    tables = matches.copy(episode="deal")
    before, played = tables.view(), collect(tables, ["duck"], rng)
    paid = paid_for_winning(played, before, tables.view())
    gains = (paid.rewards - SHARE_OF_POINTS * played.rewards)[played.last].reshape(40, 4)
    gains, totals = gains * CHANCE_UNIT / 8 / (1 - SHARE_OF_POINTS), tables.view().totals
    won = match_winners(rules, totals).astype(bool)
    assert (gains[won] > -1e-6).all()
    assert (gains[~won] < 1e-6).all()
    assert np.abs(gains).max() > 0.5
