"""The two kernels of the traversal: expanding a level by a move, and backing values up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.compiled import (
    BETTING,
    NOBODY,
    Table,
    copy,
    entry_point,
    inlined,
    move,
    seats,
    to_act,
)

from .buckets import Buckets
from .nodes import Decision, Edge, Node, at_a_show, beats, block, compare, narrow
from .sampling import Exploration, by_priority, exploring, hero_deviates, pot_room
from .vectors import Vector, larger, put, total, vector, where_above

MOST_CHILDREN = 4  # of a node, that do not end the hand
ASKER_WINS = ACTIONS  # an accepted sideshow has two outcomes; this stands for the second
UNRAKED_POT, RAKED_ROOM = 16, 3  # boots, and pots

# How the hero plays on from its decisions: as its agent does, by that one's likeliest moves, or
# by the best.
ON_POLICY, LIKELIEST, BEST = range(3)


class Level(NamedTuple):
    """Nodes that are expanded together. Each array has a row for each."""

    tables: Any
    nodes: Any
    probabilities: Any
    """`(nodes, ACTIONS, BUCKETS)`, of the seat to act."""
    decides: Any
    """Whether it is one of the hero's decisions, whose values are kept."""
    explored: Any
    """Whether a rival there also makes moves that it would not."""
    draws: Any
    """Uniform numbers, which pick the moves that are played on."""
    rake: float
    """As in `Sampling`."""


class Expansion(NamedTuple):
    """Where a level's results go."""

    tables: Any
    nodes: Any
    """These two take the children."""
    edges: Any
    decisions: Any
    """These two are the whole traversal's, and are filled on from the next two."""
    next_edge: int
    next_decision: int
    moves: Any
    """`(trees,)`: counts the moves made in each."""


@entry_point
def expand(level: Level, exploration: Exploration, buckets: Buckets, out: Expansion) -> int:
    """Make every legal move at every node, and return the number of children that are kept."""
    children, decided = 0, out.next_decision
    for row in range(len(level.draws)):
        onward, edge = (out.tables[children:], out.nodes[children:]), out.next_edge + children
        rest = Expansion(*onward, out.edges, out.decisions, edge, decided, out.moves)
        children += expand_row(level, row, exploration, buckets, rest)
        decided += level.decides[row]
    return children


@inlined
def expand_row(
    level: Level, row: int, exploration: Exploration, buckets: Buckets, out: Expansion
) -> int:
    """`expand`, for one node."""
    table, node, policy = level.tables[row], level.nodes[row], level.probabilities[row]
    edge, decision, decides = (
        out.edges[node.edge],
        out.decisions[out.next_decision],
        level.decides[row],
    )
    seat, children = to_act(table), 0
    own = seat == node.hero
    # Only these seats' beliefs can change, and the rest are copied only to a child that is kept.
    moved = 1 << seat | (table.betting.asker != NOBODY) << (table.betting.asker & 7)
    edge.decision = out.next_decision if decides else NOBODY
    if decides:
        _start_decision(decision, table, node, policy)

    # Systematic sampling: one draw for all the moves, so that the tree's size varies little.
    draw = level.draws[row]
    for outcome in range(ACTIONS + 1):
        action = Action.ACCEPT.value if outcome == ASKER_WINS else outcome
        if not table.legal >> action & 1 or _hero_is_out(table, node.hero, outcome):
            continue
        after, child, chosen = out.tables[children], out.nodes[children], policy[action]
        _copy_beliefs(table, node, child, moved)
        probability, weight = _play(table, node, outcome, chosen, buckets, after, child)
        out.moves[node.tree] += 1
        loses_ties = seat if action == Action.SHOW and table.rules.caller_loses else NOBODY
        baseline = at_a_show(after, node, child, moved, buckets, loses_ties)
        price = (after.hand.pot - table.hand.pot) / table.rules.boot
        rake = level.rake * price if level.rake and _is_raked(table, after) else 0.0
        gain = weight * (baseline - rake)
        if decides:
            put(decision.values[action], gain - price)
        elif own:
            put(edge.gain, edge.gain + chosen * (gain - price))
            weight *= chosen
        else:
            put(edge.gain, edge.gain + gain)
        if after.hand.ending:
            continue

        child.reach = node.reach * probability
        if exploration.keep_above:
            kept = by_priority(node, child, own, decides, chosen, probability, exploration)
        else:
            explored = level.explored[row]
            kept = exploring(table, node, action, explored, chosen, probability, exploration)
        draw += kept
        if draw >= 1:
            draw -= 1
            if exploration.unilateral and hero_deviates(table, node, chosen, probability, draw):
                child.explorer = NOBODY
            _copy_beliefs(table, node, child, ~moved)
            if table.betting.seen[seat] and not own:
                block(after, child, buckets, seat)
            child.edge, child.kept = out.next_edge + children, kept
            link = out.edges[child.edge]
            link.parent, link.seat, link.action = node.edge, seat, outcome
            put(link.weight, weight * (1 / kept))
            put(link.gain, 0 - baseline)
            children += 1
    return children


@inlined
def _is_raked(table: Table, after: Table) -> bool:
    """Whether the move builds a large pot, which can grow far larger, while someone is blind."""
    blind, pot = False, after.hand.pot
    for seat in seats(table):
        blind |= table.hand.status[seat] == BETTING and not table.betting.seen[seat]
    deep = pot_room(table) > RAKED_ROOM * table.hand.pot
    return bool(blind and deep and pot > UNRAKED_POT * table.rules.boot)


