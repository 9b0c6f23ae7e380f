"""Collecting each seat's decisions, rewards of one's own, and matches from given totals."""

import gymnasium
import numpy as np
import pytest

import hearts_env
from hearts_env import HeartsError, Tables, collect, make_agent
from hearts_env.cards import CARD_NAMES, QUEEN
from helpers import ONE_OF_EACH_MECHANISM, Game

HANDS = ("2C QS 3D", "AC 2S 4D", "3C AS 2H")


def lowest(view, rng):
    return view.action_mask().argmax(1)


def played(**arguments):
    """2C AC 3C, 4D 2H 3D, 2S AS QS: seat 1 takes a heart, and seat 2 the queen."""
    game = Game("standard", *HANDS, settings={"reward": "points", "pay": "trick"})
    return collect(game.tables, [lowest], np.random.default_rng(0), **arguments)


def test_a_reward_earned_out_of_turn_goes_to_the_seats_last_decision():
    found = played()
    assert found.seat.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert " ".join(CARD_NAMES[a] for a in found.actions) == "2C 3D QS AC 4D 2S 3C 2H AS"
    assert found.rewards.tolist() == [0, 0, 0, 0, -1, 0, 0, 0, -13]
    assert found.terminated.tolist() == [False, False, True] * 3


def test_dropping_forced_moves_keeps_what_they_earned():
    found = played(forced=False)
    assert [CARD_NAMES[action] for action in found.actions] == ["4D", "2H"]
    assert (found.rewards.tolist(), found.terminated.tolist()) == ([-1, -13], [True, True])
    assert (found.next_observations == played().final_observations[1:]).all()


@pytest.mark.parametrize(
    ("gamma", "gae_lambda", "expected"),
    [
        (1, 0, [1, 1, -17]),
        (1, 0.5, [-2.75, -7.5, -17]),
        (1, 1, [-15, -16, -17]),
        (0.5, 1, [-5.25, -9.5, -17]),
    ],
)
def test_advantages_run_from_one_step_errors_to_whole_returns(gamma, gae_lambda, expected):
    """The last seat is paid 0, 0 and -13, and valued at 2, 3 and 4."""
    values = [9] * 6 + [2, 3, 4]
    assert played().advantages(values, gamma, gae_lambda)[6:].tolist() == expected


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_collecting_under_autoreset_is_what_stepping_gives(name, rng):
    def tables(autoreset):
        return Tables(name, 3, seed=0, autoreset=autoreset, backend="numpy")

    collected, stepped = tables(True), tables(False)
    found, finals, returns = collect(collected, [lowest], rng, episodes=2), [], []
    for _ in range(2):
        earned = 0
        while not stepped.done.all():
            earned += stepped.step(stepped.action_mask().argmax(1)).rewards
        finals += [np.stack([stepped.observe(seat) for seat in range(stepped.rules.players)], 1)]
        returns += [earned]
        stepped.reset()
    assert (found.next_observations[found.last].ravel() == np.ravel(finals)).all()
    assert found.advantages()[np.roll(found.last, 1)] == pytest.approx(np.ravel(returns))
    assert (collected.state() == stepped.state()).all()
    assert collected.play_out().terminated.all()
    assert not collected.done.any()


def test_any_mix_of_players_with_extras(rng):
    def counting(view, rng):
        return lowest(view, rng), {"options": view.action_mask().sum(1)}

    players = [counting, "duck", make_agent("random"), "heuristic"]
    found = collect(Tables(n=4, seed=0), players, rng, record=[0, 2], observe=Tables.state)
    assert set(found.seat) == set(found.player) == {0, 2}
    assert (found.extras["options"] == found.masks.sum(1) * (found.seat == 0)).all()
    assert (found.deals, found.observations.shape[1]) == (4, Tables().state().shape[1])


@pytest.mark.parametrize("player", [lowest, "duck", make_agent("duck")])
def test_one_player_without_a_list_plays_every_seat(player, rng):
    def found(players, **more):
        return collect(Tables(seed=0, backend="numpy"), players, rng, **more)

    assert found(player).actions.tolist() == found([player] * 4).actions.tolist()
    assert set(found([player] * 4, record=2).seat) == {2}


@pytest.mark.parametrize(
    ("players", "more", "message"),
    [
        ([], {}, "players is empty"),
        ({"mine": "duck"}, {}, "An agent is a name, a path or an Agent"),
        (["duck", "duck"], {}, "Give one player or 4"),
        (["duck"], {"seats": [0, 0, 0, 1]}, "places in players"),
        (["duck"], {"record": []}, "No recorded player"),
        ([lambda view, rng: (lowest(view, rng), {"x": [1, 2]})], {}, "a row for each"),
    ],
)
def test_a_bad_collection_is_named(players, more, message, rng):
    with pytest.raises(HeartsError, match=message):
        collect(Tables(seed=0), players, rng, **more)


def test_a_reward_can_be_any_function_of_the_finished_deal():
    def tricks_and_queen(deals):
        return deals.tricks + 10 * (deals.taken & QUEEN != 0)

    game = Game("standard", *HANDS, settings={"reward": tricks_and_queen}).finish()
    assert game.rewards.tolist() == [0, 2, 11]
    assert (Tables(n=5, reward=lambda d: d.tricks).play_out().rewards.sum(1) == 13).all()
    with pytest.raises(HeartsError, match=r"shape \(deals, players\)"):
        Tables(reward=lambda deals: 1).play_out()


def test_a_match_starts_from_given_totals():
    tables = Tables(n=2, seed=0, episode="match")
    tables.reset(totals=[99, 99, 99, 20])
    assert tables.view().totals.tolist() == [[99, 99, 99, 20]] * 2
    result = tables.play_out()
    assert result.terminated.all()
    assert (result.totals - result.scores).tolist() == [[99, 99, 99, 20]] * 2
    assert not tables.view().totals.any()
    for env in (hearts_env.env(episode="match"), gymnasium.make("Hearts-v0", episode="match")):
        env.reset(options={"totals": [1, 2, 3, 4]})
        assert env.unwrapped.tables.view().totals.tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("episode", "totals", "message"),
    [("deal", [0] * 4, "Only a match"), ("match", [0], "each seat"), ("match", [100] * 4, "to 99")],
)
def test_impossible_totals_are_refused(episode, totals, message):
    with pytest.raises(HeartsError, match=message):
        Tables(episode=episode).reset(totals=totals)
