"""The exact best response to any agent, and where the agent gives most away."""

from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp
from teenpatti_env.cards import card_names
from teenpatti_env.core.tables import Floats
from teenpatti_env.rules import resolve

from ..policies.tabular import Strategy
from .two_player import TwoPlayerGame

_TABLES = 4  # the agent, the response as a table and as an agent, and regrets


@dataclass(frozen=True)
class Leak:
    """A decision that costs the agent against the best response."""

    seat: int
    line: str
    """The moves that lead there."""
    hands: str
    """The middle four fifths of the hands that lose by it."""
    plays: tp.Action
    better: tp.Action
    cost: float
    """Boots a hand that the agent would gain by changing only this, until the response adapts."""


@dataclass(frozen=True)
class Response:
    agent: Strategy
    exploitability: float
    """The mean of `winnings`."""
    winnings: tuple[float, float]
    """Of the best response in seat 0 and in seat 1, in boots a hand."""
    leaks: list[Leak]


def exploitability(agent: tp.Agent, rules: tp.Rules | str = "heads_up") -> float:
    """What a best response wins from this agent, in boots a hand, averaged over the two seats."""
    game = TwoPlayerGame(resolve(rules, {}), tables=1)
    return game.exploitability(game.table_of(agent))


def exact_value(agent: tp.Agent, opponent: tp.Agent, rules: tp.Rules | str = "heads_up") -> float:
    """What `agent` wins from `opponent`, in boots a hand, averaged over the two seats."""
    game = TwoPlayerGame(resolve(rules, {}), tables=2)
    own, other = game.table_of(agent), game.table_of(opponent)
    return sum(game.expected_value(seat, own, other) for seat in (0, 1)) / 2


def best_response(
    agent: tp.Agent, rules: tp.Rules | str = "heads_up", leaks: int = 5, threads: int | None = None
) -> Response:
    """The agent that wins most from this one, and this one's costliest decisions against it."""
    game = TwoPlayerGame(resolve(rules, {}), _TABLES, threads)
    table, best = game.table_of(agent), game.new_table()
    first, second = (game.best_response(seat, table, best) for seat in (0, 1))
    found = _leaks(game, table, best, leaks)
    response = game.strategy(best, name="best response")
    return Response(response, (first + second) / 2, (first, second), found)


def _leaks(game: TwoPlayerGame, table: Floats, response: Floats, count: int) -> list[Leak]:
    regrets = game.regrets(table, response)
    worst: list[tuple[float, int, Floats]] = []
    for node, reach, probabilities in game.reaches(table):
        regret, own_reach = game.at(regrets, node), reach[game.tree.seat[node]]
        # By action played, action that is better, and hand; halved, for the seat.
        loss = (regret.max(axis=0) - regret) * probabilities[game.legal[node]]
        loss *= own_reach[0] / 2 if loss.shape[1] == 1 else own_reach * game.hands.removal.share / 2
        is_best = regret.argmax(axis=0) == np.arange(len(regret))[:, None]
        swaps = loss[:, None] * is_best
        worst.append((float(swaps.sum(axis=2).max()), node, swaps))
        worst = sorted(worst, key=lambda each: -each[0])[:count]
    lines = game.tree.lines()
    return [_leak(game, lines[node], node, swaps) for cost, node, swaps in worst if cost > 1e-7]


def _leak(
    game: TwoPlayerGame, line: tuple[tuple[int, tp.Action], ...], node: int, swaps: Floats
) -> Leak:
    seat, actions = int(game.tree.seat[node]), np.flatnonzero(game.legal[node]).tolist()
    plays, better = divmod(int(swaps.sum(axis=2).argmax()), len(actions))
    costs = swaps[plays, better].cumsum()
    hands = "blind"
    if len(costs) > 1:
        ends = game.hands.cards[np.searchsorted(costs, costs[-1] * np.array([0.1, 0.9]))]
        hands = " to ".join(dict.fromkeys(tp.hand_name(card_names(c), game.rules) for c in ends))
    moves = [f"{'it' if who == seat else 'rival'} {action.name.lower()}s" for who, action in line]
    return Leak(
        seat=seat,
        line=", ".join(moves) or "at the start",
        hands=hands,
        plays=tp.Action(actions[plays]),
        better=tp.Action(actions[better]),
        cost=float(costs[-1]),
    )
