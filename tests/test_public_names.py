"""Packages use each other as a researcher would, and what a release offered stays where it was."""

import ast
from importlib import import_module

import pytest

from helpers import ROOT

PACKAGES = [ROOT / "hearts_env", *ROOT.glob("*/hearts_*")]
OTHER_USERS = [ROOT / "examples", ROOT / "benchmarks", *ROOT.glob("training/[er]*")]


def imports_of(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((node.module, each.name) for each in node.names)


def is_public(module, name):
    if module.startswith("hearts_env.support."):
        return not name.startswith("_")
    return name in getattr(import_module(module), "__all__", ())


@pytest.mark.parametrize("folder", PACKAGES + OTHER_USERS, ids=lambda folder: folder.name)
def test_only_public_names_cross_between_packages(folder):
    others = {package.name for package in PACKAGES} - {folder.name}
    crossing = [each for each in imports_of(folder) if each[0].split(".")[0] in others]
    assert [each for each in crossing if not is_public(*each)] == []


@pytest.mark.parametrize("package", ["agents", "arena", "training"])
def test_a_package_has_at_most_seven_loose_modules(package):
    assert 0 < len([*ROOT.glob(f"{package}/hearts_{package}/*.py")]) <= 7
