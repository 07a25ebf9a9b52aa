"""The explorer's routes. The page sends the whole line each time, so a reload loses nothing."""

import json
import threading
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from flask import Flask, request

import teenpatti_env as tp
from teenpatti_env.cards import RANKS
from teenpatti_env.checks import whole_number
from teenpatti_env.rules import PRESETS
from teenpatti_env.text.phrases import move_text, seat_names, state_text

from ...analysis import Coach
from ...analysis.groups import groups_of
from ...analysis.rivals import DEFAULT, agent_called, policy_name
from ...analysis.spots import spot_by
from .frames import Json, rules_json
from .lines import line_json, onward, view_at, written
from .lobby import Lobby
from .solving import Job, Solutions

_MAX_REQUEST_BYTES = 1 << 16  # a line may be long
_KEPT = 8  # coaches, and lists of agents


def explorer_routes(app: Flask, lobby: Lobby) -> None:
    working, coaches, solutions = threading.Lock(), lru_cache(_KEPT)(Coach), Solutions()
    trusted = [*lobby.against, *filter(None, [lobby.adviser])]

    @lru_cache(_KEPT)
    def policies(rules: tp.Rules) -> list[str]:
        """Those that the page offers at this table."""
        named = dict.fromkeys([DEFAULT, *trusted, *lobby.agents])
        return [name for name in named if policy_name(name, rules) == name]

    def asked() -> tuple[Json, tp.View, list[str]]:
        """The request's line, the view at its end, and the name of each seat's agent."""
        request.max_content_length = _MAX_REQUEST_BYTES
        view = view_at(line := request.get_json())
        named = [_agent(str(name), trusted) for name in _by_seat(line, "agents", view)]
        known = policies(view.rules)
        return line, view, [x if x in known else policy_name(x, view.rules) for x in named]

    def solution(line: Json, view: tp.View, agents: list[str]) -> Job:
        """From after the line's first `solved` moves, with the ranges of the agent to act there."""
        made = whole_number("solved", line.get("solved"), 0, len(view.history))
        root = view_at(line | {"moves": line.get("moves", [])[:made]})
        return solutions.job(
            (json.dumps(line_json(root)), agents[root.seat]), root, agents[root.seat]
        )

    @app.post("/api/explorer/solve")
    def solve() -> Json:
        job = solution(*asked())
        return {"share": job.share, "done": job.coach is not None}

    @app.post("/api/explorer/line")
    def betting() -> Json:
        line, view, agents = asked()
        given = _by_seat(line, "names", view)
        names = seat_names(view.rules, [name or f"Seat {seat}" for seat, name in enumerate(given)])
        return {
            "rules": rules_json(view.rules),
            "presets": {name: asdict(tp.Rules.preset(name)) for name in PRESETS},
            "possible": lobby.possible(view.rules),
            "policies": policies(view.rules),
            "turnUp": view.turn_up,
            "turnUps": [f"{rank}s" for rank in RANKS[-view.rules.ranks :]],
            "agents": agents,
            "names": names,
            "states": [state_text(view, seat) for seat in range(view.rules.players)],
            "seat": view.seat,
            "pot": view.pot,
            "past": [
                {"seat": move.seat, "text": move_text(view, place, names)}
                for place, move in enumerate(view.history)
            ],
            "onward": [_step(line, move) for move in onward(view)],
        }

    @app.post("/api/explorer/spot")
    def spot() -> Json:
        line, view, agents = asked()
        if isinstance(held := line.get("held"), dict) and held.get("seat") == view.seat:
            tp.hand_name(held.get("cards", ""), view.rules, view.turn_up)  # refuses what is no hand
            view = replace(view, cards=held["cards"])
        if line.get("solved") is None:
            own = agents.pop(view.seat)
            coach: Coach | None = coaches(view.rules, tuple(agents), own)
        else:
            coach = solution(line, view, agents).coach
        if coach is None:
            raise ValueError("this spot is still being solved")
        with working:
            found = spot_by(coach, view)
        return asdict(found) | {"groups": _groups(view)}


def _by_seat(line: Json, key: str, view: tp.View) -> list[Any]:
    seats = view.rules.players
    if not isinstance(given := line.get(key) or [""] * seats, list) or len(given) != seats:
        raise ValueError(f"{key} must be a list of {seats}, one for each seat")
    return given


def _agent(name: str, trusted: Sequence[str]) -> str | None:
    """Only a built-in or a `trusted` one: any other name could run code."""
    return name if name in trusted else agent_called(Path(name).name, trusted)


def _groups(view: tp.View) -> list[Json]:
    """`dealt` is a group's share of all hands."""
    names, categories, edges = groups_of(view.rules, view.turn_up)
    columns = zip(names, categories, np.diff(edges) / edges[-1], strict=True)
    return [{"name": name, "category": kind, "dealt": dealt} for name, kind, dealt in columns]


def _step(line: Json, move: tp.Move) -> Json:
    """`written` is None for a move that ends the hand."""
    step = move._asdict() | {"action": move.action.name.lower(), "written": written(move)}
    try:
        view_at(line | {"moves": [*line.get("moves", []), step["written"]]})
    except tp.HistoryError:
        step["written"] = None
    return step