@inlined
def _start_decision(decision: Decision, table: Table, node: Node, policy: Any) -> None:
    decision.edge, decision.reach = node.edge, node.reach
    decision.legal, decision.seen = table.legal, table.betting.seen[node.hero]
    decision.pot = table.hand.pot / table.rules.boot
    for action in range(ACTIONS):
        put(decision.values[action], 0)
        put(decision.probabilities[action], policy[action])
    removal = vector(1)
    for seat in seats(table):
        if seat != node.hero:
            removal *= node.beliefs[seat].removal
    put(decision.range, node.beliefs[node.hero].range)
    put(decision.removal, removal)


@inlined
def _copy_beliefs(table: Table, node: Node, child: Node, which: int) -> None:
    for seat in seats(table):
        if which >> seat & 1:
            copy(child.beliefs[seat], node.beliefs[seat])


@inlined
def _hero_is_out(table: Table, hero: int, outcome: int) -> bool:
    """Such an outcome is worth nothing, and needs no table."""
    if outcome == Action.ACCEPT:
        return bool(table.betting.asker == hero)
    return to_act(table) == hero and (outcome == Action.PACK or outcome == ASKER_WINS)


@inlined
def _play(
    table: Table,
    node: Node,
    outcome: int,
    probabilities: Any,
    buckets: Buckets,
    after: Table,
    child: Node,
) -> tuple[Any, Vector]:
    """Make a move on a copy, and return how likely it is.

    The vector is the same for each of the hero's buckets, leaving out the hero's own choice.
    """
    copy(after, table)
    child.tree, child.hero, child.explorer = node.tree, node.hero, node.explorer
    child.plays_out = node.plays_out
    seat = to_act(table)
    before, belief = node.beliefs[seat], child.beliefs[seat]
    probability = narrow(belief, probabilities) if table.betting.seen[seat] else probabilities[0]
    weight = vector(1 if seat == node.hero else probability)
    if seat != node.hero and table.betting.seen[seat]:
        compare(belief, buckets)
        weight *= vector(belief.removal) / before.removal

    if outcome == Action.ACCEPT or outcome == ASKER_WINS:
        likely, by_bucket = _sideshow(after, child, outcome == ASKER_WINS, buckets)
        probability, weight = probability * likely, weight * by_bucket
    move(after, Action.ACCEPT.value if outcome == ASKER_WINS else outcome)
    return probability, weight


@inlined
def _sideshow(table: Table, node: Node, asker_wins: bool, buckets: Buckets) -> tuple[Any, Vector]:
    """Fix the winner, and return how likely that is, as `_play` does. The asker loses a tie."""
    asker, asked = table.betting.asker & 7, to_act(table)
    winner, loser = (asker, asked) if asker_wins else (asked, asker)
    table.hand.strength[winner], table.hand.strength[loser] = 1, 0
    wins = beats(node.beliefs[loser], buckets, 0.0 if asker_wins else 1.0)
    if winner == node.hero:
        narrow(node.beliefs[winner], wins)
        return np.float32(1), wins

    # From the asker's side both times, so that the two add up to 1.
    probability = total(node.beliefs[asker].range * beats(node.beliefs[asked], buckets, 0.0))
    probability = probability if asker_wins else np.float32(max(1 - probability, 0))
    narrow(node.beliefs[winner], wins)
    compare(node.beliefs[winner], buckets)
    return probability, vector(probability)


@entry_point
def backup(
    edges: Sequence[Edge], decisions: Sequence[Decision], play: int, buckets: Buckets
) -> None:
    """Complete every decision's values, and leave each root's value as its `gain`."""
    for number in range(len(edges) - 1, -1, -1):
        edge = edges[number]
        if edge.decision != NOBODY:
            decision = decisions[edge.decision]
            if play == BEST:
                put(edge.gain, edge.gain + _best(decision, buckets.share))
            elif play == LIKELIEST:
                put(edge.gain, edge.gain + _likeliest(decision))
            else:
                put(edge.gain, edge.gain + on_policy(decision))
        if edge.parent != NOBODY:
            parent, gain = edges[edge.parent], vector(edge.weight) * edge.gain
            if parent.decision == NOBODY:
                put(parent.gain, parent.gain + gain)
            else:
                action = Action.ACCEPT.value if edge.action == ASKER_WINS else edge.action
                values = decisions[parent.decision].values[action]
                put(values, values + gain)


@inlined
def on_policy(decision: Decision) -> Vector:
    value = vector(0)
    for action in range(ACTIONS):
        if decision.legal >> action & 1:
            value += vector(decision.probabilities[action]) * decision.values[action]
    return value


@inlined
def _best(decision: Decision, share: Any) -> Vector:
    """A blind hero makes one choice for all buckets."""
    value, top = vector(-np.inf), -np.inf
    for action in range(ACTIONS):
        if decision.legal >> action & 1:
            values = vector(decision.values[action])
            mean = total(values * share * decision.removal)
            if decision.seen:
                value = larger(values, value)
            elif mean > top:
                value, top = values, mean
    return value


@inlined
def _likeliest(decision: Decision) -> Vector:
    """Not the highest value, which would favour the lines with most noise."""
    value, top = vector(0), vector(-1)
    for action in range(ACTIONS):
        if decision.legal >> action & 1:
            value = where_above(decision.probabilities[action], top, decision.values[action], value)
            top = larger(decision.probabilities[action], top)
    return value
