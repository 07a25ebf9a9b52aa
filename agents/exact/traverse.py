"""One traversal of part of the tree for one seat, with a vector over the hands at every node.

Johanson, Waugh, Bowling and Zinkevich, "Accelerating Best Response Calculation in Large Extensive
Games", 2011. The opponent's reach goes down and the seat's counterfactual values come up:

    values(node, reach):
        at the opponent's node:  the sum over its actions of values(child, reach * probability)
        at the seat's node:      values(child, reach) for each action, averaged over hands if blind;
                                 then their mean under its strategy, or their maximum
        where the hand ends:     the payoffs times the reach that is weaker, equal and stronger

Where the opponent never goes, nothing is visited. The recursion is a loop over a stack.
"""

from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import entry_point, inlined

from ..policies.tabular import CHOICES
from ..ranges.tree import ENDS, ILLEGAL, Tree
from .showdown import PARTS, Removal, collect, compare, fill
from .tabular_game import NO_TABLE

WHOLE, DOWN, UP = range(3)  # a branch; or the trunk above the branches, before and after them
_NEGLIGIBLE = np.float32(1e-18)  # taken as zero: denormal numbers are a hundred times slower
_ZERO = np.float32(0)


class Job(NamedTuple):
    """What to do. The tables have the layout of `Layout.start`; an empty one is left alone."""

    seat: int
    own: Floats
    """The seat plays in proportion to the positive numbers here. If empty, it plays its best."""
    opponent: Floats
    regrets: Floats = NO_TABLE
    """Gains the seat's regrets, or receives its best actions."""
    average: Floats = NO_TABLE
    """Gains the opponent's reach of each action, times `weight`."""
    weight: np.float32 = _ZERO
    keep_positive: np.float32 = _ZERO
    keep_negative: np.float32 = _ZERO
    """What is left of earlier regrets."""


class Layout(NamedTuple):
    start: Rows
    """(nodes, CHOICES): an action's place in a table. It has a number a hand, or one if blind."""
    branch: Rows
    """(nodes,): which branch starts there, or -1."""
    against_blind: Floats
    """(3, hands): the share of all hands that are weaker than each, equal and stronger."""


class Scratch(NamedTuple):
    """One thread's working space: a stack with a row for each node on the path from the root."""

    node: Rows  # (depth,)
    action: Rows  # (depth,): the next to try there
    reach: Floats  # (depth, hands): the opponent's
    probabilities: Floats  # (depth, CHOICES, hands): of whoever acts
    values: Floats  # (depth, CHOICES, hands): the seat's, after each action
    value: Floats  # (hands,): of the node just finished
    spare: Floats  # (3, hands)
    sums: Any  # (PARTS,): for card removal

    @classmethod
    def make(cls, depth: int, hands: int) -> "Scratch":
        return cls(
            node=np.zeros(depth, np.int64),
            action=np.zeros(depth, np.int64),
            reach=np.zeros((depth, hands), np.float32),
            probabilities=np.zeros((depth, CHOICES, hands), np.float32),
            values=np.zeros((depth, CHOICES, hands), np.float32),
            value=np.zeros(hands, np.float32),
            spare=np.zeros((3, hands), np.float32),
            sums=np.zeros(PARTS),
        )


@entry_point
def traverse(
    tree: Tree,
    layout: Layout,
    hands: Removal,
    job: Job,
    work: Scratch,
    stage: int,
    root: int,
    reaches: Floats,
    values: Floats,
) -> None:
    """From `root`, whose reach and value are its branch's rows of `reaches` and `values`.

    Those are (branches, hands), and row 0 is the trunk's.
    """
    _set(work.reach[0], reaches[layout.branch[root]])
    depth, work.node[0], work.action[0] = 0, root, -1
    while depth >= 0:
        node, action = work.node[depth], work.action[depth]
        work.action[depth] = action + 1
        own = tree.seat[node] == job.seat
        if action < 0:
            _choose(tree, layout, job, work, depth)
        elif action == CHOICES:
            value = work.value
            if stage != DOWN and own:
                _own_node(tree, layout, hands, job, work, depth, value)
            elif stage != DOWN:
                _opponents_node(tree, layout, hands, job, work, depth, value)
            depth -= 1
            if depth >= 0:
                _set(work.values[depth, work.action[depth] - 1], value)
        elif tree.child[node, action] >= 0:
            child = tree.child[node, action]
            if not _pass_reach(work, depth, action, not own):
                fill(work.values[depth, action], _ZERO)
            elif layout.branch[child] < 0:
                depth += 1
                work.node[depth] = child
                work.action[depth] = -1
            elif stage == DOWN:
                _set(reaches[layout.branch[child]], work.reach[depth + 1])
            else:
                _set(work.values[depth, action], values[layout.branch[child]])
    _set(values[layout.branch[root]], work.value)


@inlined
def _choose(tree: Tree, layout: Layout, job: Job, work: Scratch, depth: int) -> None:
    """Each action's probability with each hand: regret matching."""
    node, probabilities, total = work.node[depth], work.probabilities[depth], work.spare[0]
    table = job.own if tree.seat[node] == job.seat else job.opponent
    if not len(table):
        return
    width, legal = _width(tree, work, node), 0
    fill(total, _ZERO)
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL:
            legal += 1
            stored, probability = table[layout.start[node, action] :], probabilities[action]
            for hand in range(width):
                probability[hand] = max(stored[hand], _ZERO)
                total[hand] += probability[hand]
    uniform = np.float32(1 / legal)
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL:
            probability = probabilities[action]
            for hand in range(width):
                probability[hand] = probability[hand] / total[hand] if total[hand] > 0 else uniform
            if width == 1:
                fill(probability, probability[0])


