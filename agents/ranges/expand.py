"""The two kernels of the traversal: expanding a level by a move, and backing values up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.compiled import NOBODY, Table, copy, entry_point, inlined, move, seats, to_act

from .buckets import BUCKETS, Buckets
from .nodes import Decision, Edge, Node, at_a_show, compare, narrow
from .policy import softmax

MOST_CHILDREN = 4  # of a node, that do not end the hand
SCRATCH_ROWS = ACTIONS + 3

_ASKER_WINS = ACTIONS  # an accepted sideshow has two outcomes; this stands for the second
_ONE = np.float32(1)


class Level(NamedTuple):
    """The nodes that are the same number of moves from their roots."""

    tables: Any
    nodes: Any
    edges: Any
    """These three have a record for each node."""
    first: int
    """The number of the first edge, counted over all levels."""


class Choices(NamedTuple):
    """How the seats to act at a level play."""

    logits: Any
    """`(nodes, ACTIONS, KNOTS)`."""
    explored: Any
    """`(nodes,)`: whether a rival there also makes moves that it would not."""
    draws: Any
    """`(nodes,)`: uniform numbers, which pick the moves that are played on."""


class Expansion(NamedTuple):
    """Where a level's results go."""

    onward: Level
    decisions: Any
    """Each of the hero's nodes fills in the next of these records."""
    moves: Any
    """`(trees,)`: counts the moves made in each."""


class Breadth(NamedTuple):
    """Exploration: what is added to a move's probability to give that of playing it on."""

    rival: float
    """A policy that only meets itself plays absurdly in the lines that it avoids."""
    blind_explorer: float
    """For the blind bets of one rival, which can build a large pot at no cost."""
    hero: float
    blind_hero: float
    """For bets made blind, whose worth shows only at the end of a run of them."""
    likely: float
    """For the hero's moves, this share of the probability again."""


@entry_point
def expand(
    level: Level, choices: Choices, breadth: Breadth, buckets: Buckets, out: Expansion, scratch: Any
) -> int:
    """Make every legal move at every node, and return the size of the next level.

    `scratch` is `(SCRATCH_ROWS, BUCKETS)`.
    """
    (logits, explored, draws), (onward, decisions, moves) = choices, out
    weight, baseline = scratch[ACTIONS], scratch[ACTIONS + 1]
    children = decided = 0
    for row in range(len(logits)):
        table, node, edge = level.tables[row], level.nodes[row], level.edges[row]
        seat, decision = to_act(table), decisions[decided]
        own, seen = seat == node.hero, table.betting.seen[seat]
        probabilities = decision.probabilities  # at a rival's node, only borrowed
        softmax(logits[row], table.legal, seen, probabilities, scratch)
        if own:
            _start_decision(decision, table, node)
            edge.decision, decided = edge.decision + decided, decided + 1
        else:
            edge.decision = NOBODY

        # Systematic sampling: one draw for all the moves, so that the tree's size varies little.
        draw = draws[row]
        for outcome in range(ACTIONS + 1):
            action = Action.ACCEPT.value if outcome == _ASKER_WINS else outcome
            if not table.legal >> action & 1 or _hero_is_out(table, node.hero, outcome):
                continue
            after, child = onward.tables[children], onward.nodes[children]
            probability = _play(
                table, node, outcome, probabilities[action], buckets, after, child, weight
            )
            moves[node.tree] += 1
            at_a_show(after, child, baseline, scratch[0])
            blind_bet = not seen and action != Action.LOOK
            if own:
                price = np.float32((after.hand.pot - table.hand.pot) / table.rules.boot)
                for bucket in range(BUCKETS):
                    decision.values[action, bucket] = weight[bucket] * baseline[bucket] - price
                probability = (probability + probabilities[action].sum() / BUCKETS) / 2
                extra = breadth.blind_hero if blind_bet else breadth.hero
                extra += breadth.likely * probability
            else:
                _add(edge.gain, weight, baseline)
                explores = blind_bet and action != Action.PACK and seat == node.explorer
                extra = breadth.blind_explorer if explores else breadth.rival
                extra *= explored[row] * (probability > 0)
            if after.hand.ending:
                continue

            drawn = np.float32(min(1.0, probability + extra))
            draw += drawn
            if draw >= 1:
                draw -= 1
                _link(onward.edges[children], level.first + row, action, weight, drawn, baseline)
                children += 1
    return children


@inlined
def _start_decision(decision: Decision, table: Table, node: Node) -> None:
    decision.legal, decision.seen = table.legal, table.betting.seen[node.hero]
    decision.pot = table.hand.pot / table.rules.boot
    decision.values[:] = 0
    for bucket in range(BUCKETS):
        decision.range[bucket], decision.removal[bucket] = node.beliefs[node.hero].range[bucket], 1
    for seat in seats(table):
        if seat != node.hero:
            for bucket in range(BUCKETS):
                decision.removal[bucket] *= node.beliefs[seat].removal[bucket]


