"""Clean installs outside the checkout. `make packages` runs these."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

from helpers import ROOT

pytestmark = pytest.mark.installs

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


class Environment:
    def __init__(self, folder, constraints=ROOT / "constraints.txt"):
        self.folder, self.constraints = folder, constraints
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)

    def run(self, program, *arguments, cwd=None):
        command = [self.folder / "venv" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=cwd or self.folder, capture_output=True, text=True)

    def output(self, *command, cwd=None):
        done = self.run(*command, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *requirements):
        self.output(
            "pip", "install", "--no-compile", "--constraint", self.constraints, *requirements
        )


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """The wheel is built from the sdist. Git installs what has been committed."""
    built = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", built, ROOT], check=True)
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+file://localhost{ROOT}"}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_it_trains_and_ranks_beside_the_users_own_folders(kind, sources, tmp_path):
    for name in ("agents", "training"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(f"OWNER = 'my {name}'")
    clean = Environment(tmp_path)

    clean.install(sources[kind])
    assert "duck" in clean.output("hearts", "tournament", "duck", "random", "--deals", "10")
    for command, extra in (("train --out run", "train"), ("plot run", "plot"), ("play", "web")):
        refused = clean.run("hearts", *command.split())
        assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
        assert f"pip install 'hearts-env[{extra}]'" in refused.stderr

    clean.install(f"hearts-env[train] @ {sources[kind]}")
    clean.output("python", "-m", "hearts_app", "train", "--deals", "400", "--out", "training/run")
    agents = ["ppo", "training/run", "ppo-search:worlds=2"]
    flags = ["--format", "gauntlet", "--seatings", "paired", "--deals", "24", "--json"]
    results = json.loads(clean.output("hearts", "tournament", *agents, *flags, "--out", "results"))
    assert results["pairs"][0]["margin"] > 0
    assert (tmp_path / "results" / "report.html").is_file()

    own = "import agents, training; print(agents.OWNER, training.OWNER)"
    assert clean.output("python", "-c", own) == "my agents my training\n"
    assert len(list(tmp_path.glob("venv/lib/*/site-packages/hearts_*/py.typed"))) == 5


def test_the_quick_tests_pass_at_every_lower_bound(tmp_path):
    extras = PROJECT["optional-dependencies"]
    wanted = [*PROJECT["dependencies"], *(each for group in extras.values() for each in group)]
    oldest = tmp_path / "oldest.txt"
    oldest.write_text("\n".join(each.replace(">=", "==") for each in wanted if ">=" in each))
    clean = Environment(tmp_path, oldest)
    clean.install("--editable", f"{ROOT}[{','.join(extras)}]")
    assert " passed" in clean.output("pytest", "-m", "not slow and not installs", cwd=ROOT)


def test_a_flat_export_opens_in_d3rlpy_and_torchrl_as_the_manual_shows(tmp_path):
    (tmp_path / "torch.txt").write_text("torch==2.13.0")
    clean = Environment(tmp_path, tmp_path / "torch.txt")
    clean.install("torch", "d3rlpy==2.8.1", "torchrl==0.15.0")
    clean.install(f"{ROOT}[minari]")
    clean.output("hearts", "record", "random", "--deals", "20", "--out", "games")
    clean.output("hearts", "export", "games", "--minari", "hearts/flat-v0", "--flat")
    manual = (ROOT / "docs" / "offline.md").read_text("utf-8")
    for_d3rlpy, for_torchrl = re.findall(r"^```py\n(.*?)^```", manual, re.S | re.M)
    clean.output("python", "-c", for_d3rlpy)
    clean.output("python", "-c", for_torchrl)
