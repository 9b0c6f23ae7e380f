"""A construct gives equal results on every back end, or is refused on all, naming its line."""

from functools import cache, reduce
from textwrap import indent

import jax
import numpy as np
import pytest

from dialect_programs import CONSTANTS, ENTRIES, Writer, defined
from hearts_env import HeartsError, Part, Tables
from hearts_env.compiled import Function, Observation, Player
from hearts_env.jax import make
from helpers import Game, tables_by_seed

BACKENDS = ["numpy", *(pytest.param(each, marks=pytest.mark.slow) for each in ("numba", "jax"))]
TABLES = 12


class OnJax:
    """Stands for a view of tables in JAX. The function that it runs is an observation."""

    def __init__(self, rules, state):
        self.rules, self.state = rules, state

    def __len__(self):
        return len(self.state.terminated)

    def run(self, function, entries):
        class Written(Observation):
            dtype, write = np.float64, staticmethod(function)

            def constants(self, rules):
                return CONSTANTS

            def parts(self, rules):
                return [Part("all", entries)]

        env = make(self.rules, encoding=Written())
        return np.asarray(jax.vmap(env.observe)(self.state, self.state.current_player))


@cache
def view_on(backend):
    """Tables at many stages of a deal."""
    tables = tables_by_seed("standard", TABLES, backend="numpy" if backend == "jax" else backend)
    rng, script = np.random.default_rng(0), []
    for step in range(45):
        actions, moving = tables.view().random_actions(rng), 4 * np.arange(TABLES) > step
        tables.step(actions, where=moving)
        script.append(np.where(moving, actions, -1))
    if backend != "jax":
        return tables.view()
    env = make()
    state = jax.vmap(env.init)(jax.vmap(jax.random.key)(np.arange(TABLES)))
    return OnJax(env.rules, reduce(jax.jit(jax.vmap(env.step)), script, state))


def run(function, view, entries):
    if isinstance(view, OnJax):
        return view.run(function, entries)
    return Function(function).using(CONSTANTS)(view, np.zeros((len(view), entries)))


def function_of(body):
    return defined("def f(view, out, c):\n" + indent(body, "    "))["f"]


def outcome(function, backend, entries=ENTRIES):
    try:
        return run(function, view_on(backend), entries)
    except HeartsError as refusal:
        return str(refusal)


# For the hand 2C 3C QS AH, with no card played.
RESULTS = [
    ("for card in each(view.hand): out[0] += card // 13 == 0", 2),
    ("for card in each(view.hand): out[card // 13] += 1", 2),
    ("for card in each(view.hand & 3): out[0] = 10 * out[0] + card + 1", 12),
    ("for card in each(view.hand & 3): out[0] = card", 1),
    ("for card in each(view.hand & 0): out[0] = 7", 0),
    ("out[0] = NARROW[view.hand] + NARROW[view.seat * 0 - 2]", 0 + 127),
    ("out[0] = NARROW[0] * NARROW[0]", 10_000),
    ("out[0] = GRID[view.hand, 1]", 9 / 4),
    ("out[0] = view.hand // c.zero + view.hand % 0", 0),
    ("out[0] = (view.hand << 64) + (1 << view.led_suit) + (-8 >> view.hand)", -1),
    ("out[0] = count(~view.hand) + highest(~view.hand)", 60 + 63),
    ("zero = 0.0\nout[0] = 1.0 / zero", np.inf),
    ("x = y = count(view.hand)\nx += 0.5\nout[0] = x + y", 8.5),
    ("for i in range(3000):\n    v = vector(view.seat, 512, np.float64)\n"
     "    v[i] += 1\n    out[0] += v[i]", 3000),
    ("left, n = view.hand, zero_like(view.hand)\nwhile anywhere(left != 0):\n"
     "    n, left = n + pick(left != 0, 0.5, 0), left & (left - 1)\nout[0] = n", 2),
    ("a = b = zero_like(view.hand)\npair = (a, b + 1)\nwhile anywhere(a < 6):\n"
     "    pair = pick(a < 6, pair[1], pair[0]), pair[1] + pair[0] * (a < 6)\n"
     "    a = a + (a < 6)\nout[0] = pair[0] + b", 8),
    ("left = view.hand\nwhile True:\n    if not anywhere(left != 0): break\n"
     "    if anywhere(left > 9): out[0] += left > 9\n    left = left & (left - 1)", 4),
    ("n = count(view.hand)\nwhile anywhere(n > 0):\n    m, n = n, n - (n > 0)\n"
     "    while anywhere(m > 0):\n        out[0] += m > 0\n        m = m - (m > 0)\n"
     "    if not c.flag: continue\n    out[0] = 99", 4 + 3 + 2 + 1),
    ("for i in range(3):\n    if not anywhere(view.hand != 0): break\n    out[0] += i", 3),
    ("for card in each(view.hand): out[0] += total(NARROW, view.hand & (bit(card) - 1) & 3)", 100),
    ("v = vector(view.seat, 20, np.float32)\nv[1] = count(view.hand)\n"
     "add_layer(part(v, 0, 2), v, c.layer, c.layer, 0.0)\nout[0] = v[0] + v[1]", 13 + 4),
]  # fmt: skip


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_construct_has_one_meaning(backend):
    # JAX unrolls a range, and would take minutes over the longest.
    cases = [each for each in RESULTS if backend != "jax" or "range(3000)" not in each[0]]
    lines = [
        f"def f{i}(view, out, c):\n{indent(body, '    ')}" for i, (body, _) in enumerate(cases)
    ]
    game = Game("standard", "2C 3C QS AH", "4C 5C 2D 3D", "6C 7C 4D 5D")
    rules = game.tables.rules
    if backend == "jax":
        state = make(rules).init(jax.random.key(0), deck=game.deck)
        view = OnJax(rules, jax.tree.map(lambda each: np.array([each]), state))
    else:
        tables = Tables(rules, backend=backend)
        tables.reset(decks=[game.deck])
        view = tables.view(0)
    found = run_together(lines, view)[0, :, 0]
    assert list(zip(dict(cases), found, strict=True)) == cases


