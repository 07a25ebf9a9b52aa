"""Exact best responses for any number of seats, by listing the deals of a short deck.

The vector-form traversal of Johanson and others (see `traverse`), with a reach for every seat.
Hands depend on one another, so an ending sums over the deals instead of over one range:

    values(node, reach), for one seat:
        at another's node:    the sum over its actions of values(child, reach * probability)
        at the seat's node:   values(child, reach) for each action; their maximum or their mean
        across a look or a sideshow, which split information sets: copy each set's reach down
                              to its parts, and add their values up
        where the hand ends, or the seat has packed: for each deal that fits the sideshows,
                              value[its set] += probability * payoff * the others' reaches
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

import teenpatti_env as tp
from teenpatti_env.arrays import Doubles, Floats, Rows
from teenpatti_env.core.player import AnyAgent

from ..policies.tabular import ASKER_LOSES, TabularPlayer
from ..ranges.hands import Hands, bits_of, exact_classes
from ..ranges.policy import Line
from ..ranges.tree import ENDS, Root, build, measure
from .deals import DealList, Duels, Information, count_deals
from .tabular_game import NO_TABLE, TabularGame

MAX_DEALS, MAX_NODES, MAX_PRODUCT, MAX_MOVES = 3_000_000, 40_000, 1e10, 200


def unlistable(root: Root, suits_alike: bool) -> str | None:
    """Why this game of one hand is too large to list, if it is."""
    deals = count_deals(root.rules, suits_alike)
    if deals > MAX_DEALS:
        return (
            f"this game has {deals:.2g} different deals, and exact figures go up to"
            f" {MAX_DEALS:,}: lower ranks or players"
        )
    work = deals * (1 if suits_alike else 10)  # few deals then look alike to the seats
    most = int(min(MAX_NODES, MAX_PRODUCT / work))
    size = measure(root, most)
    if size.nodes > most:
        return (
            f"this game has {'' if size.complete else 'more than '}{size.nodes:,.0f} decision"
            f" nodes, and with its deck exact figures go up to {most:,}: lower pot_limit or ranks"
        )
    if size.depth > MAX_MOVES:
        return f"a hand can last over {MAX_MOVES} moves here: lower pot_limit"
    return None


class MultiplayerGame(TabularGame):
    """An information set is a seat's own cards, the turned-up one, and the hands that it beat."""

    def __init__(self, root: Root, suits_alike: bool) -> None:
        self.deals = DealList(root.rules, suits_alike)
        tree, records = build(root, self.deals.outcomes)
        knowledge = [_knowledge(line, root.rules.players) for line in tree.lines(root.line)]
        distinct = {each: Information(self.deals, *each) for each in dict.fromkeys(knowledge)}
        self._information = [distinct[each] for each in knowledge]
        self._alike: dict[tuple[Information, int], list[int]] = defaultdict(list)
        """The nodes at which the same seat acts with the same information sets."""
        width = np.zeros(len(tree.seat), np.int64)
        for node, seat in enumerate(tree.seat.tolist()):
            self._alike[self._information[node], seat].append(node)
            width[node] = len(self._information[node].keys[seat])
        super().__init__(root, tree, records, width)

        first = self._information[0]
        self.ranges = np.ones(first.size, np.float32)
        for seat, likelihood in (root.ranges or {}).items():
            held = bits_of(self.deals.hands.cards[first.examples[seat], seat])
            self.ranges[first.of_seat[seat]] = likelihood[exact_classes(root.rules).find(held)]

    def expected_value(self, seat: int, own: Floats, opponent: Floats) -> float:
        return self._value(seat, self._seated(opponent, seat, own), NO_TABLE)

    def best_response(self, seat: int, opponent: Floats, best: Floats = NO_TABLE) -> float:
        return self._value(seat, self._seated(opponent, seat, NO_TABLE), best)

    def regrets(self, own: Floats, rival: Floats) -> Floats:
        regrets, players = self.new_table(), self.rules.players
        for seat in range(players):
            for other in set(range(players)) - {seat}:
                self._value(seat, self._seated(own, other, rival), regrets)
        regrets /= players - 1
        return regrets

    def acting(self, node: int) -> slice:
        return self._information[node].of_seat[int(self.tree.seat[node])]

    def regret_weights(self, node: int, reach: Floats) -> Floats:
        return reach[self.acting(node)]

    def hands_at(self, node: int) -> Hands:
        seat = int(self.tree.seat[node])
        return self.deals.hands.picked((self._information[node].examples[seat], seat))

    def as_agent(self, best: Floats, name: str) -> TabularPlayer:
        choices = [self.probabilities(best, node) > 0 for node in range(len(self))]
        actions = np.concatenate([np.packbits(each, 0, "little")[0] for each in choices])
        keys, first_key, count = [], np.zeros(len(self), np.int64), 0
        for (information, seat), nodes in self._alike.items():
            keys.append(information.keys[seat])
            first_key[nodes], count = count, count + len(keys[-1])
        child, rows = self.tree.child.astype(np.int32), np.append(0, self.width.cumsum())
        tensors = child, rows, first_key, np.concatenate(keys), actions
        return TabularPlayer(*tensors, self.deals.suits_alike, name)

    def table_of(self, agent: AnyAgent) -> Floats:
        if not isinstance(agent, TabularPlayer):
            return super().table_of(agent)
        if not np.array_equal(agent.child, self.tree.child):
            raise agent.other_game()
        table = self.new_table()
        for (information, seat), nodes in self._alike.items():
            seen = self.deals.seen(information.known[seat], information.examples[seat])
            for node in nodes:
                chosen = agent.chosen(node, *seen, self.rules)
                self.at(table, node)[:] = chosen.T[np.flatnonzero(self.legal[node])]
        return table

    def _holdings(self, nodes: Rows) -> Iterator[tuple[Rows, Hands, Mapping[int, Hands]]]:
        for (information, seat), alike in self._alike.items():
            deals, known = information.examples[seat], information.known[seat]
            if len(deals):  # with wild cards, no deal may fit a run of sideshows
                beaten = (n for n in range(self.rules.players) if n != seat and known >> n & 1)
                others = {other: self.deals.hands.picked((deals, other)) for other in beaten}
                yield np.intersect1d(alike, nodes), self.hands_at(alike[0]), others

    def _carried(self, reach: Floats, node: int, child: int) -> Any:
        return reach[self._information[child].parents(self._information[node])]

    def _seated(self, table: Floats, seat: int, other: Floats) -> list[Floats]:
        return [other if each == seat else table for each in range(self.rules.players)]

    def _value(self, seat: int, tables: Sequence[Floats], out: Floats) -> float:
        """What a seat wins when each plays by its table. With `NO_TABLE` the seat plays its best.

        `out` gains the seat's regrets, or receives its best actions.
        """

        def values(node: int, reach: Doubles) -> Doubles:
            information, actor = self._information[node], self.tree.seat[node]
            if self.tree.packed[node, seat]:
                return information.values(seat, reach, self._payoff_of_packing(node)[:, seat])
            acting, total = information.of_seat[actor], np.zeros(information.size)
            actions = np.flatnonzero(self.legal[node]).tolist()
            if actor == seat:
                by_action = np.array([after(node, action, reach)[acting] for action in actions])
                total[acting] = self._back_up(node, by_action, tables[seat], out)
                return total
            probabilities = self.probabilities(tables[actor], node)
            for action in actions:
                onward = reach.copy()
                onward[acting] *= probabilities[action]
                if onward[acting].any():
                    total += after(node, action, onward)
            return total

        def after(node: int, action: int, reach: Doubles) -> Doubles:
            information = self._information[node]
            if self.tree.child[node, action] == ENDS:
                return information.values(seat, reach, self.tree.payoff[node, action, :, seat])
            total = np.zeros(information.size)
            for child in self._children(node, action):
                parents = self._information[child].parents(information)
                total += np.bincount(parents, values(child, reach[parents]), information.size)
            return total

        first, reach = self._information[0], self.ranges.astype(np.float64)
        reach[first.of_seat[seat]] = 1
        if self.root.line:  # only some of the deals get there
            deals = first.values(seat, reach, np.ones(len(self.deals.outcomes))) @ self.ranges
            reach[first.of_seat[seat - 1]] /= deals
        return float(values(0, reach) @ self.ranges)

    def _back_up(self, node: int, by_action: Doubles, own: Floats, out: Floats) -> Doubles:
        """The seat's values at its own node, from (legal actions, sets) values after it."""
        if len(own):
            value: Doubles = (by_action * self.probabilities(own, node)[self.legal[node]]).sum(
                axis=0
            )
        else:
            value = by_action.max(axis=0)
        if len(out):
            self.at(out, node)[:] += by_action - value if len(own) else by_action == value
        return value

    def _children(self, node: int, action: int) -> list[int]:
        branches = [action, ASKER_LOSES] if action == tp.Action.ACCEPT else [action]
        return [child for branch in branches if (child := int(self.tree.child[node, branch])) >= 0]

    def _payoff_of_packing(self, node: int) -> Floats:
        """Of one ending below the node: they all pay the same to a seat that has packed."""
        while (child := self.tree.child[node, tp.Action.PACK]) != ENDS:
            node = child
        payoff: Floats = self.tree.payoff[node, tp.Action.PACK]
        return payoff


def _knowledge(line: Line, players: int) -> tuple[tuple[int, ...], Duels]:
    """The hands that each seat has seen, a bit each, and how the sideshows went."""
    known, sideshows = [0] * players, []
    for place, move in enumerate(line):
        if move.action == tp.Action.LOOK:
            known[move.seat] |= 1 << move.seat
        elif move.loser is not None:  # who never acts again, so what it learns does not matter
            asker = line[place - 1].seat
            known[move.seat if move.loser == asker else asker] |= 1 << move.loser
            sideshows.append((asker, move.seat, move.loser != asker))
    return tuple(known), tuple(sorted(sideshows))
