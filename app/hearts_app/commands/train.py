"""`hearts train`."""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from hearts_agents.user_code.classes import file_of
from hearts_app.commands.options import Commands, add_rule_flags, typed_flags, whole_flag
from hearts_app.commands.value_lists import typed_values
from hearts_env import HeartsError, variant
from hearts_env.game import rule_flags
from hearts_env.players import is_installed
from hearts_env.support.checks import printable, slug
from hearts_env.support.options import Option, options_of, whole
from hearts_training import Run, Settings, resume, sweep, train
from hearts_training.registry import BUILT_IN, built_in_options
from hearts_training.studies.experiments import unlike
from hearts_training.studies.groups import runs_in
from hearts_training.studies.sweeps import MAX_RUNS, resume_sweep

MATCHES_TO_RANK = 100
_SEEDS = whole(1, MAX_RUNS)
_BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
# `add_rule_flags` makes the other two.
_SHARED = {
    name: each for name, each in options_of(Settings).items() if name not in ("variant", "rules")
}
_OF_METHODS = {name: each for method in BUILT_IN for name, each in built_in_options(method).items()}
_BUDGETS = ("deals", "minutes")


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train an agent",
        description="Train an agent with PPO or another method. Its folder is then an agent.\n"
        "Ctrl-C saves a checkpoint, and --resume goes on from it. With a larger --deals or\n"
        "--minutes, --resume trains a finished run for longer.\n\n"
        "--seeds, or a list of values for any setting, makes a sweep: a run for each\n"
        "combination, in folders under DIR. The same command resumes it. Values that are\n"
        "lists themselves go in brackets, as in --opponents '[self],[self,pool]'.",
        epilog="examples:\n"
        "  hearts train --minutes 2 --out runs/first\n"
        "  hearts train --variant domino --rule players=5 --opponents self,duck --out runs/domino\n"
        "  hearts train --method lookahead --network card-scorer --out runs/lookahead\n"
        "  hearts train --seeds 5 --learning-rate 0.003,0.01 --out runs/rates",
    )
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="a new or empty folder for the run")
    add("--config", metavar="FILE", help="a TOML file of settings, which flags override")
    add("--resume", action="store_true", help="go on with the run or sweep in DIR")
    add("--seeds", type=_SEEDS.from_text, metavar="N", help="train N seeds, from --seed on")
    add(
        "--workers",
        type=whole_flag,
        metavar="N",
        help="a sweep's runs at once (default: one a core)",
    )
    add("--ray", metavar="ADDRESS", help="train a sweep on Ray: local, or a cluster's HOST:PORT")
    add_rule_flags(parser)
    for each in _SHARED.values():
        default = ",".join(each.default) if isinstance(each.default, tuple) else each.default
        _add_flag(parser, each, "" if default in (None, "", {}) else f"default: {default}")
    group = parser.add_argument_group("settings of the built-in methods, with each one's default")
    for name, each in _OF_METHODS.items():
        owners = {method: built_in_options(method).get(name) for method in BUILT_IN}
        _add_flag(group, each, ", ".join(f"{m}: {own.default}" for m, own in owners.items() if own))
    parser.set_defaults(run=run)


def _add_flag(parser: Any, option: Option, default: str) -> None:
    is_list = isinstance(option.default, tuple)
    parser.add_argument(
        f"--{slug(option.name)}",
        default=argparse.SUPPRESS,
        metavar="|".join(option.kind.choices) or ("A,B" if is_list else "X"),
        help=f"{option.help} ({default})" if default else option.help,
    )


def run(arguments: argparse.Namespace) -> None:
    typed = typed_values(arguments, _SHARED | _OF_METHODS)
    vary = {name: values for name, values in typed.items() if len(values) > 1}
    # A varied table would leave its first value's entries under all the others.
    tables = {name for name, values in vary.items() if isinstance(values[0], Mapping)}
    first = {name: values[0] for name, values in typed.items() if name not in tables}
    where = typed_flags(arguments, "workers", "ray")
    names_a_sweep = vary or arguments.seeds is not None
    is_one_run = Run(arguments.out).settings_file.exists()
    if arguments.resume and not (names_a_sweep or is_one_run) and (runs := runs_in(arguments.out)):
        budget, *_ = (_new_budget(arguments.config, first, each.settings) for each in runs)
        _sweep(arguments, partial(resume_sweep, arguments.out, **budget, **where))
    elif names_a_sweep or where:
        seeds = 1 if arguments.seeds is None else _SEEDS.parse("--seeds", arguments.seeds)
        settings = _settings(arguments.config, first)
        _sweep(arguments, partial(sweep, settings, arguments.out, vary=vary, seeds=seeds, **where))
    elif arguments.resume:
        budget = _new_budget(arguments.config, first, Run(arguments.out).settings)
        if not budget and Run(arguments.out).finished:
            print("Its budget is spent. To train it for longer, add a larger --deals or --minutes.")
        _train(arguments, partial(resume, arguments.out, **budget))
    else:
        _train(arguments, partial(train, _settings(arguments.config, first), arguments.out))


