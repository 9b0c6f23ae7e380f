"""`hearts train`."""

import argparse
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hearts_app.commands.options import Commands, add_rule_flags, typed_flags
from hearts_app.commands.value_lists import typed_values
from hearts_env import HeartsError, variant
from hearts_env.game import rule_flags
from hearts_env.players import agent_names
from hearts_env.support.checks import printable, slug
from hearts_env.support.options import options_of, whole
from hearts_training import Run, Settings, resume, sweep, train
from hearts_training.sweeps import MAX_RUNS

MATCHES_TO_RANK = 100
_SEEDS = whole(1, MAX_RUNS)
_BAR = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
# `add_rule_flags` makes the other two.
_FLAGS = {
    name: each for name, each in options_of(Settings).items() if name not in ("variant", "rules")
}


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "train",
        help="train an agent",
        description="Train an agent by looking ahead or with PPO. Its folder is then an agent.\n"
        "Ctrl-C saves a checkpoint, and --resume goes on from it.\n\n"
        "--seeds, or a list of values for any setting, makes a sweep: a run for each\n"
        "combination, in folders under DIR. The same command resumes it. Values that are\n"
        "lists themselves go in brackets, as in --opponents '[self],[self,pool]'.",
        epilog="examples:\n"
        "  hearts train --minutes 2 --out runs/first\n"
        "  hearts train --variant domino --rule players=5 --opponents self,duck --out runs/domino\n"
        "  hearts train --seeds 5 --learning-rate 0.003,0.01 --out runs/rates",
    )
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="a new or empty folder for the run")
    add("--config", metavar="FILE", help="a TOML file of settings, which flags override")
    add("--resume", action="store_true", help="go on with the run in DIR, under its own settings")
    add("--seeds", type=_SEEDS.from_text, metavar="N", help="train N seeds, from --seed on")
    add("--workers", type=int, metavar="N", help="a sweep's runs at once (default: one a core)")
    add("--ray", metavar="ADDRESS", help="train a sweep on Ray: local, or a cluster's HOST:PORT")
    add_rule_flags(parser)
    for name, each in _FLAGS.items():
        default = ",".join(each.default) if isinstance(each.default, tuple) else each.default
        add(
            f"--{slug(name)}",
            default=argparse.SUPPRESS,
            metavar="|".join(each.kind.choices)
            or ("A,B" if isinstance(each.default, tuple) else "X"),
            help=each.help + f" (default: {default})" * (default not in (None, "", {})),
        )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    typed = typed_values(arguments, _FLAGS)
    vary = {name: values for name, values in typed.items() if len(values) > 1}
    # A varied table would leave its first value's entries under all the others.
    tables = {name for name, values in vary.items() if isinstance(values[0], Mapping)}
    first = {name: values[0] for name, values in typed.items() if name not in tables}
    if vary or typed_flags(arguments, "seeds", "workers", "ray"):
        _sweep(arguments, _settings(arguments.config, first, None), vary)
    else:
        _train(arguments, first)


def _sweep(arguments: argparse.Namespace, settings: Settings, vary: dict[str, list[Any]]) -> None:
    def show(run: Run, ended: int, runs: int) -> None:
        rows = run.metrics
        margins = _margins(rows[-1]) if rows else ""
        print(f"{ended}/{runs} {run.folder.name}{margins}", file=sys.stderr)

    seeds = 1 if arguments.seeds is None else _SEEDS.parse("--seeds", arguments.seeds)
    where, out = typed_flags(arguments, "workers", "ray"), shlex.quote(_as_spec(arguments.out))
    print(f"Training in {out}. Each run is listed as it ends.", file=sys.stderr)
    try:
        runs = sweep(settings, arguments.out, vary=vary, seeds=seeds, watch=show, **where)
    except KeyboardInterrupt:
        raise KeyboardInterrupt("The same command resumes.") from None
    print(f"Saved {len(runs)} run{'s' * (len(runs) > 1)} in {out}.", end=" ")
    if len({each.settings.game for each in runs}) == 1:
        files = sorted({each.settings.network.rpartition(":")[0] for each in runs} - {""})
        flags = shlex.join(["--against", "heuristic", *(f"--network={file}" for file in files)])
        print(f"Compare them with:\n  hearts compare {out} {flags}")
    else:
        print(f"Draw their curves with:\n  hearts plot {out}")


def _train(arguments: argparse.Namespace, typed: dict[str, Any]) -> None:
    folder = Run(arguments.out)
    if arguments.resume and any(folder.folder.glob(f"*seed=*/{folder.settings_file.name}")):
        raise HeartsError(f"{folder.folder} holds a sweep. To resume it, repeat its command.")
    settings = _settings(arguments.config, typed, folder.settings if arguments.resume else None)
    agent = shlex.quote(_as_spec(arguments.out))
    try:
        with training_progress() as show:
            resume(folder, watch=show) if arguments.resume else train(settings, folder, watch=show)
    except KeyboardInterrupt:
        if not folder.policy_file.exists():
            raise
        raise KeyboardInterrupt(
            f"{agent} can play. Go on with: hearts train --resume --out {agent}"
        ) from None
    flags = [] if settings.game == variant("standard") else rule_flags(settings.game)
    flags += ["--matches", str(MATCHES_TO_RANK)] * (settings.episode == "match")
    # Of several processes, only the first writes.
    if folder.policy_file.exists():
        rest = shlex.join(["heuristic", "duck", *flags])
        file = settings.network.rpartition(":")[0]
        spec = shlex.quote(f"{_as_spec(arguments.out)}:network={file}") if file else agent
        print(f"Saved {agent}. Rank it with:\n  hearts tournament {spec} {rest}")


def _settings(config: str | None, typed: dict[str, Any], resumed: Settings | None) -> Settings:
    base = Settings.load(config) if config else resumed or Settings()
    changes: dict[str, Any] = {"rules": {}}
    for key, value in typed.items():
        name, dot, entry = key.partition(".")
        changes[name] = changes[name] | {entry: value} if dot else value
    if changes.keys() & {"minutes", "deals"}:
        changes = {"minutes": None, "deals": None} | changes
    settings = Settings(**_merged(vars(base), changes))
    if resumed and (
        odd := [key for key, value in vars(settings).items() if value != vars(resumed)[key]]
    ):
        raise HeartsError(f"--resume keeps the run's own settings. Leave out: {', '.join(odd)}.")
    return settings


def _merged(old: Any, new: Any) -> Any:
    """A flag changes only the entries of a table that it names."""
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    return new


def _as_spec(folder: str) -> str:
    """The folder, spelt so that it is not taken for a flag, a home, a file of code or a name."""
    head = slug(folder.partition(":")[0])
    if folder.startswith("~"):
        folder = str(Path(folder).absolute())
    elif folder.startswith("-") or head in (*agent_names(versions=True), "exec", ""):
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
        bar.set_postfix_str(f"{status}, entropy {row.get('entropy', 0):.2f}", refresh=False)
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
