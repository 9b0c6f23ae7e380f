import os
import pickle
import subprocess
import sys
import threading
from functools import partial
from types import ModuleType

import numpy as np
import pytest

from hearts_env.support.digests import code_digest, exact_digest

SOURCE = """
import dataclasses, enum, functools, logging
import numpy as np
from hearts_env import Agent, Rules

log = logging.getLogger(__name__)
SCALE, OPTIONS, HISTORY, TABLE = 0.5, {"clip": (1, "high")}, [7], np.arange(3)

class Mode(enum.IntEnum):
    FAST = 11

@dataclasses.dataclass(frozen=True)
class Settings:
    rate: float = 0.25

@functools.cache
def helper(x, power=2, *, shift=13):
    return x**power + shift

def make(offset):
    return lambda x: x + offset

class Base(Agent):
    LIMIT = 17

    @property
    def limit(self):
        return self.LIMIT - 1

class Mine(Base):
    def __init__(self):
        super().__init__()
        self.settings, self.moved, self.rules = Settings(), make(19), Rules(target=50)
        self.width, self.squared = 23, functools.partial(helper, power=4)

    def act(self, view, rng):
        # the body
        try:
            log.debug(__file__)
        except KeyError:
            pass
        if view in {"a", "b", "c"}:
            HISTORY.append(TABLE)
        return [np.minimum(SCALE * x, OPTIONS["clip"]) + Mode.FAST for x in view]
"""
EDITS = [
    ("0.5", "0.6"),
    ('"high"', '"low"'),
    ("= 11", "= 12"),
    ("0.25", "0.75"),
    ("power=2", "power=3"),
    ("shift=13", "shift=14"),
    ("x**power", "x*power"),
    ("= 17", "= 18"),
    ("LIMIT - 1", "LIMIT - 1.0"),
    ("make(19)", "make(20)"),
    ("target=50", "target=60"),
    ("= 23", "= 24"),
    ("power=4", "power=5"),
    ('"c"}', '"d"}'),
    ("np.minimum", "np.maximum"),
    ("KeyError", "OSError"),
]


def made(source, name="mine"):
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = f"/{name}.py"
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    finally:
        del sys.modules[name]
    return module


def exact(value):
    return exact_digest(value).text


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edit_of_code_or_of_a_setting_changes_both_digests(old, new):
    before, after = made(SOURCE).Mine(), made(SOURCE.replace(old, new)).Mine()
    assert code_digest(before) != code_digest(after)
    assert exact(before) != exact(after)


def test_names_of_modules_lines_comments_and_docstrings_do_not_count():
    moved = SOURCE.replace("# the body", '"""Acts."""\n\n').replace("pass\n", "pass\n\n")
    moved = "\n\n" + moved.replace("class Base(Agent):", 'class Base(Agent):\n    """A base."""')
    assert code_digest(made(SOURCE).Mine()) == code_digest(made(moved, "other").Mine())
    assert code_digest(made(SOURCE).Mine) == code_digest(made(moved, "other").Mine)


@pytest.mark.parametrize(("old", "new"), [("[7]", "[8]"), ("arange(3)", "arange(4)")])
def test_lists_and_arrays_count_only_in_the_exact_digest(old, new):
    before, after = made(SOURCE).Mine(), made(SOURCE.replace(old, new)).Mine()
    assert code_digest(before) == code_digest(after)
    assert exact(before) != exact(after)
    assert exact_digest(before).unhashed == ()


def test_a_helper_in_another_module_of_the_users_is_followed():
    def digest(number):
        package = made("", "package")
        package.helpers = made(f"def weight(): return {number}", "package.helpers")
        return code_digest(lambda: package.helpers.weight())

    assert digest(1) == digest(1) != digest(2)


def test_a_librarys_function_counts_by_its_name():
    functions = [np.minimum, np.maximum, np.mean, np.sum, min, max, pickle.dumps, os.path.join]
    assert len({code_digest(partial(each, 1)) for each in functions}) == len(functions)


@pytest.mark.slow
def test_digests_are_equal_across_processes(tmp_path):
    printed = "print(d.code_digest(Mine()), d.exact_digest((Mine(), {'x', 'y', 'z'})))"
    (tmp_path / "mine.py").write_text(
        f"{SOURCE}\nimport hearts_env.support.digests as d\n{printed}"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, tmp_path / "mine.py"], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert first.split()[0].decode() == code_digest(made(SOURCE).Mine())


def test_a_torch_module_keeps_its_code_digest_while_it_learns():
    torch = pytest.importorskip("torch")

    def network(dropout=0.1, activation=torch.relu):
        class Network(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.body = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Dropout(dropout))

            @torch.enable_grad()
            def forward(self, x):
                return activation(self.body(x))

        return Network()

    model = network()
    before, weights = code_digest(model), exact(model)
    assert exact(model) == weights
    model.body[0].bias.data += 1
    assert exact(model) != weights
    assert code_digest(model.eval()) == before == code_digest(network())
    assert before not in (code_digest(network(0.2)), code_digest(network(activation=torch.tanh)))


def test_what_cannot_be_read_is_reported_and_never_raises():
    class Hostile:
        def __getattribute__(self, name):
            raise RuntimeError(name)

    cycle, deep = {}, ()
    cycle["self"] = cycle
    for _ in range(5000):
        deep = (deep,)
    assert code_digest((Hostile(), cycle, deep, 10**5000)) != code_digest(cycle)
    assert exact_digest(cycle).unhashed == ()
    assert exact_digest([threading.Lock(), deep]).unhashed == ("lock", "tuple")
