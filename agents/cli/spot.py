"""`teenpatti spot`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import tyro

from teenpatti_env.text.phrases import seat_names
from teenpatti_env.writing import write_atomically

from ..analysis import HandGroup, Spot, spot
from ..analysis.text import spot_lines
from ..playing.terminal import say, use_utf8
from ..storage.files import csv_bytes, write_json
from ..storage.outputs import check_writable
from .flags import load_spot, parse


@dataclass(kw_only=True)
class Flags:
    """Show how every hand plays where a hand history stops, and what the rivals hold there.

    Only the betting counts, so the file may leave out all the cards. It decides the rules.
    """

    file: tyro.conf.Positional[Path]
    """A hand history whose last hand stops at a decision."""
    agent: str = "pretrained"
    """Whose play to show: any policy, such as a solution's folder."""
    against: tuple[str, ...] = ()
    """How the rivals play: one agent, or one for each in seat order. By default as --agent."""
    effort: float = 1.0
    """Multiplies the work. Four times as much halves the errors."""
    seed: int = 0
    """For the deals and draws that estimate the values."""
    variant: str | None = None
    """If the file has a variant of your own: its module:object."""
    csv: Path | None = None
    """Write a row for each group of hands to this file."""
    json: Path | None = None
    """Write all the figures to this file."""


def main(arguments: Sequence[str]) -> None:
    flags = parse("spot", Flags, arguments)
    use_utf8()
    history, view = load_spot(flags.file, flags.variant)
    check_writable(flags.csv, flags.json)
    found = spot(flags.agent, view, flags.against or None, effort=flags.effort, seed=flags.seed)
    if flags.json:
        header = {"format": "teenpatti spot", "version": 1, "rules": asdict(history.rules)}
        settings = {name: getattr(flags, name) for name in ("agent", "against", "effort", "seed")}
        write_json(flags.json, header | settings | asdict(found))
    if flags.csv:
        write_atomically(flags.csv, _csv(found))
    say(*spot_lines(found, view, seat_names(history.rules, history.names)))


def _csv(found: Spot) -> bytes:
    """A blind seat's one row is followed by the groups of the rivals' ranges."""
    kinds, moves = ("probability", "value", "error"), found.hands[0].values
    figures = [f"{move}_{kind}" for kind in kinds for move in moves]
    own = {hand.name: [hand.share, *_figures(hand)] for hand in found.hands}
    groups = next(iter(found.ranges.values()))
    rows = (
        (
            name,
            *own.get(name, [None] * (1 + len(figures))),
            *(shares.get(name) for shares in found.ranges.values()),
        )
        for name in [*(name for name in own if name not in groups), *groups]
    )
    ranges = [f"seat_{seat}_share" for seat in found.ranges]
    return csv_bytes(["name", "share", *figures, *ranges], rows)


def _figures(hand: HandGroup) -> list[float]:
    return [*hand.probabilities.values(), *hand.values.values(), *hand.errors.values()]
