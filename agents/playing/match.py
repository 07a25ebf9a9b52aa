"""A match between a person, in seat 0, and agents. The terminal and the browser both play this."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import teenpatti_env as tp
from teenpatti_env.core.player import AnyAgent
from teenpatti_env.core.seating import CALLER, Seating
from teenpatti_env.rendering.replay import latest_views
from teenpatti_env.rules import MAX_PLAYERS
from teenpatti_env.text.phrases import seat_names

from ..analysis.rivals import DEFAULT, SHORTEST_CUT
from ..loading import load, own_rules
from ..policies.tabular import Solved

PERSON = 0

_HANDS, _BOOTS = 15, 100  # the length and the stacks of the match preset
_TABLE = np.zeros(1, np.int64)  # the rows of a `Tables` of one


class NamedAgent(NamedTuple):
    name: str
    agent: tp.Agent


class Placing(NamedTuple):
    place: int
    seat: int
    gain: int


class Match:
    """One episode, a move at a time. With no `name`, there is no person, and agents play alone."""

    def __init__(
        self,
        rules: tp.Rules,
        name: str | None,
        opponents: Sequence[NamedAgent],
        seed: int | None,
        stacks: Sequence[int] | None = None,
        dealer: int | None = None,
        deals: Sequence[str] = (),
    ) -> None:
        tables = tp.Tables(1, rules, seed, autoreset=False)
        tables.reset(stacks=stacks, dealer=dealer, deals=[list(deals)] if deals else None)
        self.game = tables.follow(0)[0]
        self.stacks = next(self.game.played()).stacks
        """At the start; None if chips are unlimited."""
        if name is not None and self.stacks and not self.stacks[PERSON]:
            raise ValueError("the first stack is yours, and you need chips to play")
        self.person = None if name is None else PERSON
        people = [] if name is None else [name]
        self.names = seat_names(rules, [*people, *(each.name for each in opponents)])
        self.agents = agents = [each.agent for each in opponents]
        self._seating = Seating(tables, agents, np.random.default_rng(seed))
        self._seating.agent_at[0] = [CALLER] * len(people) + list(range(len(agents)))
        self._told = 0

    @property
    def view(self) -> tp.View:
        return self.game.view(PERSON)

    @property
    def broke(self) -> bool:
        if self.person is None or self.stacks is None:
            return False
        return self.stacks[PERSON] + self.view.winnings[PERSON] == 0

    @property
    def may_look(self) -> bool:
        """Whether the person is blind and still in the hand, whoever's turn it is."""
        view = self.view
        playing = view.status[PERSON] in ("betting", "all-in") and not self.game.over
        return self.person is not None and playing and not view.seen[PERSON]

    @property
    def over(self) -> bool:
        return self.game.over or self.broke

    def agent_move(self) -> tp.Action:
        """What the agent to act chooses."""
        return tp.Action(self._seating.decide(_TABLE)[0])

    def play(self, action: tp.Action) -> None:
        """Make the move of the seat to act."""
        self._seating.play(_TABLE, np.array([action], np.int64))

    def look(self) -> None:
        self._seating.look(0, PERSON)

    def repeat(self, move: tp.Move) -> None:
        """Make a move of an earlier sitting again, from which players regain their memories."""
        if move.seat == self.game.seat:
            self.play(move.action)
        else:
            self._seating.look(0, move.seat)

    def news(self) -> list[tp.View]:
        """The end of each hand not yet told, then the hand in play, while the person has chips."""
        watched = self.person is None
        views = latest_views(self.game, self._told, PERSON, open_cards=watched)
        self._told = self.game.hands_ended
        return list(takewhile(lambda view: watched or view.status[PERSON] != "sitting out", views))

    def standings(self) -> list[Placing]:
        """The seats by what they gained in the hands that have ended. Equals share a place."""
        gains = self.view.winnings
        return sorted(
            Placing(1 + sum(other > gain for other in gains), seat, gain)
            for seat, gain in enumerate(gains)
        )

    def verdict(self, names: Sequence[str]) -> str:
        if self.broke:
            return "You are out of chips, so your match ends here."
        if not self.game.over:
            return "You left the table."
        leaders = [names[each.seat] for each in self.standings() if each.place == 1]
        return f"{' and '.join(leaders)} {'won' if len(leaders) == 1 else 'shared'} the match."

    def history(self) -> tp.History:
        return tp.History.of(self.game, self.names)


def match_rules(against: Sequence[str]) -> tp.Rules:
    """The opponents' own table. If that has one hand, it gets more hands, and chips."""
    rules = own_rules(*against, default="match")
    if rules.hands > 1:
        return rules
    if any(isinstance(load(name), Solved) for name in against):  # they play no other stacks
        return rules if rules.chips else replace(rules, hands=_HANDS)
    return replace(rules, hands=_HANDS, chips=rules.chips or _BOOTS * rules.boot)


def seats_for(against: Sequence[str]) -> dict[str, int]:
    """The `players` rule, if several names imply it."""
    if len(against) >= MAX_PLAYERS:
        raise ValueError(f"a table has room for {MAX_PLAYERS - 1} opponents, not {len(against)}")
    return {"players": len(against) + 1} if len(against) > 1 else {}


def named_agent(name: str, rules: tp.Rules) -> NamedAgent:
    return NamedAgent(Path(name).name or name, load(name, rules))


def policies(rules: tp.Rules, agents: Sequence[AnyAgent]) -> list[tp.Agent]:
    """For a coach, which reads only policies: the default stands in for a player."""
    return [load(DEFAULT, rules) if isinstance(each, tp.Player) else each for each in agents]


def opponents(against: Sequence[str], rules: tp.Rules) -> list[NamedAgent]:
    """One for each seat but the person's. The names go round again if there are more seats."""
    if len(against) >= rules.players:
        raise ValueError(f"{len(against)} opponents and you do not fit in {rules.players} seats")
    chosen = [named_agent(name, rules) for name in against or [DEFAULT]]
    seated = list(islice(cycle(chosen), rules.players - 1))
    names = [each.name for each in seated]
    return [
        NamedAgent(name if names.count(name) == 1 else f"{name[:SHORTEST_CUT]}-{seat}", agent)
        for seat, (name, agent) in enumerate(seated, 1)
    ]
