"""`hearts rate`."""

import argparse
import json
from itertools import chain

from hearts_app.commands.options import Commands, clean_output, whole_flag
from hearts_arena import rate
from hearts_env.records import read_records


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "rate",
        help="estimate a margin from few recorded games, with the luck taken out",
        description="Estimate without bias how many points a deal an agent is better than its "
        "opponents. It is for players whose moves are dear: people and language models.",
        epilog="examples:\n"
        "  hearts rate games/*.jsonl --agent you\n"
        "  hearts rate results/chat/records.jsonl --agent chat --known runs/first",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="game records")
    add("--agent", required=True, metavar="NAME", help="as the records name it")
    add(
        "--known",
        action="append",
        default=[],
        metavar="AGENT",
        help="load this agent, which the records name the same way, so that more luck can be taken "
        "out; installed agents need no such flag; may repeat",
    )
    add("--seed", type=whole_flag, default=0, metavar="N", help="for the worlds (default: 0)")
    add("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    with clean_output():
        rating = rate(
            chain.from_iterable(map(read_records, arguments.files)),
            arguments.agent,
            known={spec: spec for spec in arguments.known},
            seed=arguments.seed,
            progress=not arguments.json,
        )
    print(json.dumps(rating.to_dict()) if arguments.json else rating)
