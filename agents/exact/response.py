"""The exact best response to any agent, in the games that are small enough.

Figures are in the game's rewards: boots a hand, or under `reward="win"` shares of the prize.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Floats
from teenpatti_env.checks import whole_number
from teenpatti_env.core.player import AnyAgent
from teenpatti_env.rules import resolve

from ..policies.tabular import Strategy, TabularPlayer
from ..ranges.policy import tells_suits_apart
from ..ranges.tree import Root
from .leaks import Decision, Leak, Spot, costliest
from .multiplayer import MultiplayerGame, unlistable
from .tabular_game import TabularGame
from .two_player import TooBig, TwoPlayerGame, check_memory, unsolvable

_TABLES = 4  # the agent, the response as a table and as an agent, and regrets
_TELLS_SUITS = (
    "the policy plays differently when the suits are renamed, which it would not if it left out"
    ' the "cards" of recall_fields. With every suit counted, '
)


@dataclass(frozen=True)
class Response:
    agent: Strategy | TabularPlayer
    """A policy where `solve` covers the game, and elsewhere a player."""
    exploitability: float
    """The mean of `winnings`."""
    winnings: tuple[float, ...]
    """Of the best response in each seat, with the agent in all the others."""
    leaks: list[Leak]

    @property
    def nash_conv(self) -> float:
        """What the seats gain by best responses, added up. The agent's own winnings cancel."""
        return sum(self.winnings)


def unit(rules: tp.Rules) -> str:
    return "of the prize" if rules.reward == "win" else "boots a hand"


def why_not_exact(rules: tp.Rules | str, *, agents: Sequence[AnyAgent] = ()) -> str | None:
    """None if `best_response` covers these rules and agents, or else the reason."""
    root = Root(resolve(rules, {}))
    if root.rules.hands != 1:
        return f"exact figures cover one hand, not hands={root.rules.hands}"
    if not _suits_alike(root.rules, agents):
        reason = unlistable(root, suits_alike=False)
        return reason and (reason if root.rules.suits_break_ties else _TELLS_SUITS + reason)
    if unsolvable(root.rules):
        return unlistable(root, suits_alike=True)
    try:
        check_memory(root, _TABLES)
    except TooBig as error:
        return str(error)
    return None


def exact_game(
    root: Root, agents: Sequence[AnyAgent], tables: int, threads: int | None = None
) -> TabularGame:
    """The quicker method that covers the rules and the agents, with room for so many tables."""
    suits_alike = _suits_alike(root.rules, agents)
    if suits_alike and not unsolvable(root.rules):
        return TwoPlayerGame(root, tables, threads)
    if threads is not None:
        whole_number("threads", threads, 1, 256)
    if reason := why_not_exact(root.rules, agents=agents):
        raise ValueError(reason)
    return MultiplayerGame(root, suits_alike)


def exploitability(agent: AnyAgent, rules: tp.Rules | str = "heads_up") -> float:
    """What a best response wins from this agent, averaged over the seats."""
    game = exact_game(Root(resolve(rules, {})), [agent], tables=1)
    return game.exploitability(game.table_of(agent))


def exact_value(agent: AnyAgent, opponent: AnyAgent, rules: tp.Rules | str = "heads_up") -> float:
    """What `agent` wins from copies of `opponent`, averaged over the seats."""
    game = exact_game(Root(resolve(rules, {})), [agent, opponent], tables=2)
    own, other, players = game.table_of(agent), game.table_of(opponent), game.rules.players
    return sum(game.expected_value(seat, own, other) for seat in range(players)) / players


def best_response(
    agent: AnyAgent, rules: tp.Rules | str = "heads_up", leaks: int = 5, threads: int | None = None
) -> Response:
    """The agent that wins most from this one, and this one's costliest decisions against it."""
    return respond(agent, Root(resolve(rules, {})), leaks, threads)


def respond(agent: AnyAgent, root: Root, leaks: int = 5, threads: int | None = None) -> Response:
    """`best_response`, from any root."""
    game = exact_game(root, [agent], _TABLES, threads)
    table, best = game.table_of(agent), game.new_table()
    winnings = tuple(game.best_response(seat, table, best) for seat in range(game.rules.players))
    found = leaks_in(game, table, best, leaks) if leaks else []
    mean = sum(winnings) / len(winnings)
    return Response(game.as_agent(best, "best response"), mean, winnings, found)


def leaks_in(game: TabularGame, table: Floats, response: Floats, count: int) -> list[Leak]:
    regrets, players = game.regrets(table, response), game.rules.players

    def decisions() -> Iterator[Decision]:
        for node, reach, probabilities in game.reaches(table):
            values = np.full(probabilities.shape, -np.inf, np.float32)
            values[game.legal[node]] = game.at(regrets, node)
            yield Decision(node, values, probabilities * game.regret_weights(node, reach) / players)

    def describe(node: int) -> Spot:
        seat = int(game.tree.seat[node])
        seen = game.tree.seen[node, seat]
        return Spot(seat, game.lines[node], game.hands_at(node).strength if seen else None)

    return costliest(decisions(), describe, game.rules, count)


def _suits_alike(rules: tp.Rules, agents: Sequence[AnyAgent]) -> bool:
    return not rules.suits_break_ties and not any(
        not each.suits_alike if isinstance(each, TabularPlayer) else tells_suits_apart(each, rules)
        for each in agents
    )
