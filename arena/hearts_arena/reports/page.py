"""The HTML report: one page, with no script and nothing to fetch."""

import json
import math
from collections.abc import Collection
from importlib.resources import files
from typing import Any

import jinja2

from hearts_arena.reports import text
from hearts_arena.reports.reproduce import how_to_reproduce
from hearts_arena.reports.text import Row
from hearts_env.support.checks import printable


def page(results: Row, objects: Collection[str]) -> str:
    tournament, agents = results["tournament"], text.ranked(results)
    names = [agent["name"] for agent in agents]
    margins = _margins_in_both_orders(results["pairs"])
    ordered = [
        margins[a, b] for i, a in enumerate(names) for b in names[i + 1 :] if (a, b) in margins
    ]
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["printable"] = printable
    template = files("hearts_arena.reports").joinpath("report.html.jinja").read_text("utf-8")
    return environment.from_string(template).render(
        tournament=tournament,
        summary=text.summary(tournament),
        margins_headings=text.MARGINS_HEADINGS,
        pairs=[text.margin_row(pair) for pair in results["pairs"]],
        about_wins=text.about_wins(tournament),
        headings=text.standings_headings(results),
        standings=text.standings_rows(results),
        names=names,
        margins=margins,
        largest=max(abs(pair["margin"]) for pair in ordered) or 1,
        rating_plot=_plot([(a["name"], a["rating"], a["rating_ci95"]) for a in agents], "+z.0f"),
        margin_plot=_plot(
            [(f"{p['a']} over {p['b']}", p["margin"], p["ci95"]) for p in ordered], "+z.2f"
        ),
        crossplay=_heat_map(results["crossplay"]) if "crossplay" in results else None,
        substitutions=text.substitutions(agents),
        command=how_to_reproduce(results, objects),
        rules=json.dumps(tournament["rules"]),
    )


def _heat_map(crossplay: Row) -> Row:
    """Shades run from the worst team to the best, since all may beat the opponent or all lose."""
    teams, names = text.crossplay_teams(crossplay), [each["name"] for each in crossplay["agents"]]
    worst, best = (extreme(team["margin"] for team in teams.values()) for extreme in (min, max))
    cells = {
        pair: (text.margin_label(team), round(55 * (team["margin"] - worst) / (best - worst or 1)))
        for pair, team in teams.items()
    }
    about, gaps = text.about_crossplay(crossplay), text.crossplay_gaps(crossplay)
    return {"about": about, "names": names, "cells": cells, "gaps": gaps}


def _margins_in_both_orders(pairs: list[Row]) -> dict[tuple[str, str], Row]:
    margins = {}
    for pair in pairs:
        interval = pair["ci95"] and [-bound for bound in reversed(pair["ci95"])]
        turned = {"a": pair["b"], "b": pair["a"], "margin": -pair["margin"], "ci95": interval}
        for side in (pair, pair | turned):
            label = text.with_interval(side["margin"], side["ci95"], "+z.2f")
            margins[side["a"], side["b"]] = side | {"label": label}
    return margins


def _plot(rows: list[tuple[str, float, list[float] | None]], style: str) -> dict[str, Any]:
    """Points and intervals as percentages of an axis that has round ends and includes 0."""
    bounds = [0.0, *(bound for _, value, interval in rows for bound in interval or [value])]
    rough = (max(bounds) - min(bounds)) / 5 or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(min(bounds) / step)
    last = max(math.ceil(max(bounds) / step), first + 1)

    def across(value: float) -> str:
        return f"{4 + 92 * (value / step - first) / (last - first):.2f}%"

    return {
        "ticks": [(across(tick * step), f"{tick * step:g}") for tick in range(first, last + 1)],
        "rows": [
            {
                "name": name,
                "at": across(value),
                "ends": [across(bound) for bound in interval or [value, value]],
                "label": text.with_interval(value, interval, style),
            }
            for name, value, interval in rows
        ],
    }
