"""A few known positions, and running commands."""

import io
import signal
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import pexpect

from teenpatti_agents.cli import main

from ..game.helpers import started

ROOT = Path(__file__).parents[2]
HAND = ROOT / "docs" / "images" / "hand.toml"

DEAL = "Qs Jh Td | Ks Kh 7c | Ah Ad 5c | 8c 4d 2h"
ALL_SEEN = "look chaal look chaal look chaal look chaal"
ASKED = ALL_SEEN + " chaal sideshow"  # seat 1 asks seat 0

# A script for the page: the words around the table that are under 11 pixels high.
ILLEGIBLE = """[...document.querySelectorAll(":is(header, #play, #story) *")]
    .filter((node) => node.checkVisibility())
    .filter((node) => [...node.childNodes].some((each) => each.nodeType === 3 && each.data.trim()))
    .filter((node) => parseFloat(getComputedStyle(node).fontSize) < 11)
    .map((node) => node.textContent)"""


def view_after(moves="", seat=None, deals=(DEAL,), **rules):
    game = started(list(deals), moves, **rules).game
    return game.view(game.seat if seat is None else seat)


def run(capsys, *arguments, typed=()):
    """A command's exit status, output and errors, with these lines as its input."""
    with mock.patch("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed))):
        status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def terminal(*arguments):
    command = ["-X", "utf8", "-m", "teenpatti_agents", *map(str, arguments)]
    # A shell's background job ignores Ctrl-C, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    return pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=300, preexec_fn=heed)


def serving(*flags):
    """`play --web`, once it listens. Its `match` holds the address and the port."""
    child = terminal("play", "--web", "--no-browser", *flags)
    child.expect(r"(http://127\.0\.0\.1:(\d+)/)\s")
    return child


def leave(child):
    """Wait for the command to end. Returns its exit status and its last words."""
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus, child.before
