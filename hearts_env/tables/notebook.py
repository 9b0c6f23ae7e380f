"""Tables as HTML, for notebooks. Styles are inline, since a notebook may drop a style sheet."""

from collections.abc import Callable, Sequence
from html import escape

from hearts_env.tables.scene import RED_SUITS, Scene, Seat, face

MOST_SHOWN = 2

_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_CARD = "display:inline-block;margin:1px;padding:2px 3px;border:1px solid #999;border-radius:3px"
_HEADINGS = ("seat", "total", "points", "trick", "hand")


def as_html(scene_at: Callable[[int], Scene], tables: int) -> str:
    shown = [_table(scene_at(table)) for table in range(min(tables, MOST_SHOWN))]
    if tables > MOST_SHOWN:
        shown.append(f"<p>and {tables - MOST_SHOWN:,} more</p>")
    return f"<div>{''.join(shown)}</div>"


def _table(scene: Scene) -> str:
    rows = [_row("th", _HEADINGS)]
    rows += [_row("td", _cells(number, seat)) for number, seat in enumerate(scene.seats)]
    notes = "<br>".join(map(escape, scene.notes))
    return f"<p><b>{escape(scene.heading)}</b></p><table>{''.join(rows)}</table><p>{notes}</p>"


def _cells(number: int, seat: Seat) -> list[str]:
    trick = _cards(seat.played.split()) + (" led" if seat.led else "")
    hand = _cards(seat.hand) + (f" passes {_cards(seat.passes)}" if seat.passes else "")
    return [f"{number}{' ◀' * seat.to_act}", str(seat.total), str(seat.points), trick, hand]


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag} style=text-align:left>{cell}</{tag}>' for cell in cells)}</tr>"


def _cards(names: Sequence[str]) -> str:
    return "".join(
        f'<span style="{_CARD};background:#fff;color:{"#b00" if name[1] in RED_SUITS else "#000"}">'
        f"{face(name)}{_SYMBOLS[name[1]]}</span>"
        for name in names
    )
