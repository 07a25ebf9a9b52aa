"""A line of betting as JSON, which the page keeps in its address, and the view at its end.

It has the arguments of `tp.position`, with an accepted sideshow and its loser as one move.
"""

from dataclasses import asdict
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.core.view import latest_asker
from teenpatti_env.rules import resolve
from teenpatti_env.variants import VARIANTS

from .frames import MAX_FRAMES, Json

_START = ("stacks", "dealer", "turn_up", "hand", "winnings")
_TURN_UP = "Ks"  # every deck has it


def line_json(view: tp.View) -> Json:
    return {
        "rules": asdict(view.rules),
        "stacks": view.chips and np.add(view.chips, view.paid).tolist(),
        "dealer": view.dealer,
        "turn_up": view.turn_up,
        "hand": view.hand,
        "winnings": view.winnings,
        "moves": [written(move) for move in view.history],
        "held": view.cards and {"seat": view.seat, "cards": view.cards},
    }


def view_at(line: Any) -> tp.View:
    """For the seat to act, with no cards."""
    if not isinstance(line, dict) or not isinstance(line.get("rules"), dict):
        raise ValueError("a line of betting needs its rules")
    if not isinstance(listed := line.get("moves", []), list) or len(listed) > MAX_FRAMES:
        raise ValueError(f"a line of betting is a list of at most {MAX_FRAMES:,} moves")
    rules = resolve(None, line["rules"])
    moves = [part for move in listed for part in str(move).split(", ")]
    start = {name: line[name] for name in _START if line.get(name) is not None}
    if VARIANTS[rules.variant].turn_up:
        start.setdefault("turn_up", _TURN_UP)
    seat = tp.position(rules, 0, moves=moves, public=True, **start).to_act
    assert seat is not None  # a position is a hand in progress
    return tp.position(rules, seat, moves=moves, public=True, **start)


def onward(view: tp.View) -> list[tp.Move]:
    """Each way that the line can go on. A sideshow that is accepted has two."""
    return [
        tp.Move(view.seat, action, view.price(action), loser)
        for action in view.legal
        for loser in (
            (latest_asker(view.history), view.seat) if action == tp.Action.ACCEPT else (None,)
        )
    ]


def written(move: tp.Move) -> str:
    verdict = "" if move.loser is None else f", {move.loser} loses"
    return f"{move.seat} {move.action.name.lower()}{verdict}"
