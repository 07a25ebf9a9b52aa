"""Hints and reviews for the page. They use one seat's views, and never hold up the match."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict

import teenpatti_env as tp
from teenpatti_env.agent import name_of
from teenpatti_env.text.phrases import seat_names

from ...analysis import Advice, Coach, review
from ...analysis.explaining import explain
from ...ranges.beliefs import Rivals
from .frames import Json, names_and_agents
from .lines import line_json


class Coaching(Coach):
    """For one seat in one match or history. `rivals` are the other seats' agents, in order.

    It weighs each decision once, so what the page has asked about in play is reviewed at once.
    """

    def __init__(self, rules: tp.Rules, seat: int, rivals: Rivals, adviser: str) -> None:
        super().__init__(rules, rivals, adviser)
        self._seat = seat
        self._weighed: dict[tuple[int, int], tuple[tp.View, Future[Advice]]] = {}
        self._queue = ThreadPoolExecutor(1)  # a lock would let a long review keep a hint waiting

    def advise(self, view: tp.View) -> Advice:
        moment = view.hand, len(view.history)
        if moment not in self._weighed or self._weighed[moment][1].exception():  # a retry
            self._weighed[moment] = view, self._queue.submit(super().advise, view)
        return self._weighed[moment][1].result()

    def hint(self, view: tp.View, names: Sequence[str]) -> Json:
        return self._told(self.advise(view), view, names)

    def review(self, history: tp.History, hand: int) -> Json:
        found = review(history, self._seat, self, first=hand, last=hand)
        names = seat_names(history.rules, history.names)
        return asdict(found) | {
            "decisions": [
                self._told(made, self._weighed[hand, made.move][0], names)
                for made in found.decisions
            ],
            "pending": found.pending and self.hint(history.replay().view(self._seat), names),
        }

    def _told(self, advice: Advice, view: tp.View, names: Sequence[str]) -> Json:
        """With its sentences, and what the explorer needs to open the same decision."""
        names = names_and_agents(names, person=self._seat)[0]
        agents = [*map(name_of, self.rivals)]
        agents.insert(self._seat, name_of(self.adviser))
        return asdict(advice) | {
            "move": len(view.history),
            "cards": view.cards,
            "told": explain(advice, names, self._chips)._asdict(),
            "line": line_json(view) | {"names": names, "agents": agents},
        }

    def _chips(self, boots: float) -> str:
        """Rounded as the page rounds."""
        boot = self.rules.boot
        return f"{boots * boot:,.{int(boot < 10)}f}".removesuffix(".0")
