"""A construct gives equal results on every back end, or is refused on all, naming its line."""

from functools import cache
from textwrap import indent

import numpy as np
import pytest

from dialect_programs import CONSTANTS, ENTRIES, Writer, defined
from hearts_env import HeartsError, Tables
from hearts_env.compiled import Function, Player
from helpers import Game

BACKENDS = ["numpy", pytest.param("numba", marks=pytest.mark.slow)]
TABLES = 12


@cache
def view_on(backend):
    """Tables at many stages of a deal."""
    tables = Tables("standard", TABLES, seed=1, backend=backend, threads=1)
    rng = np.random.default_rng(0)
    for step in range(45):
        tables.step(tables.view().random_actions(rng), where=4 * np.arange(TABLES) > step)
    return tables.view()


def function_of(body):
    return defined("def f(view, out, c):\n" + indent(body, "    "))["f"]


def outcome(function, backend, entries=ENTRIES):
    try:
        return Function(function).using(CONSTANTS)(view_on(backend), np.zeros((TABLES, entries)))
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
]  # fmt: skip


@pytest.mark.parametrize("backend", BACKENDS)
def test_each_construct_has_one_meaning(backend):
    lines = [
        f"def f{i}(view, out, c):\n{indent(body, '    ')}" for i, (body, _) in enumerate(RESULTS)
    ]
    game = Game("standard", "2C 3C QS AH", "4C 5C 2D 3D", "6C 7C 4D 5D")
    tables = Tables(game.tables.rules, backend=backend)
    tables.reset(decks=[game.deck])
    found = run_together(lines, tables.view(0))[0, :, 0]
    assert list(zip(dict(RESULTS), found, strict=True)) == RESULTS


def run_together(sources, view):
    """(tables, functions, entries), from the functions f0, f1 and so on, compiled as one."""
    calls = "".join(
        f"    f{i}(view, part(out, {i * ENTRIES}, {ENTRIES}), c)\n" for i in range(len(sources))
    )
    function = defined("\n".join([*sources, f"def every(view, out, c):\n{calls}"]))["every"]
    out = Function(function).using(CONSTANTS)(view, np.zeros((len(view), len(sources) * ENTRIES)))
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
    on_numba = run_together([source for source, _ in accepted], view_on("numba"))
    for place, (source, on_numpy) in enumerate(accepted):
        np.testing.assert_allclose(on_numba[:, place], on_numpy, 1e-6, err_msg=source)
