"""`teenpatti play`."""

import threading
import webbrowser
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.checks import require
from teenpatti_env.rules import resolve

from ..analysis.rivals import DEFAULT
from ..playing.dialogue import Dialogue
from ..playing.match import Match, match_rules, named_agent, opponents, seats_for
from ..playing.terminal import compiling, say, use_utf8
from ..storage.outputs import check_place
from .flags import TableFlags, parse


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Play against the computer, for chips only.

    The rules are the match preset (4 players, 1,000 chips, 15 hands, no limits), or such a match
    at a trained opponent's own table, whatever defaults are listed below.
    Try --chips 500 --hands 8 --players 2.
    """

    against: tuple[str, ...] = ()
    """easy, medium, hard, baselines, pretrained, nash, latest or runs' folders. Each gets a seat.
    By default pretrained, or with --web medium."""
    adviser: str | None = None
    """The agent that stands for sound play in hints. By default pretrained."""
    stacks: tuple[int, ...] = ()
    """Each seat's chips at the start, yours first. By default everyone has --chips."""
    dealer: int | None = None
    """The seat that deals first. Yours is 0. By default the last, so that you open."""
    name: str = "You"
    """Your name at the table."""
    seed: int | None = None
    """Repeat the same deals. By default they are new each time."""
    save: Path | None = None
    """Keep the hand history in this file, or in FILE-2 and so on if it exists. With --web, by
    default a new one under matches/."""
    web: bool = False
    """Play in the browser. The other flags are then what the page starts from."""
    port: int = 0
    """For --web. By default any that is free."""
    browser: bool = True
    """For --web: open the table in the default browser."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("play", Flags, arguments)
    use_utf8()
    seats = {"players": len(flags.stacks)} if flags.stacks else seats_for(flags.against)
    rules = resolve(flags.preset or match_rules(flags.against), seats | flags.typed(flags.table))
    if flags.save:
        check_place(flags.save)
    adviser = named_agent(flags.adviser or DEFAULT, rules)
    seated = opponents(flags.against, rules)
    with compiling():
        match = Match(rules, flags.name, seated, flags.seed, flags.stacks or None, flags.dealer)
    if flags.web:
        _serve(flags, rules)
        return
    if flags.given & {"port", "browser"}:
        raise ValueError("--port and --no-browser are for the table in the browser: add --web")
    Dialogue(match, adviser, flags.save).run()


def _serve(flags: Flags, rules: tp.Rules) -> None:
    require("flask", "web")
    from ..playing.web.host import Host
    from ..playing.web.lobby import Lobby
    from ..playing.web.server import serve

    def announce(address: str) -> None:
        say(f"The table is at {address}", "Ctrl-C closes it.")
        if flags.browser:  # in a thread: some browsers hold their caller until they exit
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    lobby = Lobby(rules, flags.against, flags.name, flags.adviser, flags.stacks, flags.dealer)
    host = Host(lobby, flags.seed, flags.save)
    serve(host, flags.port, announce)
    if host.file and host.file.path:
        say("", host.file.whereabouts)
