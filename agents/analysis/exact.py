"""What each move is worth in a small two-player game: the solver's traversal, from the view on."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.cards import parse_cards

from ..exact.two_player import TwoPlayerGame, unsolvable
from ..ranges.beliefs import Beliefs
from ..ranges.hands import bits_of
from ..ranges.tree import Root, measure
from .rollouts import Values

MOST_NODES = 5000  # heads_up has 4,042


@lru_cache(maxsize=64)
def is_small(rules: tp.Rules) -> bool:
    """Whether values are exact. With unlimited chips, each hand is a game of its own."""
    if rules.chips is not None or rules.reward != "chips" or unsolvable(replace(rules, hands=1)):
        return False
    size = measure(Root(replace(rules, hands=1)), MOST_NODES)
    return bool(size.complete and size.nodes <= MOST_NODES)


@lru_cache(maxsize=2)
def _game(rules: tp.Rules) -> TwoPlayerGame:
    return TwoPlayerGame(Root(rules), tables=1, threads=1)


class ExactValues:
    """Against one agent, which is asked about a node only once, and only if play can get there."""

    def __init__(self, rules: tp.Rules, agent: tp.Agent) -> None:
        self.game = game = _game(replace(rules, hands=1))
        self._agent, known = agent, game.made(agent)
        self._table = game.table_of(agent) if known else game.new_table()
        self._ready = np.full((2, len(game)), known)

    def __call__(self, beliefs: Beliefs) -> Values:
        """The values for a seat that plays on as well as can be."""
        view, hands = beliefs.view, self.game.hands
        weights = hands.share.astype(np.float64)
        if view.seen[view.seat]:
            held = hands.find(bits_of(parse_cards(view.known[view.seat])))
            weights = (np.arange(len(hands)) == hands.of[held]).astype(np.float64)
        values, outcomes = self.by_class(beliefs)
        weaker, equal, stronger = outcomes @ weights
        mean, legal = np.zeros(ACTIONS + 1), list(view.legal)
        mean[legal] = values @ weights
        mean[-1] = weaker + equal / 2
        return Values(mean / (weaker + equal + stronger), np.zeros((ACTIONS + 1, ACTIONS + 1)))

    def by_class(self, beliefs: Beliefs) -> tuple[Floats, Floats]:
        """For each class of the seat's hands: the legal moves' counterfactual values, and the
        rival's reach with weaker, equal and stronger hands.
        """
        view, game, hands, node = beliefs.view, self.game, self.game.hands, 0
        for move in view.history:
            node = int(game.tree.child[node, move.action])
        self._ask(node, 1 - int(game.tree.seat[node]))

        # Any hand of a class that the seat's cards leave possible has the class's likelihood.
        reach = np.zeros(len(hands), np.float32)
        likelihood = beliefs.likelihood.get(1 - view.seat, np.ones(len(hands.of)))
        reach[hands.of[likelihood > 0]] = likelihood[likelihood > 0]
        values, outcomes = game.action_values(node, reach, self._table)
        return values[list(view.legal)] - values[tp.Action.PACK], outcomes

    def _ask(self, root: int, rival: int) -> None:
        """Fill in the rival's probabilities from a node on, a level of the tree at a time."""
        game, nodes, reached = self.game, np.array([root]), []
        while len(nodes := nodes[~self._ready[rival, nodes]]):
            reached.append(nodes)
            onward = game.tree.child[nodes] >= 0
            rows = np.flatnonzero(game.tree.seat[nodes] == rival)
            game.fill(self._table, self._agent, nodes[rows])
            for row, node in zip(rows, nodes[rows], strict=True):
                onward[row, game.legal[node]] &= game.at(self._table, node).any(axis=1)
            nodes = game.tree.child[nodes][onward]
        for nodes in reached:  # only now, in case the agent failed on the way
            self._ready[rival, nodes] = True
