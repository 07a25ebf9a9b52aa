"""The sampled traversal, depth first so that it stays in the processor's cache."""

from typing import Any, NamedTuple

import numpy as np

from teenpatti_env.actions import ACTIONS, Action
from teenpatti_env.compiled import (
    TABLE,
    Scaled,
    Table,
    copy,
    entry_point,
    inlined,
    observe_many,
    to_act,
)

from ..policies.abstraction import SLOT_OF, summarise
from ..ranges.buckets import Buckets
from ..ranges.expand import MOST_CHILDREN, Expansion, Level, expand_row
from ..ranges.levels import Room, uniform
from ..ranges.nodes import DECISION, EDGE, NODE, ByBucket, Edge, Node
from ..ranges.sampling import Exploration, thinned
from ..ranges.vectors import Vector, aligned, padded, put, total, vector
from .regrets import VISIT, Regrets, find, match

MOST_NODES = 16_384  # of one batch of trees; any more are valued as if all showed there
EXPLORATION = Exploration(rival=0.01, blind_explorer=0.1, hero=0.2, blind_hero=0.7, endgame=3.0)
WIDE = 200  # lines of one tree, beyond which it explores less and less
# How often a rival moves at random, so that every line has a range. A blind move tells nothing of
# the cards, so there the explorer's lines are learnt at full weight in place of a tremble.
TREMBLE, BLIND_TREMBLE = 0.004, 0.001

_PACK = 1 << Action.PACK.value


class Trail:
    """What the solver carries down a line."""

    weight: ByBucket  # how much a decision there counts
    width: Scaled  # the lines that the tree would have if they all branched as this one has


class Waiting(NamedTuple):
    """Nodes that are still to be expanded, a row each."""

    tables: Any
    nodes: Any
    trails: Any

    @classmethod
    def of(cls, rows: int) -> "Waiting":
        return cls(*(aligned((rows,), each) for each in (TABLE, NODE, padded(Trail))))

    def part(self, start: int, stop: int) -> "Waiting":
        return Waiting(*(each[start:stop] for each in self))


class Work(NamedTuple):
    """One thread's memory."""

    stack: Waiting
    parking: tuple[Waiting, Waiting]
    room: Room
    """For the node in hand."""
    edges: Any
    decisions: Any
    visits: Any
    moves: Any

    @classmethod
    def make(cls) -> "Work":
        edges, decisions, visits = (
            aligned((MOST_NODES,), each) for each in (EDGE, DECISION, VISIT)
        )
        stack, one, other = (Waiting.of(MOST_NODES) for _ in range(3))
        return cls(stack, (one, other), Room.of(1), edges, decisions, visits, np.zeros(1, np.int64))


class Iteration(NamedTuple):
    key: np.uint64
    """What its random numbers follow from."""
    age: float
    locked: int
    """A bit for each `place_of` a locked seat."""


@entry_point
def descend(
    starts: Waiting,
    answers: Any,
    parked: Waiting,
    counts: tuple[int, int],
    iteration: Iteration,
    table: Regrets,
    buckets: Buckets,
    work: Work,
) -> tuple[int, tuple[int, int]]:
    """Sample the trees below these nodes, as far as a locked seat has to act.

    Its nodes are `parked`, and come back as `starts` with their `answers`. Returns how many are
    parked, and the `counts` of edges and of decisions so far.
    """
    stack, (edges, decided), waiting = work.stack, counts, 0
    for start in range(len(starts.nodes)):
        _copy_row(stack, 0, starts, start)
        top, answered = 1, len(answers) > 0
        while top:
            top -= 1
            here, node = stack.tables[top], stack.nodes[top]
            if not stack.trails[top].width:  # it has been expanded, and left below its children
                continue
            locked = iteration.locked >> _place_of(here, to_act(here)) & 1
            if locked and not answered:
                _copy_row(parked, waiting, stack, top)
                waiting += 1
                continue
            for action in range(ACTIONS if locked else 0):
                put(work.room.policy[0, action], answers[start, action])
            _choose(top, decided, locked, iteration, table, buckets, work)
            children = _expand(top, edges, decided, locked, iteration, buckets, work)
            top, edges, answered = top + 1 + children, edges + children, False
            decided += to_act(here) == node.hero
    return waiting, (edges, decided)


