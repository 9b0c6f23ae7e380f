"""`hearts_env.jax` plays the game that `Tables` plays, under each of JAX's transformations."""

import os
import subprocess
import sys
from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from hearts_env import HeartsError, Seating, Tables, make_agent, variant_names
from hearts_env.compiled import Player, each
from hearts_env.jax import make
from helpers import random_actions, random_rules, tables_by_seed

TABLES = 8
REPORTED = ("rewards", "deal_ended", "scores", "totals", "moons", "queens", "winners")
SETTINGS = [
    {"episode": "match", "reward": "relative", "pay": "trick", "autoreset": True},
    {"episode": "deal", "reward": "points", "pay": "deal", "autoreset": True},
    {"episode": "match", "reward": "outcome", "pay": "deal", "autoreset": False},
    {"episode": "deal", "reward": "relative", "pay": "deal", "autoreset": False},
    {"episode": "match", "reward": "points", "pay": "trick", "autoreset": False},
]


def keys(n=TABLES):
    return jax.vmap(jax.random.key)(np.arange(n))


@cache
def standard():
    return make()


def blank_state():
    shapes = jax.eval_shape(standard().init, jax.random.key(0))
    return jax.tree.map(lambda each: np.zeros(each.shape, each.dtype), shapes)


def assert_same_tables(state, tables):
    np.testing.assert_array_equal(state.legal_action_mask, tables.action_mask())
    np.testing.assert_array_equal(state.observation, tables.observe())
    np.testing.assert_array_equal(state.current_player, tables.seat)


def play_on_both(rules, settings, rng):
    """Until every table has ended an episode and taken some more steps. Some actions are wild."""
    env, tables = make(rules, **settings), tables_by_seed(rules, TABLES, **settings)
    state, step = jax.vmap(env.init)(keys()), jax.jit(jax.vmap(env.step))
    steps_after_an_end = np.zeros(TABLES, int)
    while steps_after_an_end.min() < 20:
        assert_same_tables(state, tables)
        wild = rng.integers(-2, env.num_actions + 70, TABLES)
        actions = np.where(rng.random(TABLES) < 0.05, wild, random_actions(tables, rng))
        legal = (tables.action_mask() & (np.arange(env.num_actions) == actions[:, None])).any(1)
        illegal, result = ~legal & ~tables.done, tables.step(actions, where=legal)
        state = jax.device_get(step(state, actions))
        assert (state.illegal == illegal).all()
        assert (state.terminated == result.terminated | tables.done).all()
        assert not state.truncated.any()
        for name in REPORTED:
            np.testing.assert_array_equal(getattr(state, name), getattr(result, name), name)
        steps_after_an_end += (steps_after_an_end > 0) | result.terminated


@pytest.mark.slow
@pytest.mark.parametrize(("number", "name"), list(enumerate(variant_names())))
def test_every_variant_equals_tables_at_every_step(number, name, rng):
    play_on_both(name, SETTINGS[number % len(SETTINGS)], rng)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [3, 9, 10, 12, 15, 18])
def test_random_rules_equal_tables_at_every_step(seed, rng):
    play_on_both(random_rules(seed), SETTINGS[seed % 2 * 4], rng)


@pytest.mark.slow
def test_a_match_that_never_ends_is_truncated_as_tables_do(rng):
    options = {"target": 10_000, "deals": None}
    env = make("tiny", episode="match", **options)
    tables = Tables(env.rules, seed=0, episode="match", autoreset=False)
    state = env.init(jax.random.key(0))
    while not tables.done[0]:
        (action,) = actions = random_actions(tables, rng)
        state, result = env.step(state, action), tables.step(actions)
        assert (state.terminated, state.truncated) == (result.terminated, result.truncated)
    assert env.step(state, 0).truncated


@pytest.mark.slow
def test_given_cards_are_dealt_and_every_seat_can_be_observed():
    env, tables = standard(), Tables("standard", 3, seed=5)
    tables.reset(first_deal=[0, 1, 3])
    start = jax.vmap(lambda deck, deal: env.init(jax.random.PRNGKey(0), deck=deck, first_deal=deal))
    state = start(tables.decks(), tables.deal)
    assert_same_tables(state, tables)
    assert not state.illegal.any()
    for seat in range(4):
        seen = jax.vmap(env.observe, (0, None))(state, seat)
        np.testing.assert_array_equal(seen, tables.observe(seat))

    broken = tables.decks()
    broken[1, 0] = broken[1, 1]
    state = start(broken, tables.deal)
    assert state.illegal.tolist() == [False, True, False]
    assert state.legal_action_mask[1].sum() == 13


@pytest.mark.slow
def test_an_illegal_action_leaves_the_game_as_it_was():
    env = standard()
    state = env.init(jax.random.key(0), first_deal=3)
    for action in ("3C", -1, 2**32, np.int64(2**32), jnp.uint32(2**31)):
        after = env.step(state, action)
        assert after.illegal
        assert jax.tree.all(jax.tree.map(np.array_equal, after._replace(illegal=False), state))
    assert not env.step(after, "2C").illegal


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make("standrad"), "standard"),
        (lambda: make(reward=print), "state.scores"),
        (lambda: make(encoding="history"), "cannot run inside jit"),
        (lambda: make(opponents="mc"), "not a compiled player"),
        (lambda: make(opponents=["duck", "duck"]), "each of 3 seats"),
        (lambda: make(seat=1), "Give opponents"),
        (lambda: standard().init(0), r"jax.random.key\(0\)"),
        (lambda: standard().init(keys()), "jax.vmap"),
        (lambda: standard().init(keys()[0], deck=[0] * 52), "repeats 2C"),
        (lambda: standard().init(keys()[0], first_deal=-1), "first_deal must be"),
        (lambda: make("domino").step(blank_state(), 0), "other rules"),
        (lambda: standard().step(blank_state(), 1.5), "one whole number"),
        (lambda: standard().step(jax.tree.map(np.atleast_1d, blank_state()), 0), "jax.vmap"),
        (lambda: standard().step(None, 0), "State from init"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(HeartsError, match=message):
        call()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "name"), [("duck", "auction"), ("heuristic", "auction"), ("shooter", "partnership")]
)
def test_compiled_players_choose_as_they_do_at_tables(agent, name, rng):
    env, tables = make(name, autoreset=True), tables_by_seed(name, TABLES)
    choose, step = jax.jit(jax.vmap(env.player(agent))), jax.jit(jax.vmap(env.step))
    state, player = jax.vmap(env.init)(keys()), make_agent(agent)
    for _ in range(150):
        np.testing.assert_array_equal(choose(state), player.act(tables.view(), rng))
        tables.step(actions := random_actions(tables, rng))
        state = step(state, actions)


