"""The examples in the docstrings of the API reference print what they show."""

import doctest
import inspect
import re
from importlib import import_module

import pytest

from hearts_env.game import variants
from helpers import ROOT

MODULES = re.findall(r"^   (hearts_\S+)$", (ROOT / "docs" / "api.md").read_text("utf-8"), re.M)


@pytest.mark.slow
@pytest.mark.parametrize("module", MODULES)
def test_the_examples_print_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(variants, "_VARIANTS", dict(variants._VARIANTS))
    module, runner, report = import_module(module), doctest.DocTestRunner(verbose=False), []
    for name in module.__all__:
        if callable(member := getattr(module, name)):
            finder, scope = doctest.DocTestFinder(), {"__name__": "example"}
            for examples in finder.find(member, name, inspect.getmodule(member), scope):
                runner.run(examples, out=report.append)
    assert not runner.failures, "".join(report)
