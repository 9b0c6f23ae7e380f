"""The site builds without a warning, needs no network, and is refused when it is broken."""

import importlib
import re
import shutil
import subprocess
import sys

import pytest

from helpers import ROOT

pytestmark = pytest.mark.slow


def build(source):
    settings = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs" / "generator"]
    command = [sys.executable, "-m", "sphinx", *settings, source, source / "site" / "html"]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_site_builds_and_loads_nothing_from_the_network(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "api", "runs", "site"))
    done = build(source)
    assert done.returncode == 0, done.stderr
    site = source / "site" / "html"
    pages = {page.stem: page.read_text("utf-8") for page in site.rglob("*.html")}
    assert [name for name in pages if re.search(r'(src|<link[^>]*href)="http', pages[name])] == []
    assert "<math " in pages["methods"]
    assert "--seatings" in pages["commands"]
    assert "<img" in pages["1-tour"]
    assert "hearts_env.Tables.step" in pages["hearts_env"]
    for module in re.findall(r"^   (hearts_\S+)", (ROOT / "docs" / "api.md").read_text(), re.M):
        public = [
            n for n in importlib.import_module(module).__all__ if f"{module}.{n}" not in pages
        ]
        assert [name for name in public if f">{name}<" not in pages[module]] == [], module
    assert "every card is there twice" in pages["hearts_env"]
    assert "sample_worlds" in (site / "searchindex.js").read_text("utf-8")


def test_broken_links_and_equations_fail_the_build_and_a_new_page_does_not(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "index.md").write_text("# First\n\n```{toctree}\nOTHER_PAGES\n```\n")
    (docs / "new.md").write_text("# New\n[a](gone.md) [b](index.md#nowhere) $\\wrong x$")
    done = build(tmp_path)
    assert done.returncode != 0
    assert done.stderr.count("WARNING") == 3
    assert all(word in done.stderr for word in ("gone", "nowhere", r"\wrong"))
