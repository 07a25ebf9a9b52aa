"""An agent's biggest wins and losses, told as hand histories."""

from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp

from .notes import Notes
from .sitting import HERO

KEPT = 3


@dataclass(frozen=True)
class Notable:
    boots: float
    opponent: str
    seat: int
    hands: tuple[str, ...]
    """Each seat's cards, with the hand's name."""
    turn_up: str | None
    moves: tuple[str, ...]
    history: str | None
    """A file for `teenpatti replay`. None in a match, where one hand does not stand alone."""


def notable(sittings: list[Notes], sign: int) -> tuple[Notable, ...]:
    """The biggest wins, or with a `sign` of -1 the biggest losses."""
    candidates = [
        (float(sign * notes.endings["boots"][place]), notes, int(place))
        for notes in sittings
        for place in np.argsort(-sign * notes.endings["boots"], kind="stable")[:KEPT]
    ]
    candidates.sort(key=lambda candidate: -candidate[0])
    return tuple(_told(notes, place) for size, notes, place in candidates[:KEPT] if size > 0)


def _told(notes: Notes, place: int) -> Notable:
    rules, row = notes.tables.rules, int(notes.endings["row"][place])
    game = notes.replay(row)
    hand = next(game.played(int(notes.endings["hand"][place])))
    cards = hand.deal.split(" | ")
    turn_up = cards.pop() if len(cards) > rules.players else None
    names = [notes.checked[agent].name for agent in notes.agent_at[row]]
    return Notable(
        boots=float(notes.endings["boots"][place]),
        opponent=notes.checked[1 - HERO].name,
        seat=int(notes.hero[row]),
        hands=tuple(f"{own} ({tp.hand_name(own, rules, turn_up)})" for own in cards),
        turn_up=turn_up,
        moves=tuple(
            f"{move.seat} {move.action.name.lower()} {move.paid or ''}".strip()
            for move in hand.moves
        ),
        history=tp.History.of(game, names).text() if rules.hands == 1 else None,
    )
