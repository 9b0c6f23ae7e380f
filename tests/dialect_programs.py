"""Random programs in the dialect, as source text. Some of them break its habits on purpose."""

import linecache
import random
import re
from itertools import count

import numpy as np

PRELUDE = """
import enum
import numpy as np
from hearts_env.cards import *
from hearts_env.compiled import *

NARROW = np.array([100, -100, 7, 127, 0], np.int8)
GRID = np.arange(12, dtype=np.float32).reshape(3, 4) / 4
SOME = (3, 5, 64, -2)
FLAG = True

class Weight(enum.IntEnum):
    QUEEN = 13

def halved(value, by=2):
    return value // by
"""
CONSTANTS = {"zero": 0, "three": 3, "half": 0.5, "flag": False, "worth": [4, -1, 9]}
CONSTANTS["layer"] = np.array([[1, -2], [3, -4]], np.float32)
ENTRIES = 4

# W, F and C stand for a whole number, a fraction and a condition, and A for any of them.
LEAVES = {
    "W": """view.hand view.seat view.led_suit view.winning_card view.stake view.unseen ~view.hand
        view.rules.players view.rules.teams c.zero c.three Weight.QUEEN.value 0 1 -1 2 13 63 64 300
        2**62 len(NARROW) len(c.worth)""",
    "F": "c.half 0.0 -1.5 1e30 np.inf view.stake/4 view.seat/c.zero",
    "C": "True view.broken view.rules.moon c.flag FLAG view.seat==1 view.led_suit<0",
}
FORMS = {
    "W": """W+W W-W W*W W//W W%W W<<W W>>W W&W W|W W^W ~W -W abs(W) W**2 W+C C*W C<<W W//C W&C
        as_number(A) int(A) pick(A,W,W) pick(C,C,W) np.minimum(W,W) np.maximum(C,W) np.sign(W)
        bit(W) count(W) highest(W) lowest(W) suit_cards(W) zero_like(W) halved(W) halved(W,by=W)
        NARROW[W] SUIT_MASKS[W] SOME[W] c.worth[W] view.trick[W] view.points[W] view.voids[W]
        view.rules.card_points[W] total(c.worth,W) total(NARROW,W) play_at(view,W&31)[1] v[W]""",
    "F": """F+W F-F F*C A/A F//W W%F -F abs(F) np.sqrt(W) np.floor(F) np.rint(F) np.maximum(F,W)
        pick(C,F,W) float(A) GRID[W,W] GRID[W][W]""",
    "C": "W<W W==W F>=F W!=F C&C C|C C^C ~C C==C pick(C,C,C) np.isnan(F) np.logical_or(A,A)",
}
# A is seldom of the right type here, and the rest are outside the dialect whatever they are given.
DOUBTFUL = """A+A A-A A*A A//A A%A A<<A A&A ~A -A ~(C*C) C*C+C abs(A) A**A max(A,A) np.sqrt(A)
    np.minimum(A,A) count(A) v[A] (1,2)[W] view.hand[W] np.int8(W) np.where(C,W,W)"""
STATEMENTS = (
    "x = W",
    "x += W",
    "out[W] = A",
    "out[W] = A",
    "v[W] = A",
    "v[W] += W",
    "out[W] += F",
    "append(v, A)",
    "part(v, c.three, 2)[W] = W",
    "for card in each(W & ALL_CARDS):",
    "for card in each(view.hand):",
    "for i in range(c.three):",
    "if view.rules.players == 4:",
)
DOUBTFUL_STATEMENTS = (
    "v[W] += A",
    "if A + c.zero:",
    "for i in range(W + c.zero & 3):",
    "out[0] = D",
)

_files = count()


def defined(source):
    """The globals of some source text that follows the prelude."""
    scope, file = {"__name__": "mine"}, f"<program {next(_files)}>"
    exec(PRELUDE, scope)
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    exec(compile(source, file, "exec"), scope)
    return scope


class Writer:
    def __init__(self, seed):
        self._rng = random.Random(seed)

    def function(self, name):
        dtype = self._rng.choice(["int8", "int64", "int32"])
        lines = [f"x, v = view.seat, vector(view.seat, 6, np.{dtype})"]
        lines += self._block(2, ["x"], 2)
        lines += ["out[0] += v[0] + 3 * v[1] - v[3] + 5 * v[5] + x % 7"]
        return f"def {name}(view, out, c):\n" + "".join(f"    {line}\n" for line in lines)

    def _block(self, statements, names, nesting):
        lines = []
        for _ in range(statements):
            forms = DOUBTFUL_STATEMENTS if self._rng.random() < 0.15 else STATEMENTS
            form = self._rng.choice([each for each in forms if nesting or each[-1] != ":"])
            lines.append(self._filled(form, names, 2))
            if form[-1] == ":":
                inner = names + form.split()[1:2] * 4 if form.startswith("for") else names
                lines += [f"    {line}" for line in self._block(2, inner, nesting - 1)]
        return lines

    def _filled(self, form, names, depth):
        return re.sub(r"\b[WFCAD]\b", lambda kind: self._value(kind[0], names, depth), form)

    def _value(self, kind, names, depth):
        choice = self._rng.choice
        if kind == "D":
            return self._filled(choice(DOUBTFUL.split()), names, 1)
        kind = choice("WFC") if kind == "A" else kind
        if depth and self._rng.random() < 0.8:
            return f"({self._filled(choice(FORMS[kind].split()), names, depth - 1)})"
        return f"({choice(LEAVES[kind].split() + names * 3 * (kind == 'W'))})"
