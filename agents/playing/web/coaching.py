"""Hints and reviews for the page. They use one seat's views, and never hold up the match."""

import threading
from collections.abc import Sequence
from dataclasses import asdict

import teenpatti_env as tp
from teenpatti_env.player import AnyAgent

from ...analysis import review
from ..match import coach_for
from .frames import Json


class Coaching:
    """For one seat in one match or history. `rivals` are the other seats' agents, in order."""

    def __init__(
        self,
        rules: tp.Rules,
        seat: int,
        rivals: Sequence[AnyAgent | None],
        adviser: AnyAgent | None,
    ) -> None:
        self._coach, self._seat = coach_for(rules, rivals, adviser), seat
        self._reviews: dict[int, Json] = {}
        self._lock = threading.Lock()

    def hint(self, view: tp.View) -> Json:
        with self._lock:
            return asdict(self._coach.advise(view))

    def review(self, history: tp.History, hand: int) -> Json:
        with self._lock:
            if hand not in self._reviews:
                found = review(history, self._seat, self._coach, first=hand, last=hand)
                self._reviews[hand] = asdict(found)
            return self._reviews[hand]
