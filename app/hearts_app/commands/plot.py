"""`hearts plot`."""

import argparse
from pathlib import Path

from hearts_app.commands.options import Commands
from hearts_app.commands.run_groups import add_runs, chosen_runs
from hearts_env import HeartsError
from hearts_env.support.files import writing

_FORMATS = (".png", ".svg", ".pdf")


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "plot",
        argument_default=argparse.SUPPRESS,
        help="draw the learning curves of runs",
        description="Draw learning curves. Runs that differ only in their seed share one curve,\n"
        "their mean, with its 95% interval as a band.",
        epilog="examples:\n"
        "  hearts plot runs/first\n"
        "  hearts plot runs/wide-* runs/narrow-* --metrics margin,kl --x minutes --out widths.pdf",
    )
    add = parser.add_argument
    add_runs(parser)
    add(
        "--metrics",
        type=lambda text: [name for name in text.split(",") if name.strip()],
        metavar="A,B",
        help="what to draw: margin, or keys of metrics.jsonl (default: margin, moon_rate and "
        "any entropy)",
    )
    add("--x", metavar="AXIS", help="the x axis: deals, minutes or updates (default: deals)")
    add(
        "--out",
        type=Path,
        default=Path("curves.png"),
        metavar="FILE",
        help=f"the picture to write, ending in {', '.join(_FORMATS)} (default: curves.png)",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from hearts_training import plot

    ending = arguments.out.suffix.lower()
    if ending not in _FORMATS:
        raise HeartsError(f"--out must be a file name ending in {', '.join(_FORMATS)}.")
    typed = {name: value for name, value in vars(arguments).items() if name in ("metrics", "x")}
    figure = plot(chosen_runs(arguments), **typed)
    with writing(arguments.out) as file:
        figure.savefig(file, format=ending[1:], dpi=130)
    print(f"Saved {arguments.out}.")
