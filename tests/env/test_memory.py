"""The earlier deals of a match: what they hold, what they hide, and that they change no game."""

import pickle

import gymnasium
import numpy as np
import pytest

import hearts_env
from hearts_env import (
    Agent,
    Encoding,
    HeartsError,
    Part,
    Position,
    Seating,
    SimpleAgent,
    Tables,
    make_agent,
    sample_histories,
    variant,
)
from hearts_env.cards import unpack
from hearts_env.tables.turn import turns_of
from helpers import ONE_OF_EACH_MECHANISM, Game, random_actions, random_rules, whole_state

MATCH = {"seed": 0, "episode": "match"}
RULES = [variant(name, deals=3) for name in [*ONE_OF_EACH_MECHANISM, "partnership"]]
RULES += [pytest.param(random_rules(seed), marks=pytest.mark.slow) for seed in (3, 7, 10, 11)]


def test_a_finished_deal_is_remembered_as_the_seat_knew_it():
    hands = "2C 3H", "AC AH", "3C 2H"
    game = Game("standard", *hands, episode="match", settings={"memory": True}, moon="none")
    assert len(game.view().earlier.deals) == 0
    (turn,) = turns_of(game.play("2C AC 3C  AH 2H 3H").view(2), earlier=True)
    (deal,) = turn.earlier
    assert deal.tricks == [[(0, "2C"), (1, "AC"), (2, "3C")], [(1, "AH"), (2, "2H"), (0, "3H")]]
    assert (deal.seat, deal.phase, deal.deal, deal.scores) == (2, "over", 0, [0, 3, 0])
    assert (turn.deal, turn.tricks, turn.hand) == (1, [], ["3C", "2H"])


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.name)
def test_remembered_deals_never_depend_on_a_card_that_the_seat_could_not_know(rules, rng):
    """Twins show the seat the same throughout a deal, but hold or pass other cards unseen."""
    n, compared = 300, 0
    for viewer in (0, rules.players - 1):
        game = Tables(rules, seed=viewer, episode="match")
        deck, moves, seen = game.decks()[0], [], 0
        while game.deal[0] == 0:
            public = game.view().phase[0] not in ("pass", "discard") or game.seat[0] == viewer
            view = game.view(viewer)
            seen |= int((view.hand | view.passed | view.widow)[0])
            moves.append((random_actions(game, rng)[0], public))
            game.step([moves[-1][0]])
        actions, public = np.array(moves).T
        renamed = np.tile(np.arange(len(rules.action_names)), (n, 1))
        for row in renamed[1:]:
            pair = rng.choice(np.flatnonzero(unpack(rules.deck_mask & ~seen)), 2, replace=False)
            row[pair] = pair[::-1]

        twins, alike = Tables(rules, n, memory=True, **MATCH), np.ones(n, bool)
        twins.reset(decks=[[own] for own in renamed[:, deck]])
        for step in np.where(public, actions, renamed[:, actions]).T:
            shown = twins.observe(viewer)
            alike &= (shown == shown[0]).all(1) & twins.action_mask()[np.arange(n), step]
            result = twins.step(step, where=alike)
        for outcome in (result.scores, result.deal_ended[:, None]):
            alike &= (outcome == outcome[0]).all(1)
        rows, deals = twins.view(viewer, where=alike).earlier
        # The last seat in a game of Domino turns up the cards that were never played.
        deals = deals[(deals.taken == deals.taken[:1]).all(1)]
        for field, values in whole_state(deals).items():
            assert values == values[:1] * len(values), field
        compared += len(rows) - 1
    assert compared > 5


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("name", ["standard", "auction"])
def test_remembering_changes_no_game(name, backend, rng):
    rules, settings = variant(name, deals=3), MATCH | {"pay": "trick", "backend": backend}
    plain, remembering = (Tables(rules, 6, memory=each, **settings) for each in (False, True))
    mask, observation = plain.action_mask(), plain.observe()
    for step in range(260):
        actions, moving = random_actions(plain, rng), rng.random(6) < 0.9
        if step == 100:
            results = plain.play_out(where=moving), remembering.play_out(where=moving)
        else:
            buffers = {"mask": mask, "observation": observation}
            expected = plain.step(actions, where=moving)
            results = expected, remembering.step(actions, where=moving, **buffers)
            assert (mask == plain.action_mask()).all()
            assert (observation == plain.observe()).all()
        assert all(map(np.array_equal, *results))
        view = remembering.view()
        rows, deals = view.earlier
        assert np.bincount(rows, minlength=6).tolist() == view.deals_played.tolist()
        assert deals.deal.tolist() == [deal for n in view.deals_played for deal in range(n)]
        assert (np.bincount(rows, deals.scores[:, 1], 6) == view.totals[:, 1]).all()
    assert whole_state(plain) == whole_state(remembering)


