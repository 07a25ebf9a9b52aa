"""Drawing cards and their suits."""

import math
from collections.abc import Sequence

from ..text.phrases import rank_text
from .canvas import Canvas, Point
from .colours import BLUE, GREY, PLATE, RED, ROOM, WHITE, Colour

_ASPECT = 1.4

# Outlines within a square from -1 to 1, with y downwards.
_HEART = [
    (
        math.sin(t) ** 3,
        -(13 * math.cos(t) - 5 * math.cos(2 * t) - 2 * math.cos(3 * t) - math.cos(4 * t) + 2.5)
        / 15,
    )
    for t in (step * math.tau / 40 for step in range(40))
]
_SPADE = [(0.92 * x, -0.85 * y - 0.2) for x, y in _HEART]
_DIAMOND = [(0.0, -1.05), (0.8, 0.0), (0.0, 1.05), (-0.8, 0.0)]
_STEM = [(0.0, -0.2), (0.12, 0.6), (0.38, 1.0), (-0.38, 1.0), (-0.12, 0.6)]
_LEAVES = [
    [
        (x + 0.45 * math.cos(n * math.tau / 20), y + 0.45 * math.sin(n * math.tau / 20))
        for n in range(20)
    ]
    for x, y in [(0, -0.55), (-0.5, 0.17), (0.5, 0.17)]
]
_SUITS = {"h": [_HEART], "d": [_DIAMOND], "s": [_SPADE, _STEM], "c": [*_LEAVES, _STEM]}


def draw_cards(
    canvas: Canvas, cards: Sequence[str | None], centre: Point, width: float, dim: bool = False
) -> None:
    """Cards side by side, each `width` wide. None lies face down."""
    for place, card in enumerate(cards):
        at = (centre[0] + (place - (len(cards) - 1) / 2) * width * 1.07, centre[1])
        canvas.box(at, (width + 2, width * _ASPECT + 2), ROOM, width / 8)
        canvas.box(at, (width, width * _ASPECT), GREY if dim else WHITE, width / 9)
        if card:
            _face(canvas, card, at, width)
        else:
            _back(canvas, at, width, dim)


def _face(canvas: Canvas, card: str, at: Point, width: float) -> None:
    ink = RED if card[1] in "dh" else ROOM
    canvas.text(rank_text(card), (at[0], at[1] - 0.3 * width), round(0.55 * width), ink)
    for outline in _SUITS[card[1]]:
        _shape(canvas, outline, (at[0], at[1] + 0.3 * width), 0.27 * width, ink)


def _back(canvas: Canvas, at: Point, width: float, dim: bool) -> None:
    canvas.box(at, (width - 5, width * _ASPECT - 5), PLATE if dim else BLUE, width / 14)
    for row in (-1, 0, 1):
        for column in (-1, 1) if row else (0,):
            centre = (at[0] + 0.2 * width * column, at[1] + 0.34 * width * row)
            _shape(canvas, _DIAMOND, centre, 0.12 * width, GREY)


def _shape(
    canvas: Canvas, outline: Sequence[Point], at: Point, size: float, colour: Colour
) -> None:
    canvas.polygon([(at[0] + size * x, at[1] + size * y) for x, y in outline], colour)
