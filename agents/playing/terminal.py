"""Lines out and answers in, as plain text, and stepping through a hand history with them."""

import io
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from teenpatti_env.rendering import table_text
from teenpatti_env.rendering.ansi import news_lines, table_lines
from teenpatti_env.rendering.replay import Replay
from teenpatti_env.text.phrases import seat_names
from teenpatti_env.writing import naming

_PROMPT = "[Enter] next move, [e]nd of hand, [a]ll the rest, [q]uit: "


def printable(text: str) -> str:
    """Lines with nothing in them that a terminal would act on."""
    return "".join(char if char.isprintable() or char == "\n" else "?" for char in text)


def use_utf8() -> None:
    """Suits and names are written alike under every locale, and no keystroke ends a match."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def say(*lines: str) -> None:
    with naming("standard output"):
        print(printable("\n".join(lines)), flush=True)


@contextmanager
def compiling() -> Iterator[None]:
    """If this takes long, tell a person at a terminal why."""
    timer = threading.Timer(2, say, ["Getting ready. The first start compiles the game..."])
    if sys.stdout.isatty():
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def listen(prompt: str) -> str | None:
    """A line from the person, or None at the end of input."""
    try:
        answer = input(prompt)
    except EOFError:
        print()
        return None
    if not sys.stdin.isatty():  # nothing echoed the end of the line
        print()
    return answer.strip()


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