def _sweep(arguments: argparse.Namespace, train_all: Callable[..., list[Run]]) -> None:
    def show(run: Run, ended: int, runs: int) -> None:
        rows = run.metrics
        margins = _margins(rows[-1]) if rows else ""
        print(f"{ended}/{runs} {run.folder.name}{margins}", file=sys.stderr)

    out = shlex.quote(_as_spec(arguments.out))
    print(f"Training in {out}. Each run is listed as it ends.", file=sys.stderr)
    try:
        runs = train_all(watch=show)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("The same command resumes.") from None
    print(f"Saved {len(runs)} run{'s' * (len(runs) > 1)} in {out}.", end=" ")
    if len({each.settings.game for each in runs}) == 1:
        files = sorted({file_of(each.settings.network) for each in runs} - {""})
        flags = shlex.join(["--against", "heuristic", *(f"--network={file}" for file in files)])
        print(f"Compare them with:\n  hearts compare {out} {flags}")
    else:
        print(f"Draw their curves with:\n  hearts plot {out}")


def _train(arguments: argparse.Namespace, train_one: Callable[..., Run]) -> None:
    folder = Run(arguments.out)
    agent = shlex.quote(_as_spec(arguments.out))
    try:
        with training_progress() as show:
            train_one(watch=show)
    except KeyboardInterrupt:
        if not folder.policy_file.exists():
            raise
        raise KeyboardInterrupt(
            f"{agent} can play. Go on with: hearts train --resume --out {agent}"
        ) from None
    # Of several processes, only the first writes.
    if folder.policy_file.exists():
        settings = folder.settings
        flags = [] if settings.game == variant("standard") else rule_flags(settings.game)
        if settings.episode == "match":
            flags += ["--matches", str(MATCHES_TO_RANK)]
        rest, file = shlex.join(["heuristic", "duck", *flags]), file_of(settings.network)
        spec = shlex.quote(f"{_as_spec(arguments.out)}:network={file}") if file else agent
        print(f"Saved {agent}. Rank it with:\n  hearts tournament {spec} {rest}")


def _settings(config: str | None, typed: dict[str, Any]) -> Settings:
    return (Settings.load(config) if config else Settings()).changed(typed)


def _new_budget(config: str | None, typed: dict[str, Any], own: Settings) -> dict[str, Any]:
    """What --resume is to change. Any other setting must be as the run has it."""
    asked = (Settings.load(config) if config else own).changed(typed)
    budget = {name: getattr(asked, name) for name in _BUDGETS}
    if odd := unlike(asked, own.changed(budget)):
        raise HeartsError(f"--resume can change only a run's budget. Leave out: {', '.join(odd)}.")
    return budget if config or typed.keys() & set(_BUDGETS) else {}


def _as_spec(folder: str) -> str:
    """The folder, spelt so that it is not taken for a flag, a home, a file of code or a name."""
    head = slug(folder.partition(":")[0])
    if folder.startswith("~"):
        folder = str(Path(folder).absolute())
    elif folder.startswith("-") or head in ("exec", "") or is_installed(head):
        folder = f"./{folder}"
    return folder + "/" * folder.lower().endswith(".py")


@contextmanager
def training_progress() -> Iterator[Callable[[dict[str, Any]], None]]:
    """The bar starts at the first update, so that a resumed run's time left is right."""
    from tqdm.contrib.logging import logging_redirect_tqdm

    from hearts_env.support.progress import progress_bar

    bar = None

    def show(row: dict[str, Any]) -> None:
        nonlocal bar
        if bar is None:
            bar = progress_bar(True, total=1.0, initial=row["progress"], bar_format=_BAR)
            stack.enter_context(bar)
            stack.enter_context(logging_redirect_tqdm())
        status = f"{row['deals']:,} deals, {row['deals_per_second']:,.0f}/s"
        if "entropy" in row:
            status += f", entropy {row['entropy']:.2f}"
        bar.set_postfix_str(status, refresh=False)
        bar.update(max(row["progress"] - bar.n, 0))
        if margins := _margins(row):
            bar.write(f"{row['seconds']:5.0f} s {row['deals']:>10,} deals{margins}", sys.stderr)

    with ExitStack() as stack:
        yield show


def _margins(row: dict[str, Any]) -> str:
    margins = ", ".join(_margin(*each) for each in row.get("margins", {}).items())
    return margins and f"   margin over {margins}"


def _margin(baseline: str, figures: dict[str, Any]) -> str:
    interval = figures["ci95"]
    spread = f" ± {(interval[1] - interval[0]) / 2:.2f}" if interval else ""
    return f"{printable(baseline)} {figures['margin']:+z.2f}{spread}"
