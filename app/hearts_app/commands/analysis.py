"""`hearts analyse` and `hearts review`."""

import argparse
import json
from contextlib import closing
from dataclasses import asdict
from typing import Any

from hearts_agents.analysis import (
    CHANCES,
    DEFAULT_SEARCHER,
    MEASURES,
    Verdict,
    analyse,
    decisions_of,
    review,
)
from hearts_app.commands.options import (
    Commands,
    add_rule_flags,
    clean_output,
    rule_options,
    typed_flags,
    whole_flag,
)
from hearts_env import FileError, HeartsError, Position, make_agent, variant
from hearts_env.game import describe
from hearts_env.records import Record, scan_records, was_inherited
from hearts_env.support.checks import MAX_SEED, printable, slug, whole_number
from hearts_env.support.columns import columns
from hearts_env.support.options import options_of
from hearts_env.support.progress import progress_bar

WORST_SHOWN = 3
PERSON = "you"

_METAVARS = dict.fromkeys(("seat", "deal", "deals_played", "pot", "bidder", "opener"), "N")
_METAVARS["totals"] = "N,N,..."


def add_to(commands: Commands) -> None:
    parser = commands.add_parser(
        "analyse",
        help="say what to play in a position",
        description="Estimate what each legal action is worth, using only what the seat knows.",
        epilog="examples:\n"
        '  hearts analyse --hand "3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS" \\\n'
        '      --plays "2C AC 5C 4C  AS" --totals 40,85,62,77\n'
        '  hearts analyse "variant domino; hand 2C 9C 4D KD 7H 3S" --agent duck',
    )
    parser.add_argument(
        "line", nargs="?", metavar="POSITION", help="the position as one line, instead of flags"
    )
    for name, declared in options_of(Position).items():
        parser.add_argument(
            f"--{slug(name)}",
            type=declared.kind.from_text,
            metavar="|".join(declared.kind.choices) or _METAVARS.get(name, "CARDS"),
            help=declared.help,
        )
    add_rule_flags(parser)
    _add_search_flags(parser)
    parser.set_defaults(run=run_analyse)

    parser = commands.add_parser(
        "review",
        help="find where a recorded game was lost",
        description="Estimate what each move of one seat cost, using only what that seat knew.",
        epilog="example:\n  hearts review results/first/records.jsonl --game 3 --seat 1",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a file of recorded games")
    add("--game", type=whole_flag, default=1, metavar="N", help="which game, from 1 (default: 1)")
    add(
        "--seat",
        type=whole_flag,
        metavar="S",
        help="which seat, from 0 (default: yours in `hearts play`, or 0)",
    )
    add("--deal", type=whole_flag, metavar="N", help="review only this deal, counted from 0")
    _add_search_flags(parser)
    parser.set_defaults(run=run_review)


def _add_search_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--agent", default=DEFAULT_SEARCHER, help="the agent that judges (default: %(default)s)")
    add("--by", metavar="|".join(MEASURES), help="the measure to rank by (default: points)")
    add(
        "--worlds",
        type=whole_flag,
        metavar="N",
        help="how many ways for the hidden cards to lie to sample; more give narrower intervals",
    )
    add("--seed", type=whole_flag, metavar="N", help="the seed of that sampling (default: 0)")
    add("--json", action="store_true", help="print one JSON object")


def run_analyse(arguments: argparse.Namespace) -> None:
    view = _position(arguments).view()
    spec, line = arguments.agent, str(Position.of(view))
    with clean_output(), closing(make_agent(spec, view.rules)) as agent:
        analysis = analyse(view, agent, **typed_flags(arguments, "by", "worlds", "seed"))
    if arguments.json:
        print(json.dumps({"position": line, "agent": spec} | asdict(analysis)))
    else:
        searched = f"{printable(spec)} in {analysis.worlds:,} worlds"
        print(f"{line}\n\nSeat {view.seat[0]} to {view.phase[0]}, by {searched}:\n\n{analysis}")


def _position(arguments: argparse.Namespace) -> Position:
    facts = typed_flags(arguments, *options_of(Position))
    if arguments.line is None:
        if "hand" not in facts:
            raise HeartsError("Give --hand, or a position's text. See `hearts analyse --help`.")
        rules = variant(arguments.variant or "standard", **rule_options(arguments.rule))
        return Position(rules, **facts)
    if facts or arguments.variant or arguments.rule:
        raise HeartsError(
            'Give a position as text or by flags, not both. Cards need quotes: --hand "2C QS".'
        )
    return Position.parse(arguments.line)


def run_review(arguments: argparse.Namespace) -> None:
    record = _game(arguments.file, whole_number("--game", arguments.game, 1, MAX_SEED))
    names, seat = record.agents or [], arguments.seat
    if seat is None:
        seat = names.index(PERSON) if PERSON in names else 0
    decisions = [
        each
        for each in decisions_of(record, seat, arguments.deal)
        if not was_inherited(record, each.deal, each.move, seat)
    ]
    spec = arguments.agent
    settings, verdicts = typed_flags(arguments, "by", "worlds", "seed"), []
    with (
        clean_output(),
        closing(make_agent(spec, record.rules)) as agent,
        progress_bar(not arguments.json, len(decisions), unit="move") as progress,
    ):
        for decision in decisions:
            verdicts.append(review(decision, agent, **settings))
            progress.update()
    if arguments.json:
        heading = {"game": arguments.game, "seat": seat, "agent": spec}
        print(json.dumps(heading | {"decisions": [*map(_as_json, verdicts)]}))
    else:
        who = f"seat {seat} ({names[seat]})" if names else f"seat {seat}"
        print(printable(f"Game {arguments.game}, {describe(record.rules)}: {who}, by {spec}"))
        print(f"\n{_report(verdicts)}")


def _game(path: str, wanted: int) -> Record:
    count = 0
    for count, game in enumerate(scan_records(path), 1):
        if count == wanted:
            return game.parse()
    raise FileError(f"{path} holds {count:,} games, so there is no game {wanted:,}.")


def _as_json(verdict: Verdict) -> dict[str, Any]:
    decision = verdict.decision
    judged = {"best": verdict.best, "cost": verdict.cost, "ci95": verdict.ci95}
    place = {"deal": decision.deal, "move": decision.move, "when": decision.when}
    place["position"] = str(Position.of(decision.view))
    return {"action": decision.action} | judged | place | asdict(verdict.analysis)


def _report(verdicts: list[Verdict]) -> str:
    if not verdicts:
        return "The seat has made no move."
    style = "z.1%" if verdicts[0].analysis.by in CHANCES else "z.2f"
    rows = [("move", "played", "best", "cost", "95% interval")]
    for each in verdicts:
        interval = " to ".join(format(bound, style) for bound in each.ci95)
        loss = (each.best, format(each.cost, style), interval) if each.cost else ("", "", "")
        if len(each.analysis.actions) == 1:
            loss = ("forced", "", "")
        rows.append((_when(each), each.decision.action, *loss))
    clear = sorted((each for each in verdicts if each.ci95[0] > 0), key=lambda each: -each.cost)
    lines = [columns(rows, left=3), "", "The worst:" if clear else "No move was clearly a mistake."]
    for each in clear[:WORST_SHOWN]:
        loss_text = f"{each.decision.action} cost {each.cost:{style}} against {each.best}"
        lines += [f"  {_when(each)}: {loss_text}", f"    {Position.of(each.decision.view)}"]
    return "\n".join(lines)


def _when(verdict: Verdict) -> str:
    decision = verdict.decision
    return f"deal {decision.deal}, {decision.when}" if decision.view.whole_match else decision.when