def test_memory_follows_copies_rows_pickles_and_resets():
    tables = Tables("standard", 3, memory=True, **MATCH)
    tables.play_out()
    tables.play_out(where=[False, True, True])
    tables.reset(where=[False, False, True])
    wanted = [turns_of(tables.view()[row], earlier=True)[0] for row in (1, 2, 0, 1)]
    assert [len(turn.earlier) for turn in wanted] == [2, 0, 1, 2]
    copy = tables.copy([1, 2, 0, 1])
    views = copy.view(), tables.view()[[1, 2, 0, 1]], pickle.loads(pickle.dumps(copy)).view()
    for view in (*views, pickle.loads(pickle.dumps(views[0]))):
        assert turns_of(view, earlier=True) == wanted


def test_a_match_that_was_not_remembered_says_so():
    with pytest.raises(HeartsError, match="remembers = True"):
        _ = Tables(**MATCH).view().earlier
    position = Position(hand="KQ83.K72.J84.953", totals=[1, 2, 3, 20])
    assert len(Tables().view().earlier.rows) == len(position.view().earlier.rows) == 0


def test_only_the_agents_that_remember_are_shown_earlier_deals(rng):
    counts = {True: set(), False: set()}

    class Counter(SimpleAgent):
        def __init__(self, remembers):
            self.remembers = remembers

        def choose(self, turn, rng):
            counts[self.remembers].add((turn.deals_played, len(turn.earlier)))
            return turn.legal[0]

    def moves_and_scores(first):
        tables = Tables(variant(deals=3, target=None), 2, autoreset=False, **MATCH)
        seating = Seating(tables, [first, Counter(False), make_agent("duck")], [0, 1, 2, 2])
        return sum(each.scores for each in seating.play(rng)).tolist(), seating.moves.tolist()

    assert moves_and_scores(Counter(True)) == moves_and_scores(Counter(False))
    assert counts == {True: {(0, 0), (1, 1), (2, 2)}, False: {(0, 0), (1, 0), (2, 0)}}


class DealsRemembered(Encoding):
    remembers = True

    def parts(self, rules):
        return [Part("deals", 1, 0, 100)]

    def encode(self, view):
        return np.bincount(view.earlier.rows, minlength=len(view))[:, None]


class Forgetful(Agent):
    def act(self, view, rng):
        return view.action_mask().argmax(1)


def test_an_encoding_remembers_in_the_environments():
    settings = {"episode": "match", "encoding": DealsRemembered(), "deals": 3, "target": None}
    single, seen = gymnasium.make("Hearts-v0", opponents=Forgetful(), **settings), set()
    observation, ended = single.reset(seed=0)[0], False
    while not ended:
        seen.add(observation["observation"].item())
        observation, _, ended, *_ = single.step(observation["action_mask"].argmax())
    assert seen == {0, 1, 2}

    env, seen = hearts_env.env(**settings), set()
    env.reset(seed=0)
    for _ in env.agent_iter():
        observation, _, ended, *_ = env.last()
        seen.add(observation["observation"].item())
        env.step(None if ended else observation["action_mask"].argmax())
    assert seen == {0, 1, 2}


@pytest.mark.parametrize("rules", RULES, ids=lambda rules: rules.name)
def test_finished_deals_replay_with_each_movers_view(rules, rng):
    def facts(rows, view, actions):
        hands = view.hand * (rules == variant(deals=3))
        known = view.deal, view.gone, *view.totals.T, view.pot
        return list(zip(rows, *known, hands, actions, strict=True))

    tables, real = Tables(rules, 8, memory=True, autoreset=False, **MATCH), []
    while not tables.done.all():
        view, actions = tables.view(), random_actions(tables, rng)
        public = view.in_phase("play", "bid", "name", "moon") & (view.seat != 0)
        real += facts(np.arange(8)[public], view[public], actions[public])
        tables.step(actions)
    (rows, deals), shown = tables.view(0).earlier, []
    for places, movers, actions in sample_histories(deals, 1, rng).moves():
        assert movers.action_mask()[np.arange(len(places)), actions].all()
        shown.extend(facts(rows[places], movers, actions))
    wanted = [each for each in real if each[1] < tables.deal[each[0]]]
    assert sorted(shown) == sorted(wanted)
    assert len(wanted) > 100


REMEMBERING_FILE = """
from hearts_env import SimpleAgent

class Checks(SimpleAgent):
    remembers = True

    def choose(self, turn, rng):
        assert len(turn.earlier) == turn.deals_played
        return turn.legal[-len(turn.earlier)]
"""


def test_an_agent_in_a_file_remembers_in_tournaments_and_recordings(hearts, tmp_path):
    (tmp_path / "mine.py").write_text(REMEMBERING_FILE)
    match = "--matches", 1, "--rule", "deals=2"
    assert hearts("tournament", "mine.py:Checks", "duck", "--seatings", "paired", *match)[0] == 0
    assert hearts("record", "mine.py:Checks", *match, "--out", "games.jsonl")[0] == 0
