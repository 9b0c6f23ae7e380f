"""`hearts_env.compiled`, as a researcher in another package uses it."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from dialect_programs import defined
from hearts_env import HeartsError, Part, Tables, make_agent
from hearts_env.cards import QUEEN_OF_SPADES, count
from hearts_env.compiled import (
    Function,
    Observation,
    Player,
    append,
    compare_backends,
    each,
    pick,
    total,
    vector,
)
from hearts_env.engine.rules.sight import FACTS, FACTS_BY_SEAT
from hearts_env.engine.state import ALL, FIELDS, NO_ONE, Field, Table, fields_of
from helpers import ONE_OF_EACH_MECHANISM, ROOT, Game, random_actions

BACKENDS = ["numpy", pytest.param("numba", marks=pytest.mark.slow)]


class QueenFirst(Player):
    def constants(self, rules):
        return {"urge": 20}

    @staticmethod
    def rate(view, ratings, c):
        for card in each(view.legal_cards):
            ratings[card] = pick(card == QUEEN_OF_SPADES, c.urge, -(card % 13))


class HandValue(Observation):
    name, version, dtype = "hand-value", 1, np.int16

    def parts(self, rules):
        return [Part("counts", 3)]

    @staticmethod
    def write(view, out, c):
        ranks = vector(view.seat, 52, np.int8)
        for card in each(view.hand):
            ranks[card] = card % 13 + 2
        append(out, count(view.hand))
        append(out, total(ranks, view.hand))
        append(out, total(view.rules.card_points, view.hand))


def test_a_player_takes_its_best_legal_action(rng):
    game = Game("standard", "2C 3D 4D", "QS 2D 5D", "3C 4C 6D", points_on_first_trick=True)
    names = game.tables.rules.action_names
    assert names[QueenFirst().act(game.play("2C").view(), rng)[0]] == "QS"
    assert names[QueenFirst().act(game.play("QS").view(), rng)[0]] == "3C"


def test_an_observation_is_written_entry_by_entry():
    game = Game("standard", "2C QS AH", "3C 2D 5D", "4C 5C 6D", settings={"encoding": HandValue()})
    assert game.tables.observe().tolist() == [[3, 2 + 12 + 14, 13 + 1]]


@pytest.mark.slow
def test_a_users_functions_agree_on_both_back_ends_and_survive_pickling():
    compare_backends(pickle.loads(pickle.dumps(QueenFirst())).ratings, steps=70)
    compare_backends(HandValue().encode, steps=70)


@pytest.mark.slow
@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
@pytest.mark.parametrize("spec", ["duck", "heuristic", "shooter"])
def test_our_players_agree_on_both_back_ends(spec, name):
    compare_backends(make_agent(spec).ratings, name, tables=8, steps=70)


@pytest.mark.slow
def test_comparing_the_back_ends_names_the_first_difference():
    answers = iter([[0, 1], [0, 2]])
    with pytest.raises(HeartsError, match="entry 1: NumPy gives 1 and Numba 2"):
        compare_backends(lambda view: next(answers), tables=1)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("field", ["deck", "key"])
def test_a_function_cannot_name_a_hidden_field(field, backend):
    scope = {}
    exec(compile(f"def peek(view, out, c): out[0] = view.{field}", __file__, "exec"), scope)
    with pytest.raises(HeartsError, match=field):
        Function(scope["peek"])(Tables(backend=backend).view(), np.zeros((1, 1)))


def test_a_view_offers_only_facts_and_fields_that_all_may_see():
    def is_offered(name):
        look = Function(defined(f"def look(view, out, c): view.{name}")["look"])
        with suppress(HeartsError):
            return look(Tables(backend="numpy").view(), np.zeros((1, 1))) is not None

    offered = list(filter(is_offered, FIELDS))
    private = {name for name in offered if FIELDS[name].seen_by != ALL}
    assert "hand" in private
    assert private <= {*FACTS, *FACTS_BY_SEAT}
    assert NO_ONE not in {FIELDS[name].seen_by for name in offered}


@pytest.mark.parametrize("declared", [0, Field("i8", "someone")])
def test_a_field_must_say_who_may_see_it(declared):
    class Larger(Table):
        kitty: int = declared

    with pytest.raises(TypeError, match="kitty must say who may see it"):
        fields_of(Larger)


@pytest.mark.parametrize("backend", BACKENDS)
def test_one_call_steps_and_fills_the_buffers(backend, rng):
    fused, plain = (Tables("standard", 5, seed=0, backend=backend) for _ in range(2))
    mask, observation = np.ones_like(plain.action_mask()), np.ones_like(plain.observe())
    for _ in range(70):
        actions, where = random_actions(plain, rng), rng.random(5) < 0.8
        rewards = fused.step(actions, where=where, mask=mask, observation=observation).rewards
        assert (rewards == plain.step(actions, where=where).rewards).all()
        assert (mask == plain.action_mask()).all()
        assert (observation == plain.observe()).all()


def python(code, folder, **variables):
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_without_the_jit_numpy_stands_in():
    code = "import hearts_env as h; t = h.Tables(); t.play_out(); print(t.backend)"
    assert python(code, ROOT, NUMBA_DISABLE_JIT="1") == "numpy"


@pytest.mark.slow
def test_threaded_tables_leave_torchs_threads_alone():
    code = (
        "import torch, hearts_env; torch.set_num_threads(1)\n"
        "hearts_env.Tables('standard', 4096, threads=2).play_out(); print(torch.get_num_threads())"
    )
    assert python(code, ROOT) == "1"
