"""Showing a table: as text, as a picture, or in a window."""

import os
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ..checks import one_of, require, whole_number
from ..core.game import Game
from ..core.view import View
from ..rules import Rules
from ..text.phrases import Names, seat_names
from .ansi import table_text

if TYPE_CHECKING:
    from .window import Window

__all__ = ["RENDER_FPS", "RENDER_MODES", "Renderer", "table_picture", "table_text"]

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 2


def table_picture(view: View, names: Names | None = None) -> NDArray[np.uint8]:
    """A view as an RGB image, `(height, width, 3)`. Needs the `render` extra."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    require("pygame", "render")
    from .picture import draw

    return draw(view, seat_names(view.rules, names))


class Renderer:
    """An environment's `render_mode`, from one seat's view or, if `seat` is None, cards open."""

    def __init__(self, rules: Rules, mode: str | None, seat: int | None) -> None:
        one_of("render_mode", mode, (None, *RENDER_MODES))
        self.mode = mode
        self.seat = (
            None if seat is None else whole_number("render_seat", seat, 0, rules.players - 1)
        )
        self._window: Window | None = None

    def render(self, game: Game) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() draws nothing unless a render_mode was given")
            return None
        view = game.view(self.seat or 0, open_cards=self.seat is None)
        if self.mode == "ansi":
            return table_text(view)
        picture = table_picture(view)
        if self.mode == "rgb_array":
            return picture
        from .window import Window

        self._window = self._window or Window(RENDER_FPS)
        self._window.show(picture)
        return None

    def close(self) -> None:
        if self._window:
            self._window.close()
        self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_window": None}  # a copy opens its own
