"""Shapes and text with smooth edges."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
import pygame
from numpy.typing import NDArray

from .colours import Colour

Point = tuple[float, float]

_SCALE = 2  # drawn this much larger, then shrunk: pygame's own shapes have jagged edges
_SMALLEST_TEXT = 0.8  # of the size asked for, before a text is cut short


class Canvas:
    """Everything is placed by its centre."""

    def __init__(self, width: int, height: int, colour: Colour) -> None:
        pygame.font.init()
        self._size = width, height
        self._surface = pygame.Surface((width * _SCALE, height * _SCALE), depth=32)
        self._surface.fill(colour)
        # Not kept between pictures: any other program's `pygame.quit()` would spoil them.
        self._fonts: dict[int, pygame.Font] = {}

    def box(self, centre: Point, size: Point, colour: Colour, radius: float = 0) -> None:
        box = pygame.Rect(0, 0, size[0] * _SCALE, size[1] * _SCALE)
        box.center = _scaled(centre)
        pygame.draw.rect(self._surface, colour, box, border_radius=round(radius * _SCALE))

    def disc(self, centre: Point, radius: float, colour: Colour) -> None:
        pygame.draw.circle(self._surface, colour, _scaled(centre), radius * _SCALE)

    def polygon(self, points: Iterable[Point], colour: Colour) -> None:
        pygame.draw.polygon(self._surface, colour, [_scaled(point) for point in points])

    def text(
        self,
        text: str,
        at: Point,
        size: int,
        colour: Colour,
        room: float = 1000,
        side: Literal["center", "midleft", "midright"] = "center",
    ) -> None:
        """Write a line, made smaller and then cut short until it fits in `room`."""
        smallest = size * _SMALLEST_TEXT
        while self.width(text, size) > room and size > smallest:
            size -= 1
        while self.width(text, size) > room and len(text) > 4:
            text = text.removesuffix("...")[:-1].rstrip() + "..."
        line = self._font(size).render(text, True, colour)
        self._surface.blit(line, line.get_rect(**{side: _scaled(at)}))

    def width(self, text: str, size: int) -> float:
        return self._font(size).size(text)[0] / _SCALE

    def can_write(self, text: str) -> bool:
        """Whether the font has every letter. It draws the same box for all that it lacks."""
        font = self._font(12)

        def drawn(char: str) -> bytes:
            return pygame.image.tobytes(font.render(f"|{char}", True, "white"), "RGBA")

        return text.isascii() or drawn("\uffff") not in map(drawn, text)

    def pixels(self) -> NDArray[np.uint8]:
        data = pygame.image.tobytes(pygame.transform.smoothscale(self._surface, self._size), "RGB")
        return np.frombuffer(bytearray(data), np.uint8).reshape(self._size[1], self._size[0], 3)

    def _font(self, size: int) -> pygame.Font:
        if (
            size not in self._fonts
        ):  # None is the font inside pygame, which it draws a third smaller
            self._fonts[size] = pygame.Font(None, round(size * _SCALE * 1.45))
        return self._fonts[size]


def _scaled(point: Point) -> tuple[int, int]:
    return round(point[0] * _SCALE), round(point[1] * _SCALE)
