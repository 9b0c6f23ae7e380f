"""The agents above `heuristic`."""

import runpy

import numpy as np
import pytest

from hearts_agents.search.belief import TrainedBelief
from hearts_agents.shipped.players import SPECIALISTS, WEIGHTS, specialist_for
from hearts_arena import Tournament
from hearts_env import AgentError, Tables, make_agent, sample_worlds, variant
from hearts_env.cards import CARD_NAMES, QUEEN_OF_SPADES
from helpers import ONE_OF_EACH_MECHANISM, ROOT, Game, random_actions


def test_search_sees_a_moon_that_the_heuristic_ducks_out_of(rng):
    hands = ("AC AS AH 2H", "2C 2S 5H 4D", "3C 3S 5D 6D", "4C QS 7D 8D")
    game = Game("standard", *hands, must_break_hearts=False).play("2C 3C 4C AC  AS 2S 3S QS")
    chosen = [make_agent(spec).act(game.view(), rng)[0] for spec in ("heuristic", "mc:worlds=8")]
    assert [game.tables.rules.action_names[action] for action in chosen] == ["2H", "AH"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_mc_and_shooter_play_legally_and_repeat_themselves(name, rng):
    tables = Tables(name, 16, seed=0, episode="match")
    for step in range(64):
        tables.step(random_actions(tables, rng), where=np.arange(16) * 4 < step)
    for agent in map(make_agent, ("mc:worlds=3", "shooter")):
        first, again = (agent.act(tables.view(), np.random.default_rng(1)) for _ in range(2))
        assert tables.action_mask()[np.arange(16), first].all()
        assert (first == again).all()


def late_in_deals(player, deals, rng, tricks=8):
    tables = Tables("standard", deals, seed=5, autoreset=False)
    while (early := tables.view().tricks_done < tricks).any():
        tables.step(player.act(tables.view(), rng), where=early)
    return tables


@pytest.mark.slow
@pytest.mark.parametrize(
    ("searcher", "base"), [("mc:worlds=32", "heuristic"), ("ppo-search-v1:worlds=32", "ppo-v1")]
)
def test_search_plays_endings_better_than_the_player_that_it_builds_on(searcher, base, rng):
    """Endings are quick to search, and the same cards played both ways leave little noise."""
    searcher, base = make_agent(searcher), make_agent(base)
    start, seat = late_in_deals(base, 1500, rng), np.arange(1500) % 4

    def rewards(player):
        tables = start.copy()
        for _ in range(20):
            actions, own = base.act(tables.view(), rng), tables.seat == seat
            actions[own] = player.act(tables.view(where=own), rng)
            result = tables.step(actions)
        return result.rewards[np.arange(1500), seat]

    gains = rewards(searcher) - rewards(base)
    assert gains.mean() > 2 * gains.std() / len(gains) ** 0.5


def test_ppo_beats_heuristic():
    (pair,) = Tournament(["ppo", "heuristic"], deals=100, seatings="paired").run().pairs
    assert pair["ci95"][0] > 0


def test_the_belief_finds_hidden_cards_more_often_than_even_odds_do(rng):
    searcher = make_agent("ppo-search")
    tables = late_in_deals(searcher.policy, 100, rng, tricks=4)
    view = tables.view()

    def in_place(weights):
        worlds = sample_worlds(view, 4, rng, weights=weights).hands()
        return np.bitwise_count(worlds & tables.hands().repeat(4, 0)).sum(1).mean()

    assert in_place(searcher.belief.weights(view)) > in_place(None) + 1


def test_worlds_that_weigh_more_are_more_like_the_real_one(rng):
    searcher = make_agent("ppo-search")
    tables = late_in_deals(searcher.policy, 200, rng, tricks=5)
    worlds, log_weights, *_ = searcher.sample(tables.view(), 32, rng)
    in_place = np.bitwise_count(worlds.hands() & tables.hands().repeat(32, 0)).sum(1)
    in_place = in_place.reshape(200, 32)
    gains = np.average(in_place, 1, np.exp(log_weights)) - in_place.mean(1)
    assert gains.mean() > 2 * gains.std() / len(gains) ** 0.5


@pytest.mark.parametrize("options", [{}, {"removed_cards": "2D 3D 4D 5D", "hand_size": 12}])
def test_ppo_search_plays_legally_and_repeats_itself(options, rng):
    tables = Tables(variant("standard", moon="subtract", **options), 8, seed=0)
    for step in range(48):
        tables.step(random_actions(tables, rng), where=np.arange(8) * 6 < step)
    agent = make_agent("ppo-search:worlds=2", tables.rules)
    first, again = (agent.act(tables.view(), np.random.default_rng(1)) for _ in range(2))
    assert tables.action_mask()[np.arange(8), first].all()
    assert (first == again).all()


@pytest.mark.slow
def test_the_recipe_of_the_belief_learns_one(tmp_path, capsys, monkeypatch):
    recipe = runpy.run_path(ROOT / "training" / "recipes" / "belief.py")
    monkeypatch.setattr("sys.argv", ["belief.py", str(tmp_path / "belief"), "--deals", "2100"])
    monkeypatch.setattr("torch.set_num_threads", lambda threads: None)
    recipe["main"]()
    assert float(capsys.readouterr().out.splitlines()[-1].split()[2]) > 0.5
    assert TrainedBelief(tmp_path / "belief").rules == variant("openspiel")


def test_shooter_shoots_far_more_often_than_heuristic():
    shooter, heuristic = (
        Tournament(["shooter", "heuristic"], deals=300, seatings="paired").run().agents
    )
    assert shooter["moon_rate"] > 3 * heuristic["moon_rate"]


def test_the_first_network_says_what_it_cannot_play():
    with pytest.raises(AgentError, match="ppo-v1 was trained on openspiel and cannot play domino"):
        make_agent("ppo-v1", variant("domino"))


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ONE_OF_EACH_MECHANISM, "partnership"])
def test_ppo_beats_duck_and_its_search_plays_legally_in_any_variant(name, rng, caplog):
    (pair,) = Tournament(["ppo", "duck"], name, deals=200, seatings="paired").run().pairs
    assert pair["ci95"][0] > 0
    assert "was trained on" not in caplog.text
    tables = Tables(name, 4, seed=0, episode="match")
    for step in range(32):
        tables.step(random_actions(tables, rng), where=np.arange(4) * 8 < step)
    tables.step(make_agent("ppo-search:worlds=2").act(tables.view(), rng))


