"""Results in words and columns, for the terminal and for the report."""

from typing import Any

from hearts_env import Rules
from hearts_env.game import MAX_DEALS, describe
from hearts_env.support.checks import printable
from hearts_env.support.columns import columns

Row = dict[str, Any]

MARGINS_HEADINGS = ("a", "b", "a's points", "b's points", "margin", "95% interval", "significant")


def standings(results: Row) -> str:
    parts = [
        summary(results["tournament"]),
        columns([standings_headings(results), *standings_rows(results)]),
        columns([MARGINS_HEADINGS, *map(margin_row, results["pairs"])], left=2),
        *substitutions(results["agents"]),
        footnote(results["tournament"]),
    ]
    if crossplay := results.get("crossplay"):
        tables = [columns(crossplay_matrix(crossplay)), columns(crossplay_gaps(crossplay))]
        parts[1:3] = [about_crossplay(crossplay), *tables, parts[1]]
    return "\n\n".join(parts)


def substitutions(agents: list[Row]) -> list[str]:
    return [
        f"{printable(agent['name'])} made no legal choice in {agent['illegal']:,} of its "
        f"{agent['decisions']:,} moves. Random legal ones took their place."
        for agent in agents
        if agent["illegal"]
    ]


def about_crossplay(crossplay: Row) -> str:
    return (
        f"Each pair's margin as a team over {printable(crossplay['against'])}. "
        "The gap is self-play less cross-play."
    )


def crossplay_teams(crossplay: Row) -> dict[tuple[str, str], Row]:
    """Each team under both orders of its names."""
    teams = crossplay["teams"]
    return {(t["a"], t["b"]): t for t in teams} | {(t["b"], t["a"]): t for t in teams}


def crossplay_matrix(crossplay: Row) -> list[list[str]]:
    names, teams = [each["name"] for each in crossplay["agents"]], crossplay_teams(crossplay)
    rows = [[printable(a), *(margin_label(teams[a, b]) for b in names)] for a in names]
    return [["with", *map(printable, names)], *rows]


def crossplay_gaps(crossplay: Row) -> list[list[str]]:
    rows: list[Row] = [*crossplay["agents"], crossplay | {"name": "all"}]
    keys = ("self_play", "cross_play", "gap")
    cells = [[printable(row["name"]), *(margin_label(row[key]) for key in keys)] for row in rows]
    return [["agent", "self-play", "cross-play", "gap"], *cells]


def margin_label(estimate: Row) -> str:
    return with_interval(estimate["margin"], estimate["ci95"], "+z.2f")


def summary(tournament: Row) -> str:
    played, style = tournament["played"], tournament["format"]
    units = {"deal": "deals", "match": "matches"}[tournament["episode"]]
    if style in ("round-robin", "gauntlet"):
        style = "head to head" if len(tournament["entrants"]) == 2 else style
        style += f", {tournament['seatings']} seatings"
    line = (
        f"{printable(describe(Rules(**tournament['rules'])))}: {played:,} "
        f"{tournament['episode'] if played == 1 else units}, {style}, "
        f"{tournament['games']:,} games, seed {tournament['seed']}"
    )
    if versions := sorted({each["version"] for each in tournament["entrants"]} - {None}):
        line += f", with {printable(', '.join(versions))}"
    if tournament["precision_reached"] is False:
        line += f"\nThe limit on {units} came before a precision of {tournament['precision']:g}."
    if tournament["cut_off"]:
        line += f"\n{cut_off(tournament)}"
    return line


def cut_off(tournament: Row) -> str:
    return (
        f"{tournament['cut_off']:,} of the {tournament['games']:,} games were cut off unfinished "
        f"at {MAX_DEALS:,} deals. Nobody won them, and points and places are as they then stood. "
        "To end them, set the rule `deals` or a lower `target`."
    )


def footnote(tournament: Row) -> str:
    two_averages = (
        "The standings average all of an agent's games, and a pair's row only the games that "
        "seat both.\n"
    )
    side = "team" if tournament["rules"].get("teams") else "seat"
    return (
        f"Points and margins are per {side} per {tournament['episode']}. "
        "A positive margin favours a.\n"
        f"{about_wins(tournament)}\n"
        f"{two_averages if len(tournament['entrants']) > 2 else ''}"
        "± is a 95% interval. Significant means at 5%, after Holm's correction for all the pairs."
    )


def ranked(results: Row) -> list[Row]:
    """By rating. Points alone would mislead, since a moon adds to the points of a whole table."""
    return sorted(results["agents"], key=lambda agent: (-agent["rating"], agent["name"]))


def survivors_win(tournament: Row) -> bool:
    """Whether wins differ from lowest totals, so that both are shown."""
    return tournament["episode"] == "match" and tournament["rules"]["winner"] == "survivors"


def about_wins(tournament: Row) -> str:
    if survivors_win(tournament):
        return "All who survive a match win it. Lowest is the share of lowest totals."
    return "The lowest total wins, and a tie is shared."


def standings_headings(results: Row) -> list[str]:
    return list(_standing(results["agents"][0], results["tournament"]))


def standings_rows(results: Row) -> list[list[str]]:
    return [list(_standing(agent, results["tournament"]).values()) for agent in ranked(results)]


def _standing(agent: Row, tournament: Row) -> dict[str, str]:
    cells = {
        "agent": printable(agent["name"]),
        "points": with_interval(agent["points"], agent["points_ci95"], ".2f"),
        "rating": with_interval(agent["rating"], agent["rating_ci95"], "+z.0f"),
        "wins": "-" if agent["win_rate"] is None else f"{agent['win_rate']:.1%}",
        "lowest": f"{agent['lowest_rate']:.1%}",
        "place": f"{agent['place']:.2f}",
        "moons": f"{agent['moon_rate']:.1%}",
        "conceded": f"{agent['moons_conceded']:.1%}",
        "queens": f"{agent['queens']:.1%}",
        "ms/decision": f"{agent['ms_per_decision']:.4f}",
    }
    if not survivors_win(tournament):
        del cells["lowest"]
    return cells


def margin_row(pair: Row) -> list[str]:
    interval = "{:+z.2f} to {:+z.2f}".format(*pair["ci95"]) if pair["ci95"] else "-"
    verdict = "yes" if pair["significant"] else "no"
    return [
        printable(pair["a"]),
        printable(pair["b"]),
        *("-" if pair[key] is None else f"{pair[key]:z.2f}" for key in ("points_a", "points_b")),
        f"{pair['margin']:+z.2f}",
        interval,
        verdict,
    ]


def with_interval(value: float, interval: list[float] | None, style: str) -> str:
    half = f" ± {(interval[1] - interval[0]) / 2:{style.lstrip('+')}}" if interval else ""
    return f"{value:{style}}{half}"
