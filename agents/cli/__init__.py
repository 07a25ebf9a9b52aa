"""The `teenpatti` command: flags in, tables and progress out."""

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

import teenpatti_env as tp
from teenpatti_env.checks import MissingExtra

from ..playing.terminal import printable

__all__ = ["main"]

# Each is a module here with `main(arguments)`, imported only when it is the one asked for.
COMMANDS = {
    "train": "train an agent, then evaluate it",
    "evaluate": "measure an agent against others",
    "compare": "find out which of two agents is better",
    "tournament": "rank any number of agents",
    "solve": "find an equilibrium of a two-player game",
    "charts": "draw a solution's strategy, and test common advice against it",
    "exploit": "measure what a player who adapts wins from an agent",
    "positions": "write two-player decisions with each move's exact worth, as prompts",
    "score": "measure what an agent or a language model loses on those decisions",
    "play": "play against the computer",
    "replay": "step through a hand history, or draw it as a GIF",
    "review": "find what a seat's decisions in a hand history cost",
}

MISTAKE, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line, never a traceback."""
    command, *flags = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help"):
        listing = "".join(f"\n  {name:<12}{purpose}" for name, purpose in COMMANDS.items())
        print(f"usage: teenpatti COMMAND [--help]\n{listing}")
        return 0
    if command == "--version":
        print(tp.__version__)
        return 0
    try:
        if command not in COMMANDS:
            raise ValueError(f"there is no command {command!r}, only {', '.join(COMMANDS)}")
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            import_module(f"{__name__}.{command}").main(flags)
    except BrokenPipeError:  # the reader has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, MissingExtra, MemoryError) as error:
        print(f"teenpatti: {_one_line(error)}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt as interruption:
        print(f"\nteenpatti: {_one_line(interruption) or 'interrupted'}", file=sys.stderr)
        return INTERRUPTED
    return 0


def _show_warning(message: Warning | str, *where: object, **stream: object) -> None:
    print(f"teenpatti: warning: {printable(str(message))}", file=sys.stderr)


def _one_line(error: BaseException) -> str:
    named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
    first, *others = str(named or error).splitlines() or [""]
    return printable(" ".join([first, *map(str.strip, others)]))  # a quoted name keeps its spaces