@inlined
def _pass_reach(work: Scratch, depth: int, action: int, opponents: bool) -> bool:
    above = work.reach[depth]
    below = work.reach[depth + 1]
    probability = work.probabilities[depth, action]
    if not opponents:
        _set(below, above)
        return True
    reached = 0
    for hand in range(len(below)):
        below[hand] = _flushed(above[hand] * probability[hand])
        reached |= below[hand] > 0
    return reached != 0


@inlined
def _opponents_node(
    tree: Tree, layout: Layout, hands: Removal, job: Job, work: Scratch, depth: int, out: Any
) -> None:
    node, reach = work.node[depth], work.reach[depth]
    wins, ties, losses = work.spare[0], work.spare[1], work.spare[2]
    width = _width(tree, work, node)
    fill(out, _ZERO)
    for each in (wins, ties, losses):
        fill(each, _ZERO)
    for action in range(CHOICES):
        probability, child = work.probabilities[depth, action], tree.child[node, action]
        if child != ILLEGAL and len(job.average):
            average = job.average[layout.start[node, action] :]
            for hand in range(width):
                average[hand] += job.weight * reach[hand] * probability[hand]
        if child == ENDS:
            win, tie, loss = _payoffs(tree, node, action, job.seat)
            for hand in range(width):
                ending = reach[hand] * probability[hand]
                wins[hand] += win * ending
                ties[hand] += tie * ending
                losses[hand] += loss * ending
        elif child != ILLEGAL:
            value = work.values[depth, action]
            for hand in range(len(out)):
                out[hand] += value[hand]
    if width > 1:
        collect(hands, wins, ties, losses, work.sums, out)
    else:
        _add_outcomes(layout.against_blind, wins[0], ties[0], losses[0], out)


@inlined
def _own_node(
    tree: Tree, layout: Layout, hands: Removal, job: Job, work: Scratch, depth: int, out: Any
) -> None:
    node, reach, values = work.node[depth], work.reach[depth], work.values[depth]
    outcomes, scale = layout.against_blind, reach[0]
    if tree.seen[node, 1 - job.seat]:
        outcomes, scale = work.spare, np.float32(1)
        compare(hands, reach, work.sums, outcomes[0], outcomes[1], outcomes[2])
    width = _width(tree, work, node)
    for action in range(CHOICES):
        if tree.child[node, action] == ENDS:
            win, tie, loss = _payoffs(tree, node, action, job.seat)
            fill(values[action], _ZERO)
            _add_outcomes(outcomes, scale * win, scale * tie, scale * loss, values[action])
        if tree.child[node, action] != ILLEGAL and width == 1:
            fill(values[action], _mean(hands, values[action]))  # blind: the same with any hand

    if len(job.own):
        _play_strategy(tree, layout, job, work, depth, out)
    else:
        _play_best(tree, layout, job, work, depth, out)


@inlined
def _play_strategy(
    tree: Tree, layout: Layout, job: Job, work: Scratch, depth: int, out: Any
) -> None:
    node = work.node[depth]
    fill(out, _ZERO)
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL:
            probability, value = work.probabilities[depth, action], work.values[depth, action]
            for hand in range(len(out)):
                out[hand] += probability[hand] * value[hand]
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL and len(job.regrets):
            regret, value = job.regrets[layout.start[node, action] :], work.values[depth, action]
            for hand in range(_width(tree, work, node)):
                kept = job.keep_positive if regret[hand] > 0 else job.keep_negative
                regret[hand] = _flushed(kept * regret[hand] + (value[hand] - out[hand]))


@inlined
def _play_best(tree: Tree, layout: Layout, job: Job, work: Scratch, depth: int, out: Any) -> None:
    node = work.node[depth]
    fill(out, np.float32(-np.inf))
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL:
            value = work.values[depth, action]
            for hand in range(len(out)):
                out[hand] = max(out[hand], value[hand])
    for action in range(CHOICES):
        if tree.child[node, action] != ILLEGAL and len(job.regrets):
            best, value = job.regrets[layout.start[node, action] :], work.values[depth, action]
            for hand in range(_width(tree, work, node)):
                best[hand] = value[hand] == out[hand]


@inlined
def _payoffs(tree: Tree, node: int, action: int, seat: int) -> tuple[Any, Any, Any]:
    """What this ending pays the seat if its hand is better, equal and worse."""
    paid = tree.payoff[node, action]
    return paid[2 * seat, seat], paid[1, seat], paid[2 - 2 * seat, seat]


@inlined
def _add_outcomes(outcomes: Any, win: float, tie: float, loss: float, out: Any) -> None:
    weaker, equal, stronger = outcomes[0], outcomes[1], outcomes[2]
    for hand in range(len(out)):
        out[hand] += win * weaker[hand] + tie * equal[hand] + loss * stronger[hand]


@inlined
def _mean(hands: Removal, value: Any) -> np.float32:
    mean = 0.0
    for hand in range(len(value)):
        mean += hands.share[hand] * value[hand]
    return np.float32(mean)


@inlined
def _width(tree: Tree, work: Scratch, node: int) -> int:
    return work.reach.shape[1] if tree.seen[node, tree.seat[node]] else 1


@inlined
def _flushed(number: Any) -> Any:
    return number if abs(number) > _NEGLIGIBLE else _ZERO


@inlined
def _set(target: Any, source: Any) -> None:
    for hand in range(len(target)):
        target[hand] = source[hand]