class Highest(Player):
    @staticmethod
    def rate(view, ratings, constants):
        for card in each(view.legal_cards):
            ratings[card] = card


@pytest.mark.slow
def test_opponents_play_within_a_step_as_seated_agents_do(rng):
    def highest(observation, key):
        return jnp.arange(52)

    env = make(opponents=["duck", Highest(), highest], seat=2, pay="trick")
    tables = tables_by_seed("standard", TABLES, autoreset=False, pay="trick", backend="numpy")
    seating = Seating(tables, [make_agent("duck"), Highest()], [1, 1, -1, 0])
    state, step = jax.vmap(env.init)(keys()), jax.jit(jax.vmap(env.step))
    list(seating.play(rng))
    while not tables.done.all():
        np.testing.assert_array_equal(state.observation, tables.observe(2))
        actions = random_actions(tables, rng)
        state, results = step(state, actions), list(seating.play(rng, actions))
        np.testing.assert_allclose(state.rewards, sum(each.rewards for each in results), atol=1e-5)
    assert state.terminated.all()
    assert (state.current_player == 2).all()


@pytest.mark.slow
def test_each_episode_draws_a_seat_and_random_opponents_vary():
    env = make("small", opponents="random", autoreset=True)

    def one_step(state, _):
        after = env.step(state, state.legal_action_mask.argmax())
        return after, (state.current_player, after.terminated, after.illegal, after.observation)

    def play(key):
        return jax.lax.scan(one_step, env.init(key, deck=env.rules.deck, first_deal=0), length=40)[
            1
        ]

    seats, ended, illegal, seen = jax.device_get(jax.jit(jax.vmap(play))(keys(64)))
    assert not illegal.any()
    changed = seats[:, 1:] != seats[:, :-1]
    assert changed.any()
    assert not (changed & ~ended[:, :-1]).any()
    # With the cards and the seat the same, only the opponent's choice can differ.
    assert len(np.unique(seen[seats[:, 0] == 0, 0], axis=0)) > 1


SHARDED = """
import jax, numpy as np
from jax.sharding import AxisType, NamedSharding, PartitionSpec as P
from hearts_env.jax import make

before = dict(jax.config.values)
env = make("small", autoreset=True)
duck = env.player("duck")

def play(key):
    def one_step(state, _):
        state = env.step(state, duck(state))
        return state, (state.rewards, state.observation.sum())
    return jax.lax.scan(one_step, env.init(key), length=20)[1]

keys, many = jax.random.split(jax.random.key(0), 8), jax.vmap(play)
expected = jax.jit(many)(keys)
assert np.abs(expected[0]).sum() > 0
assert "callback" not in str(jax.make_jaxpr(many)(keys))

for kind, wrap in [(AxisType.Explicit, lambda f: f),
                   (AxisType.Auto, jax.shard_map(in_specs=P("tables"), out_specs=P("tables")))]:
    with jax.set_mesh(mesh := jax.make_mesh((4,), ("tables",), (kind,))):
        found = jax.jit(wrap(many))(jax.device_put(keys, NamedSharding(mesh, P("tables"))))
    assert len(found[0].sharding.device_set) == 4 and not found[0].is_fully_replicated
    assert all(map(np.array_equal, found, expected))
assert dict(jax.config.values) == before and jax.numpy.arange(1).dtype == np.int32
"""


@pytest.mark.slow
def test_sharding_over_devices_changes_nothing_and_jaxs_settings_stay():
    variables = os.environ | {"JAX_NUM_CPU_DEVICES": "4", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-W", "error", "-c", SHARDED], env=variables, check=True)


@pytest.mark.slow
def test_xlas_usual_optimizations_change_nothing(rng):
    env, tables = make(pay="trick"), tables_by_seed("standard", 64, pay="trick", autoreset=False)
    state = jax.vmap(env.init)(keys(64))
    usual = {"xla_backend_optimization_level": 3, "xla_cpu_use_fusion_emitters": True}
    step = jax.jit(jax.vmap(env.step), compiler_options=usual)
    while not tables.done.all():
        actions = random_actions(tables, rng)
        state = step(state, actions)
        np.testing.assert_array_equal(state.rewards, tables.step(actions).rewards)
        assert_same_tables(state, tables)


@pytest.mark.slow
def test_it_plays_the_same_with_64_bits_turned_on():
    with jax.enable_x64(True):
        env = make("tiny")
        state = env.init(jax.random.key(2**40 + 1))
        assert env.step(state, jnp.int64(2**32) + state.legal_action_mask.argmax()).illegal
    tables = Tables("tiny", seed=2**40 + 1)
    np.testing.assert_array_equal(state.observation, tables.observe()[0])
