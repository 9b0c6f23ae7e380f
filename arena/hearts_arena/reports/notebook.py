"""Results as HTML, for notebooks."""

from collections.abc import Iterable, Sequence
from html import escape

from hearts_arena.reports import text


def as_html(results: text.Row) -> str:
    parts = [
        _paragraph(text.summary(results["tournament"])),
        _table(text.standings_headings(results), text.standings_rows(results)),
        _table(text.MARGINS_HEADINGS, map(text.margin_row, results["pairs"])),
        *map(_paragraph, text.substitutions(results["agents"])),
        _paragraph(text.footnote(results["tournament"])),
    ]
    if crossplay := results.get("crossplay"):
        tables = (text.crossplay_matrix(crossplay), text.crossplay_gaps(crossplay))
        about = _paragraph(text.about_crossplay(crossplay))
        parts[1:1] = [about, *(_table(rows[0], rows[1:]) for rows in tables)]
    # These classes stop Jupyter from reading the dollar signs of a name as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _paragraph(words: str) -> str:
    return f"<p>{'<br>'.join(map(escape, words.splitlines()))}</p>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [_row("th", headings), *(_row("td", row) for row in rows)]
    return f"<table>{''.join(lines)}</table>"


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"
