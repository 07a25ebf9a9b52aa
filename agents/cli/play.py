"""`teenpatti play`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from teenpatti_env.rules import resolve, summary

from ..loading import own_rules
from ..playing.dialogue import Dialogue
from ..playing.match import DEFAULT, STAND_IN, Match, named_agent, opponents, seats_for
from ..playing.terminal import say
from .flags import TableFlags, check_writable, parse


@dataclass(kw_only=True)
class Flags(TableFlags):
    """Play against the computer, for chips only.

    The rules are the match preset (4 players, 1,000 chips, 15 hands, no limits), or a trained
    opponent's own, whatever defaults are listed below. Try --chips 500 --hands 8 --players 2.
    """

    against: tuple[str, ...] = ()
    """Baselines, pretrained (the default), nash, or runs' folders. Several get a seat each."""
    adviser: str | None = None
    """The agent that gives hints. By default the first opponent."""
    name: str = "You"
    """Your name at the table."""
    seed: int | None = None
    """Repeat the same deals. By default they are new each time."""
    save: Path | None = None
    """Keep the hand history in this file, for teenpatti replay."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("play", Flags, arguments)
    overrides = seats_for(flags.against) | flags.typed(flags.table)
    rules = resolve(flags.preset or own_rules(*flags.against, default="match"), overrides)
    check_writable(flags.save)
    adviser = named_agent(flags.adviser, rules) if flags.adviser else None
    seated = opponents(flags.against, rules)
    if not flags.against and not seated[0].name.startswith(DEFAULT):
        say(
            f"There is no pretrained agent for these rules ({summary(rules)}),",
            f"so you play against the scripted {STAND_IN!r}.",
        )
    Dialogue(Match(rules, flags.name, seated, flags.seed), adviser or seated[0], flags.save).run()