@pytest.mark.parametrize(
    ("rules", "specialist"),
    [
        (variant("openspiel"), "standard"),
        (variant("four-round", passing="right"), "standard"),
        (variant("standard", players=3), None),
        (variant("standard", card_points={"9D": -10}), None),
        (variant("standard", card_points={"JD": -10}), "ten-of-diamonds"),
        (variant("partnership"), None),
        (variant("pip", passing="none"), "spot"),
        (variant("omnibus", target=50), "omnibus"),
        (variant("omnibus", passing="left"), None),
        (variant("two-player", passing="left"), None),
        (variant("greek"), "standard"),
        (variant("domino", players=3), "domino"),
        (variant("domino", players=5), None),
    ],
)
def test_a_specialist_plays_only_its_own_game(rules, specialist):
    assert specialist_for(rules) == specialist


@pytest.mark.parametrize("name", SPECIALISTS)
def test_ppo_v2_plays_a_variant_with_its_specialists_weights(name):
    rules = variant(name)
    own = make_agent(str(WEIGHTS / f"{name}.safetensors")).constants(rules)
    assert (make_agent("ppo-v2").constants(rules)["first"] == own["first"]).all()


def test_the_weights_keep_the_package_small():
    assert sum(file.stat().st_size for file in WEIGHTS.iterdir()) < 25e6


def share_of_plays(name, chance, rng):
    """`chance(view)` is each row's card, or -1. The result is how often ppo plays that card."""
    tables, ppo, taken = Tables(name, 200, seed=0), make_agent("ppo"), []
    for _ in range(104):
        view = tables.view()
        cards, actions, legal = chance(view), ppo.act(view, rng), view.action_mask()
        can = (cards >= 0) & legal[np.arange(len(view)), cards] & (legal.sum(1) > 1)
        taken.extend((actions == cards)[can])
        tables.step(actions)
    assert len(taken) > 20
    return np.mean(taken)


@pytest.mark.slow
@pytest.mark.parametrize("wins", [True, False])
def test_last_to_a_trick_ppo_plays_the_bonus_card_only_to_win_it(wins, rng):
    jack = CARD_NAMES.index("JD")

    def chance(view):
        last = ((view.trick >= 0).sum(1) == 3) & (view.led_suit == jack // 13) & (view.stake < 5)
        return np.where(last & ((view.winning_card < jack) == wins), jack, -1)

    assert share_of_plays("jack-of-diamonds", chance, rng) == pytest.approx(int(wins), abs=0.1)


@pytest.mark.slow
def test_ppo_sheds_its_queen_of_spades_on_the_other_one(rng):
    def chance(view):
        return np.where(view.trick_cards >> QUEEN_OF_SPADES & 1, QUEEN_OF_SPADES, -1)

    assert share_of_plays("cancellation", chance, rng) > 0.8
