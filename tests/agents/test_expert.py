"""`expert`: whom it takes the others for, what it makes of their cards, and when it searches."""

import pickle

import numpy as np
import pytest

from hearts_agents.search import OpponentModel
from hearts_agents.shipped.population import TEST
from hearts_env import Agent, AgentError, Position, Seating, Tables, make_agent, variant
from hearts_env.cards import parse_card
from helpers import ONE_OF_EACH_MECHANISM, Game

pytestmark = pytest.mark.slow

QUEEN_ENDS_THE_MATCH = (
    "seat 3; deal 0; hand 8H 9H JH QS AS; passed TC AC KH; received 9H JH QS; totals 49 87 69 52; "
    "deals-played 10; plays 2C JC 8C AC 7S TH 9S 8S 6S 5S KS QH 4S AH 3S TS KD TD 7H QD 6H 2H 3H "
    "QC JS 2S 4C 9C 4D JD KC 8D 3C 5C 9D"
)


class AskedDuck(Agent):
    def act(self, view, rng):
        return make_agent("duck").act(view, rng)


@pytest.fixture(scope="module")
def expert():
    return make_agent("expert")


def after_deals(others, deals, rng):
    """Seat 0's view of eight matches against three agents."""
    tables = Tables(variant(target=1000), 8, seed=0, episode="match", memory=True)
    seating = Seating(tables, [make_agent(each) for each in ("duck", *others)], [0, 1, 2, 3])
    stretches = seating.play(rng)
    while tables.view(0).deals_played.min() < deals:
        next(stretches)
    return tables.view(0)


def test_without_evidence_it_assumes_a_mixture(expert, rng):
    posterior = expert.posterior(Tables("standard", seed=0).view(), rng)
    assert sum(posterior.values()) == pytest.approx(np.ones((1, 4)))
    assert max(each.max() for each in posterior.values()) < 0.3


def test_it_tells_who_sits_where_from_the_earlier_deals(expert, rng):
    others = ["heuristic", "duck", "ppo-v1"]
    view = after_deals(others, 4, rng)
    posterior = expert.posterior(view, rng)
    alike = {"heuristic": ["heuristic", "shooter", "moon-hungry"]}
    for seat, name in enumerate(others, 1):
        assert sum(posterior[each][:, seat] for each in alike.get(name, [name])).mean() > 0.7
    forgetful = make_agent("expert:remembers=false").posterior(view, rng)
    assert forgetful["duck"][:, 2].max() < 0.2


def test_it_plays_each_seat_as_it_has_read_it(expert, rng):
    view = after_deals(["duck", "random", "duck"], 4, rng)
    worlds = expert.sample(view, 16, rng)
    names = np.array(["itself", *(each.name for each in expert.models)])[worlds.seats]
    assert (names[:, 0] == "itself").all()
    assert (names[:, [1, 3]] == "duck").mean() > 0.7
    assert (names[:, 2] == "duck").mean() < 0.05


@pytest.mark.parametrize("compiled", [True, False])
def test_a_seat_is_not_given_a_card_that_its_model_would_have_played(compiled, expert, rng):
    """`duck` stays under the king with its highest card, so its 3S denies the queen."""
    duck = make_agent("duck") if compiled else AskedDuck()
    hands = ("2C KS 5D 6D", "AC 3S 7D 8D", "4C QS 9D TD", "3C 4S JD QD")
    view = Game("standard", *hands).play("2C AC 4C 3C  8D TD JD 6D  4S KS 3S").view(0)
    worlds = expert.with_models([OpponentModel("mine", duck, likeness=0)]).sample(view, 512, rng)
    by_chance = 1 / 4
    assert (worlds.tables.hands()[:, 1] >> parse_card("QS") & 1).mean() < by_chance / 2


def test_models_need_names_of_their_own_and_one_must_fit(expert):
    with pytest.raises(AgentError, match="named duck"):
        expert.with_models([*expert.models, OpponentModel("duck", make_agent("duck"))])
    only_four_seats = expert.with_models([OpponentModel("first", make_agent("ppo-v1"))])
    with pytest.raises(AgentError, match="No opponent model can play domino"):
        only_four_seats.prepare(variant("domino"))


def test_its_pickle_names_no_module_that_may_move(expert):
    assert b"hearts_agents" not in pickle.dumps(expert)


def test_it_models_nobody_of_the_test_population(expert):
    assert not {getattr(each.agent, "style", None) for each in expert.models} & set(TEST.values())


def test_it_leaves_the_pass_and_the_first_tricks_to_its_policy(expert, rng):
    tables = Tables("standard", 20, seed=0)
    for _ in range(4):
        view, state = tables.view(), rng.bit_generator.state
        actions = expert.act(view, rng)
        assert actions.tolist() == expert.policy.act(view, rng).tolist()
        assert rng.bit_generator.state == state
        tables.step(actions)


def test_it_does_not_end_a_match_that_it_then_loses(expert, rng):
    view = Position.parse(f'options {{"winner": "lowest"}}; {QUEEN_ENDS_THE_MATCH}').view()
    assert expert.policy.act(view, rng)[0] == parse_card("QS")
    assert expert.act(view, rng)[0] != parse_card("QS")


def test_it_ends_a_match_that_it_then_wins(expert, rng):
    """By the standard rules, all who stay under the target win."""
    assert expert.act(Position.parse(QUEEN_ENDS_THE_MATCH).view(), rng)[0] == parse_card("QS")


def test_it_takes_a_certain_moon_before_it_would_search(expert, rng):
    view = Position.parse("hand KD AD KH AH 2S 8S 9S TS JS QS KS AS; plays 2C AC 5C 4C").view()
    assert expert.act(view, rng)[0] != parse_card("2S")


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_it_plays_whole_matches_and_repeats_itself(name):
    def totals(agent):
        tables = Tables(variant(name, deals=2), 2, seed=0, episode="match", autoreset=False)
        seats = np.arange(tables.rules.players) > 0
        seating = Seating(tables, [agent, make_agent("heuristic")], seats.astype(int))
        list(seating.play(np.random.default_rng(0)))
        assert tables.done.all()
        return tables.view(0).totals.tolist()

    agent = make_agent("expert:worlds=4", variant(name))
    assert totals(agent) == totals(pickle.loads(pickle.dumps(agent)))
