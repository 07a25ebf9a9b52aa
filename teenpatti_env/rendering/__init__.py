"""Showing a table."""

from typing import Any

import gymnasium

from ..checks import one_of, whole_number
from ..game import Game
from ..rules import Rules
from .ansi import table_text

RENDER_MODES = ("ansi",)
RENDER_FPS = 2


class Renderer:
    """An environment's `render_mode`, from one seat's view or, if `seat` is None, cards open."""

    def __init__(self, rules: Rules, mode: str | None, seat: int | None) -> None:
        one_of("render_mode", mode, (None, *RENDER_MODES))
        self.mode = mode
        self.seat = (
            None if seat is None else whole_number("render_seat", seat, 0, rules.players - 1)
        )

    def render(self, game: Game) -> Any:
        if self.mode is None:
            gymnasium.logger.warn("render() draws nothing unless a render_mode was given")
            return None
        return table_text(game.view(self.seat or 0, open_cards=self.seat is None))

    def close(self) -> None:
        """Text needs no window."""
