"""`teenpatti review`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from teenpatti_env.checks import whole_number

from ..analysis import review
from ..analysis.rivals import named_rivals
from ..analysis.text import review_lines
from ..playing.terminal import say, use_utf8
from ..storage.files import write_json
from ..storage.outputs import check_writable
from .flags import load_history, parse
from .output import lazy_progress


@dataclass(kw_only=True)
class Flags:
    """Find what a seat's decisions in a hand history cost, and how much of its result was luck.

    If the history stops at the seat's turn, advise on that move too. Only what the seat knew is
    used. The file decides the rules.
    """

    file: tyro.conf.Positional[Path]
    """A hand history, such as teenpatti play --save writes."""
    seat: int = 0
    """The seat to review, counted from 0."""
    against: tuple[str, ...] = ()
    """How the rivals are taken to play: one agent, or one for each rival in seat order. By default
    a seat named like odds-1 or Asha (odds) plays as that agent, and any other as pretrained."""
    adviser: str | None = None
    """The agent that stands for sound play. By default pretrained."""
    first: int = 1
    """The hand to start with."""
    last: int | None = None
    """The hand to end with."""
    top: int = 5
    """How many of the costliest decisions to print."""
    effort: float = 1.0
    """Multiplies the work. Four times as much halves the errors."""
    seed: int = 0
    """For the deals and draws that estimate the values."""
    variant: str | None = None
    """If the file has a variant of your own: its module:object."""
    json: Path | None = None
    """Write every decision to this file."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("review", Flags, arguments)
    use_utf8()
    whole_number("top", flags.top, 0)
    history = load_history(flags.file, flags.variant)
    check_writable(flags.json)
    assumed = [] if flags.against else named_rivals(history, flags.seat)
    flags.against = flags.against or tuple(assumed)
    with lazy_progress("review") as show:
        found = review(
            history,
            flags.seat,
            flags.against,
            flags.adviser,
            first=flags.first,
            last=flags.last,
            effort=flags.effort,
            seed=flags.seed,
            progress=lambda done, total: show(done / total, f"{done:,} of {total:,} decisions"),
        )
    if flags.json:
        header = {"format": "teenpatti review", "version": 2, "rules": asdict(history.rules)}
        settings = {name: getattr(flags, name) for name in ("against", "adviser", "effort", "seed")}
        write_json(flags.json, header | settings | asdict(found))
    say(*review_lines(found, history, flags.top, assumed))
