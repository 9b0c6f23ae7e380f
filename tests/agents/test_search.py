"""How search spends its worlds, and what its rollouts are told."""

import numpy as np
import pytest

from hearts_agents.search.rollouts import FIRST_ROUND, SearchAgent
from hearts_env import Seating, Tables, make_agent
from hearts_env.cards import parse_card
from helpers import Game, random_actions


class Watched(SearchAgent):
    """Tries every legal action, with `duck` playing on, and counts its rounds."""

    def __init__(self, worlds, **favour):
        super().__init__(make_agent("duck"), worlds, actions=13)
        self.favour, self.rounds = favour, 0

    def prior(self, view):
        favour = [self.favour.get(name, 0) for name in view.rules.action_names]
        return np.where(view.action_mask(), favour, -np.inf)

    def sample(self, view, count, rng):
        self.rounds += 1
        return super().sample(view, count, rng)

    def choose(self, game, rng):
        return game.tables.rules.action_names[self.act(game.view(), rng)[0]]


def queen_on_the_table():
    """The last seat can take the queen or duck her. Her leader has a heart, so there is no moon."""
    hands = ("2C 3S 4D", "AC QS 5D", "2H 4S 6D", "3C AS 2S")
    return Game("standard", *hands, points_on_first_trick=True).play("2C AC 2H 3C  QS 4S")


def test_a_clear_choice_takes_one_round(rng):
    searcher = Watched(worlds=4096)
    assert searcher.choose(queen_on_the_table(), rng) == "2S"
    assert searcher.rounds == 1


@pytest.mark.parametrize(("worlds", "chosen"), [(4, "AS"), (16, "2S")])
def test_more_worlds_overrule_a_prior(worlds, chosen, rng):
    assert Watched(worlds, AS=100).choose(queen_on_the_table(), rng) == chosen


@pytest.mark.parametrize(("queen", "chosen"), [(1, "KS"), (3, "2S")])
def test_the_worlds_that_weigh_most_decide(queen, chosen, rng):
    """The king is safe to shed if the leader has the queen, and takes her if the last seat has."""

    class Sure(Watched):
        def sample(self, view, count, rng):
            worlds = super().sample(view, count, rng)
            holds = worlds.tables.hands()[None, :, queen] >> parse_card("QS") & 1
            return worlds._replace(log_weights=50.0 * holds)

    hands = ("2C 5S 7S", "AC 3S QS", "4C KS 2S", "3C 4S 6S")
    game = Game("standard", *hands, moon="none").play("2C AC 4C 3C  3S")
    assert Sure(worlds=128).choose(game, rng) == chosen


def test_an_open_choice_gets_more_worlds(rng):
    searcher, tables = Watched(worlds=4 * FIRST_ROUND), Tables("standard", 1, seed=0)
    tables.reset(first_deal=0)
    searcher.act(tables.view(), rng)
    assert searcher.rounds == 3


def test_every_action_meets_the_same_noise_and_the_searcher_has_none(rng, monkeypatch):
    searcher, game, noises = Watched(worlds=5), queen_on_the_table(), []
    searcher.others_sample = True
    monkeypatch.setattr(Seating, "play", lambda *_, noise: noises.append(noise) or ())
    searcher.choose(game, rng)
    (noise,) = noises
    assert (noise.any(2) == (np.arange(4) != game.seat)).all()
    assert (noise[:5] == noise[5:]).all()
    assert len(np.unique(noise, axis=0)) == 5


def test_gumbel_noise_makes_a_greedy_network_sample_its_policy(rng):
    ppo, tables = make_agent("ppo"), Tables("standard", 50, seed=0, autoreset=False)
    for _ in range(20):
        tables.step(random_actions(tables, rng))
    policies = ppo.probabilities(tables.view())
    least_sure = policies.max(1).argmin()

    def first_moves(noise):
        copies = tables.copy([least_sure] * 4000)
        seats = np.where(np.arange(4) == copies.seat[0], 0, -1)
        seating = Seating(copies, [ppo], seats, log=True)
        list(seating.play(rng, noise=noise))
        return [seating.actions(table, 0)[0] for table in range(4000)]

    shares = np.bincount(first_moves(rng.gumbel(size=(4000, 4, 52))), minlength=52) / 4000
    assert shares == pytest.approx(policies[least_sure], abs=0.03)
    assert set(first_moves(None)) == {policies[least_sure].argmax()}
