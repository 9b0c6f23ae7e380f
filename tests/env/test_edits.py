"""Compiled code is never stale: neither in a running process, nor in the cache on disk."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from dialect_programs import defined
from hearts_env import Seating, Tables
from hearts_env.compiled import Function, Player, computed_once, each
from hearts_env.engine.backends.numba import compiler, kernels
from hearts_env.engine.rules import rewards

BACKENDS = ["numpy", pytest.param("numba", marks=pytest.mark.slow)]


class Ranks(Player):
    def __init__(self, sign):
        self.sign = sign

    def constants(self, rules):
        return {"sign": self.sign}

    @staticmethod
    def rate(view, ratings, c):
        for card in each(view.legal_cards):
            ratings[card] = c.sign * (card % 13)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_seated_player_follows_its_constants(backend, rng):
    def seated(player):
        tables = Tables("standard", 8, seed=0, autoreset=False, backend=backend)
        return Seating(tables, [player], [0] * 4)

    def scores(seating):
        seating.tables.reset(seed=0)
        return sum(result.scores for result in seating.play(rng)).tolist()

    seating = seated(player := Ranks(1.0))
    before = scores(seating)
    player.sign = -1.0
    assert before != scores(seating) == scores(seated(Ranks(-1.0)))


def test_constants_that_are_computed_once_are_asked_for_once():
    asked = []

    class Fixed(Ranks):
        @computed_once
        def constants(self, rules):
            asked.append(rules)
            return {"sign": 1.0}

    player, view = Fixed(1.0), Tables(backend="numpy").view()
    assert (player.ratings(view) == player.ratings(view)).all()
    assert len(asked) == 1


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_used_function_follows_edits_to_all_that_it_reaches(backend):
    scope = defined("STEP = 1\ndef f(view, out, c): out[0] = halved(NARROW[0]) + STEP + c.more[0]")
    more, view = np.zeros(1), Tables(backend=backend).view()
    function = Function(scope["f"]).using({"more": more})

    def result():
        return function(view, np.zeros((1, 1))).item()

    assert result() == 51
    more[0] = 1000
    assert result() == 1051
    scope["STEP"] = 2
    assert result() == 1052
    scope["NARROW"][0] = 10
    assert result() == 1007
    scope["halved"].__code__ = (lambda value, by: value * by).__code__  # as autoreload does
    assert result() == 1022


def test_the_caches_key_covers_the_constants_of_cards_and_rules(monkeypatch):
    before = compiler.digest(kernels.advance)
    monkeypatch.setattr(rewards, "QUEEN", 1)
    assert compiler.digest(kernels.advance) != before


MAIN = """
import numpy as np, far
from hearts_env.compiled import Function

def write(row, out, c):
    out[0], out[1], out[2] = far.Weight.QUEEN.value, far.jitted(row[0]), far.scaled(row[0])

print(*Function(write)(np.ones((1, 1), int), np.zeros((1, 3), np.int64))[0])
"""
FAR = """
import enum, numba
class Weight(enum.IntEnum):
    QUEEN = {}
@numba.njit
def jitted(x):
    return x * {}
FACTOR = {}
def scaled(x):
    return x * FACTOR
"""


@pytest.fixture
def run(tmp_path):
    """Runs MAIN in a new process, with these numbers in FAR, and gives the cache's files."""

    def run(*numbers, **variables):
        (tmp_path / "main.py").write_text(MAIN)
        (tmp_path / "far.py").write_text(FAR.format(*numbers))
        variables |= {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run(
            [sys.executable, "-B", tmp_path / "main.py"],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert done.stdout.split() == list(map(str, numbers)), done.stderr
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("on_numbers*.nbc")}

    return run


@pytest.mark.slow
def test_a_new_process_misses_no_edit_and_no_change_of_processor(run):
    for done, numbers in enumerate([(1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)], 1):
        assert len(run(*numbers)) == done
    assert len(run(2, 2, 2, NUMBA_CPU_NAME="generic")) == 5


@pytest.mark.slow
def test_a_sound_cache_is_used_and_a_damaged_one_is_replaced(run):
    (file,) = first = run(1, 2, 3)
    assert run(1, 2, 3) == first
    damaged = bytearray(file.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    file.write_bytes(damaged)
    run(1, 2, 3)
    assert file.read_bytes() != damaged


@pytest.mark.slow
def test_a_function_is_compiled_uncached_where_no_folder_is_writable(monkeypatch):
    from numba.core.caching import _CacheLocator

    def read_only(self):
        raise PermissionError

    def double(row, out, c):
        out[0] = 2 * row[0]

    monkeypatch.setattr(_CacheLocator, "ensure_cache_path", read_only)
    assert Function(double)(np.array([[21]]), np.zeros((1, 1), np.int64)).tolist() == [[42]]


@pytest.mark.slow
def test_what_cannot_be_hashed_is_not_cached(monkeypatch):
    cached, cache_for = [], compiler.cache_for
    monkeypatch.setattr(compiler, "cache_for", lambda copy: cached.append(copy) or cache_for(copy))
    scope = defined("def f(row, out, c): out[0] = Weight.QUEEN.value")
    scope["Weight"].lock = threading.Lock()
    assert Function(scope["f"])(np.array([[0]]), np.zeros((1, 1))).item() == 13
    assert not cached
