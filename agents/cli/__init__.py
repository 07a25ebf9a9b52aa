"""The `teenpatti` command: flags in, tables and progress out."""

import os
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module

import teenpatti_env as tp
from teenpatti_env.checks import MissingExtra

from ..playing.terminal import printable

__all__ = ["main"]

# Each is a module here with `main(arguments)`, imported only when it is the one asked for.
TASKS = {
    "Make an agent": {
        "train": "train an agent, then evaluate it",
        "solve": "look for an equilibrium at any table, or from a spot",
        "export": "save a network as an ONNX file",
    },
    "Find out how good it is": {
        "evaluate": "measure an agent against others",
        "compare": "find out which of two agents is better",
        "tournament": "rank any number of agents",
        "exploit": "measure what a player who adapts wins from an agent",
        "benchmark": "compare learning algorithms, ours and yours, at equal steps",
    },
    "Play, and study the game": {
        "play": "play against the computer",
        "decide": "give an agent's moves to a program at another table, as lines of JSON",
        "replay": "step through a hand history, or draw it as a GIF",
        "review": "find what a seat's decisions in a hand history cost",
        "spot": "show how every hand plays where a hand history stops",
        "charts": "draw a solution's strategy, and test common advice against it",
    },
    "Test a language model": {
        "positions": "write two-player decisions with each move's exact worth, as prompts",
        "score": "measure what an agent or a language model loses on those decisions",
    },
}
COMMANDS = [name for commands in TASKS.values() for name in commands]

MISTAKE, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake never ends in a traceback."""
    command, *flags = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help"):
        print("usage: teenpatti COMMAND [--help]")
        for task, commands in TASKS.items():
            lines = [f"  {name:<12}{purpose}" for name, purpose in commands.items()]
            print(f"\n{task}:", *lines, sep="\n")
        return 0
    if command == "--version":
        print(tp.__version__)
        return 0
    try:
        if command not in COMMANDS:
            raise ValueError(f"there is no command {command!r}, only {', '.join(COMMANDS)}")
        with warnings.catch_warnings():
            warnings.showwarning = partial(_show_warning, set())
            import_module(f"{__name__}.{command}").main(flags)
    except SystemExit as stop:
        if stop.code != MISTAKE:
            raise
        return MISTAKE  # tyro has said what is wrong with the flags
    except BrokenPipeError:  # the reader has all that it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, MissingExtra, MemoryError) as error:
        print(f"teenpatti: {_one_line(error)}", file=sys.stderr)
        return MISTAKE
    except KeyboardInterrupt as interruption:
        print(f"\nteenpatti: {_one_line(interruption) or 'interrupted'}", file=sys.stderr)
        return INTERRUPTED
    return 0


def _show_warning(shown: set[str], message: Warning | str, *where: object, **file: object) -> None:
    if (text := printable(str(message))) not in shown:
        shown.add(text)
        print(f"teenpatti: warning: {text}", file=sys.stderr)


def _one_line(error: BaseException) -> str:
    named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
    first, *others = str(named or error).splitlines() or [""]
    return printable(" ".join([first, *map(str.strip, others)]))  # a quoted name keeps its spaces