def run_together(sources, view):
    """(tables, functions, entries), from the functions f0, f1 and so on, compiled as one."""
    calls = "".join(
        f"    f{i}(view, part(out, {i * ENTRIES}, {ENTRIES}), c)\n" for i in range(len(sources))
    )
    function = defined("\n".join([*sources, f"def every(view, out, c):\n{calls}"]))["every"]
    out = run(function, view, len(sources) * ENTRIES)
    return out.reshape(len(view), len(sources), ENTRIES)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("out[0] = view.hand[3]", "one number"),
        ("out[0] = (view.seat > 0) + (view.seat > 1)", "as_number"),
        ("if view.seat: out[0] = 1", "differs from table to table"),
        ("out[0] = max(view.seat, 1)", "np.maximum"),
        ("for i in range(view.seat): pass", "the same at every table"),
        ("for card in each(view.hand): x = x + 1", "read by a later pass"),
        ("for card in each(view.hand): append(out, card)", "made inside it"),
        ("for card in each(view.hand): break", "left early"),
        ("out[0] = view.points[0.5]", "whole number"),
        ("view.totals[0] = 1", "only be read"),
        ("out[0] = [1, x][0]", "no lists"),
        ("out[0] = np.random.rand()", "not in the dialect"),
        ("if c.flag: out[0] = view.deck[0]", "no 'deck'"),
    ],
)
def test_what_has_no_one_meaning_is_refused_everywhere_with_its_line(line, reason):
    function = function_of(f"x = 0\n{line}")
    on_numpy, on_numba = outcome(function, "numpy"), outcome(function, "numba")
    assert on_numpy == on_numba
    assert f"{function.__code__.co_filename}, line 3. " in on_numpy
    assert reason in on_numpy


def test_a_player_is_refused_before_it_plays():
    class Peeking(Player):
        rate = staticmethod(function_of("out[0] = view.hand[0]"))

    with pytest.raises(HeartsError, match="line 2"):
        Peeking().act(view_on("numpy"), None)


@pytest.mark.slow
def test_generated_programs_agree_or_are_refused_with_a_line():
    accepted, refused = [], 0
    for seed in range(80):
        source = Writer(seed).function(name := f"f{len(accepted)}")
        function = defined(source)[name]
        if isinstance(found := outcome(function, "numpy"), str):
            assert ", line " in found
            assert found == outcome(function, "numba")
            refused += 1
        else:
            accepted.append((source, found))
    assert min(len(accepted), refused) > 20
    for backend in ("numba", "jax"):
        found = run_together([source for source, _ in accepted], view_on(backend))
        for place, (source, on_numpy) in enumerate(accepted):
            # JAX hands fractions over as float32.
            expected = on_numpy.astype(found.dtype)
            np.testing.assert_allclose(found[:, place], expected, 1e-6, err_msg=backend + source)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("out[0] = view.hand[3]", 2),
        (
            "i = 0\nwhile anywhere(view.seat > i):\n    i = i + 1\n    if i > 2: x = 1",
            5,
        ),
    ],
)
def test_jax_refuses_with_the_line_too(body, line):
    assert f", line {line}. " in outcome(function_of(body), "jax")