@inlined
def _choose(
    top: int,
    decided: int,
    locked: int,
    iteration: Iteration,
    table: Regrets,
    buckets: Buckets,
    work: Work,
) -> None:
    """Find the node's row, and fill in the policy unless it is locked."""
    here, node, trail = work.stack.tables[top], work.stack.nodes[top], work.stack.trails[top]
    room, policy, seat = work.room, work.room.policy[0], to_act(here)
    room.rows[0], room.seats[0] = top, seat
    observe_many(work.stack.tables, room.rows, room.seats, room.observation, room.masks)
    summarise(room.fields[0], here.legal, iteration.locked != 0, room.keys)
    row, finer = find(table, room.keys)
    seen = here.betting.seen[seat]
    sensible = here.legal if seen else here.legal & ~_PACK  # looking is free
    if not locked:
        match(table.regrets[row], sensible, policy)
    if seat == node.hero:
        visit = work.visits[decided]
        visit.row, visit.finer = row, finer
        put(visit.weight, trail.weight)
        return
    if row:
        weight = total(trail.weight * vector(buckets.share)) * iteration.age**2
        _add_to_average(table.average[row], here, node, policy, weight)
    if not locked:
        _tremble(policy, sensible, TREMBLE if seen else BLIND_TREMBLE)


@inlined
def _expand(
    top: int,
    edges: int,
    decided: int,
    locked: int,
    iteration: Iteration,
    buckets: Buckets,
    work: Work,
) -> int:
    """Put the children that are kept on the stack, and return how many they are."""
    (tables, nodes, trails), room = work.stack, work.room
    here, trail, full = tables[top], trails[top], edges + 2 * MOST_CHILDREN > MOST_NODES
    room.decides[0], room.explored[0] = to_act(here) == nodes[top].hero, not locked
    room.draws[0] = -np.inf if full else uniform(iteration.key, nodes[top].edge)
    level = Level(
        tables[top:], nodes[top:], room.policy, room.decides, room.explored, room.draws, 0.0
    )
    onward = tables[top + 1 :], nodes[top + 1 :]
    out = Expansion(*onward, work.edges, work.decisions, edges, decided, work.moves)
    share = min(1.0, WIDE / trail.width) if 2 * edges < MOST_NODES else 0.0
    children = expand_row(level, 0, thinned(EXPLORATION, share), buckets, out)
    for below in range(top + 1, top + 1 + children):
        child = nodes[below]
        put(trails[below].weight, trail.weight * _step(here, child, work.edges[child.edge]))
        trails[below].width = trail.width * children
    trail.width = 0
    return children


def place_of(table: Any, seat: Any) -> Any:
    """0 for the first seat after the dealer. It takes one table or many."""
    return (seat - table["hand"]["dealer"] - 1) % table["rules"]["players"]


_place_of = inlined(place_of)


@inlined
def _copy_row(target: Waiting, to: int, source: Waiting, row: int) -> None:
    copy(target.tables[to], source.tables[row])
    copy(target.nodes[to], source.nodes[row])
    copy(target.trails[to], source.trails[row])


@inlined
def _add_to_average(average: Any, table: Table, node: Node, policy: Any, weight: float) -> None:
    seat = to_act(table)
    reach = weight * (vector(node.beliefs[seat].range) if table.betting.seen[seat] else vector(1))
    for action in range(ACTIONS):
        if table.legal >> action & 1:
            put(average[SLOT_OF[action]], average[SLOT_OF[action]] + reach * policy[action])


@inlined
def _tremble(policy: Any, legal: int, tremble: float) -> None:
    """So that every line has a range, and is learnt."""
    choices = 0
    for action in range(ACTIONS):
        choices += legal >> action & 1
    for action in range(ACTIONS):
        if legal >> action & 1:
            put(policy[action], vector(policy[action]) * (1 - tremble) + tremble / choices)


@inlined
def _step(table: Table, child: Node, edge: Edge) -> Vector:
    """What a move does to the weight of the decisions after it."""
    seat = to_act(table)
    if seat == child.hero:  # undoing the sampling would only add noise
        return vector(edge.weight) * child.kept
    if seat == child.explorer and not table.betting.seen[seat]:
        return vector(1)
    return vector(edge.weight)