@inlined
def _hero_is_out(table: Table, hero: int, outcome: int) -> bool:
    """Such an outcome is worth nothing, and needs no table."""
    if outcome == Action.ACCEPT:
        return bool(table.betting.asker == hero)
    return to_act(table) == hero and (outcome == Action.PACK or outcome == _ASKER_WINS)


@inlined
def _play(
    table: Table,
    node: Node,
    outcome: int,
    probabilities: Any,
    buckets: Buckets,
    after: Table,
    child: Node,
    weight: Any,
) -> Any:
    """Make a move on a copy, and return how likely it is.

    `weight` gets the same for each of the hero's buckets, leaving out the hero's own choice.
    """
    copy(after, table)
    child.tree, child.hero, child.explorer = node.tree, node.hero, node.explorer
    for other in seats(table):
        copy(child.beliefs[other], node.beliefs[other])
    seat = to_act(table)
    before, belief = node.beliefs[seat], child.beliefs[seat]
    probability = narrow(belief, probabilities) if table.betting.seen[seat] else probabilities[0]
    weight[:] = _ONE if seat == node.hero else probability
    if seat != node.hero and table.betting.seen[seat]:
        compare(belief, buckets)
        for bucket in range(BUCKETS):
            weight[bucket] *= belief.removal[bucket] / before.removal[bucket]

    if outcome == Action.ACCEPT or outcome == _ASKER_WINS:
        probability *= _sideshow(after, child, outcome == _ASKER_WINS, buckets, weight)
    move(after, Action.ACCEPT.value if outcome == _ASKER_WINS else outcome)
    return probability


@inlined
def _sideshow(table: Table, node: Node, asker_wins: bool, buckets: Buckets, weight: Any) -> Any:
    """Fix the winner. Returns how likely that is, or 1 if it is the hero: `weight` then has it."""
    asker, asked = table.betting.asker & 7, to_act(table)
    winner, loser = (asker, asked) if asker_wins else (asked, asker)
    table.hand.strength[winner], table.hand.strength[loser] = 1, 0
    equity = node.beliefs[loser].equity
    if winner == node.hero:
        narrow(node.beliefs[winner], equity)
        for bucket in range(BUCKETS):
            weight[bucket] *= equity[bucket]
        return _ONE

    probability = np.float32(0)  # from the asker's side both times, so that the two add up to 1
    for bucket in range(BUCKETS):
        probability += node.beliefs[asker].range[bucket] * node.beliefs[asked].equity[bucket]
    probability = probability if asker_wins else max(_ONE - probability, np.float32(0))
    narrow(node.beliefs[winner], equity)
    compare(node.beliefs[winner], buckets)
    for bucket in range(BUCKETS):
        weight[bucket] *= probability
    return probability


@inlined
def _link(edge: Edge, parent: int, action: int, weight: Any, drawn: Any, baseline: Any) -> None:
    edge.parent, edge.action = parent, action
    for bucket in range(BUCKETS):
        edge.weight[bucket], edge.gain[bucket] = weight[bucket] / drawn, -baseline[bucket]


@entry_point
def backup(
    edges: Sequence[Edge], decisions: Sequence[Decision], greedy: bool, scratch: Any
) -> None:
    """Complete every decision's values, and leave each root's value as its `gain`."""
    for number in range(len(edges) - 1, -1, -1):
        edge = edges[number]
        if edge.decision != NOBODY and greedy:
            _add_likeliest(edge.gain, decisions[edge.decision], scratch[0], scratch[1])
        elif edge.decision != NOBODY:
            decision = decisions[edge.decision]
            for action in range(ACTIONS):
                if decision.legal >> action & 1:
                    _add(edge.gain, decision.probabilities[action], decision.values[action])
        if edge.parent != NOBODY:
            parent = edges[edge.parent]
            if parent.decision == NOBODY:
                _add(parent.gain, edge.weight, edge.gain)
            else:
                _add(decisions[parent.decision].values[edge.action], edge.weight, edge.gain)


@inlined
def _add_likeliest(total: Any, decision: Decision, top: Any, value: Any) -> None:
    """Not the highest value, which would favour the lines with most noise."""
    top[:] = -1
    for action in range(ACTIONS):
        if decision.legal >> action & 1:
            for bucket in range(BUCKETS):
                if decision.probabilities[action, bucket] > top[bucket]:
                    top[bucket] = decision.probabilities[action, bucket]
                    value[bucket] = decision.values[action, bucket]
    for bucket in range(BUCKETS):
        total[bucket] += value[bucket]


@inlined
def _add(total: Any, weight: Any, amount: Any) -> None:
    for bucket in range(BUCKETS):
        total[bucket] += weight[bucket] * amount[bucket]


@entry_point
def compare_all(nodes: Sequence[Node], tables: Sequence[Table], buckets: Buckets) -> None:
    for node, table in zip(nodes, tables):  # noqa: B905  (Numba has no `strict`)
        for seat in seats(table):
            compare(node.beliefs[seat], buckets)
