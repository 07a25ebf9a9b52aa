"""Stepping through a hand history in the terminal."""

import sys

from teenpatti_env.rendering import table_text
from teenpatti_env.rendering.ansi import news_lines, table_lines
from teenpatti_env.rendering.replay import Replay
from teenpatti_env.text.phrases import seat_names

from .terminal import listen, say

_PROMPT = "[Enter] next move, [e]nd of hand, [a]ll the rest, [q]uit: "


def step_through(replay: Replay) -> None:
    """Wait for Enter at each move. With nobody at a terminal, tell it all at once."""
    names = seat_names(replay.history.rules, replay.history.names)
    answer = "" if sys.stdin.isatty() and sys.stdout.isatty() else "a"
    for number, view in enumerate(replay, 1):
        if answer == "a" or (answer == "e" and view.history and view.to_act is not None):
            say(*news_lines(view, names), *([] if view.history else table_lines(view, names)))
            continue
        say("", table_text(view, names))
        if number < len(replay):
            try:
                typed = listen(_PROMPT)
            except KeyboardInterrupt:
                say("")
                return
            answer = "q" if typed is None else typed[:1].lower()
            if answer == "q":
                return
