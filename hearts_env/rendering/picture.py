"""A scene as pixels. The size depends on the rules alone, so that frames make a video."""

import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hearts_env.tables.scene import RED_SUITS, Scene, Seat, face

WIDTH, MARGIN, LINE, ROW = 800, 16, 20, 64
CARD_WIDTH, CARD_HEIGHT = 38, 54
TRICK_AT, HAND_AT = 140, 240
NOTE_LINES, NOTE_LENGTH = 5, 95
FELT, LIT_FELT, CHALK, RED, BLACK = "#14543a", "#21734f", "#f2f2ea", "#b3131b", "#16161a"

_SMOOTHING = 4

# Each suit as circles (x, y, radius) and polygons, in a square from -1 to 1 with y downwards.
_STEM = [(0, 0.1), (0.35, 1), (-0.35, 1)]
_SUIT_SHAPES: dict[
    str, tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]
] = {
    "C": ([(0, -0.52, 0.45), (-0.5, 0.2, 0.45), (0.5, 0.2, 0.45), (0, 0, 0.2)], [_STEM]),
    "D": ([], [[(0, -1), (0.75, 0), (0, 1), (-0.75, 0)]]),
    "H": (
        [(-0.45, -0.4, 0.48), (0.45, -0.4, 0.48)],
        [[(-0.84, -0.12), (0, -0.4), (0.84, -0.12), (0, 1)]],
    ),
    "S": (
        [(-0.42, 0.25, 0.43), (0.42, 0.25, 0.43)],
        [[(-0.76, 0), (0, -1), (0.76, 0), (0, 0.3)], _STEM],
    ),
}


def as_picture(scene: Scene) -> NDArray[np.uint8]:
    """(height, width, 3)."""
    top = MARGIN + 2 * LINE - 8
    bottom = top + ROW * len(scene.seats)
    picture = Image.new("RGB", (WIDTH, bottom + NOTE_LINES * LINE + 12), FELT)
    pen = ImageDraw.Draw(picture)
    pen.text((MARGIN, MARGIN), scene.heading, CHALK, _font(17))
    for number, seat in enumerate(scene.seats):
        _draw_seat(picture, number, seat, top + ROW * number)
    notes = [line for note in scene.notes for line in textwrap.wrap(note, NOTE_LENGTH)]
    for index, line in enumerate(notes[:NOTE_LINES]):
        pen.text((MARGIN, bottom + 6 + LINE * index), line, CHALK, _font(14))
    return np.array(picture)


def _draw_seat(picture: Image.Image, number: int, seat: Seat, top: int) -> None:
    pen, card_top = ImageDraw.Draw(picture), top + (ROW - CARD_HEIGHT) // 2
    if seat.to_act:
        pen.rectangle((0, top, WIDTH, top + ROW - 1), LIT_FELT)
    pen.text((MARGIN, top + 12), f"seat {number}", CHALK, _font(17))
    pen.text((MARGIN, top + 34), f"{seat.points} pts, total {seat.total}", CHALK, _font(13))
    _lay_out(picture, seat.passes or seat.played.split(), TRICK_AT, HAND_AT - MARGIN, card_top)
    if seat.led:
        pen.text((TRICK_AT + CARD_WIDTH + 5, top + 24), "led", CHALK, _font(13))
    _lay_out(picture, seat.hand, HAND_AT, WIDTH - MARGIN, card_top)


def _lay_out(picture: Image.Image, cards: Sequence[str], left: int, right: int, top: int) -> None:
    """Cards side by side, overlapping if they must."""
    gap = min(CARD_WIDTH + 3, (right - left - CARD_WIDTH) / max(len(cards) - 1, 1))
    for index, name in enumerate(cards):
        picture.paste(_card(name), (left + round(gap * index), top), _card(name))


@cache
def _card(name: str) -> Image.Image:
    scale, colour = _SMOOTHING, RED if name[1] in RED_SUITS else BLACK
    card = Image.new("RGBA", (CARD_WIDTH * scale, CARD_HEIGHT * scale))
    pen = ImageDraw.Draw(card)
    pen.rounded_rectangle((0, 0, card.width - 1, card.height - 1), 4 * scale, "white", FELT, scale)
    pen.text((4 * scale, 2 * scale), face(name), colour, _font(19 * scale), stroke_width=1)

    def at(x: float, y: float) -> tuple[float, float]:
        return (13 + 10 * x) * scale, (38 + 10 * y) * scale

    circles, polygons = _SUIT_SHAPES[name[1]]
    for x, y, radius in circles:
        pen.ellipse((at(x - radius, y - radius), at(x + radius, y + radius)), colour)
    for corners in polygons:
        pen.polygon([at(*corner) for corner in corners], colour)
    return card.reduce(scale)


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)
