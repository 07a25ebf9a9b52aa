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
from ..ranges.levels import Room, thinned, uniform
from ..ranges.nodes import DECISION, EDGE, NODE, ByBucket, Edge, Node
from ..ranges.sampling import Exploration
from ..ranges.vectors import Vector, aligned, padded, put, total, vector
from .regrets import VISIT, Regrets, find, match

MOST_NODES = 16_384  # of one batch of trees; any more are valued as if all showed there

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
    par: Any,
) -> tuple[int, tuple[int, int]]:
    """Sample the trees below these nodes, as far as a locked seat has to act.

    Its nodes are `parked`, and come back as `starts` with their `answers`. Returns how many are
    parked, and the `counts` of edges and of decisions so far.
    """
    stack, room, policy, (edges, decided), waiting = (
        work.stack,
        work.room,
        work.room.policy[0],
        counts,
        0,
    )
    for start in range(len(starts.nodes)):
        _copy_row(stack, 0, starts, start)
        top, answered = 1, len(answers) > 0
        while top:
            top -= 1
            here, node, trail = stack.tables[top], stack.nodes[top], stack.trails[top]
            if not trail.width:  # it has been expanded, and was left below its children
                continue
            seat = to_act(here)
            locked, decides = iteration.locked >> _place_of(here, seat) & 1, seat == node.hero
            if locked and not answered:
                _copy_row(parked, waiting, stack, top)
                waiting += 1
                continue

            room.rows[0], room.seats[0] = top, seat
            observe_many(stack.tables, room.rows, room.seats, room.observation, room.masks)
            summarise(room.fields[0], here.legal, iteration.locked != 0, room.keys)
            row, finer = find(table, room.keys)
            # Looking is free, so packing blind is never better.
            sensible = here.legal if here.betting.seen[seat] else here.legal & ~_PACK
            if locked:
                for action in range(ACTIONS):
                    put(policy[action], answers[start, action])
            else:
                match(table.regrets[row], sensible, policy)
            if decides:
                visit = work.visits[decided]
                visit.row, visit.finer = row, finer
                put(visit.weight, trail.weight)
            elif row:
                weight = total(trail.weight * vector(buckets.share)) * iteration.age**2
                _add_to_average(table.average[row], here, node, policy, weight)
            if not (decides or locked):
                _tremble(policy, sensible, par[10] if here.betting.seen[seat] else 1e-3)

            full = edges + 2 * MOST_CHILDREN > MOST_NODES
            room.draws[0] = -np.inf if full else uniform(iteration.key, node.edge)
            room.decides[0], room.explored[0], answered = decides, not locked, False
            level = Level(
                stack.tables[top:],
                stack.nodes[top:],
                room.policy,
                room.decides,
                room.explored,
                room.draws,
            )
            top += 1
            out = Expansion(
                stack.tables[top:],
                stack.nodes[top:],
                work.edges,
                work.decisions,
                edges,
                decided,
                work.moves,
            )
            usual = Exploration(par[5], par[6], par[7], par[8], par[9], 0.0, 0.0)
            exploration = thinned(usual, min(1.0, par[11] / trail.width))
            children = expand_row(level, 0, exploration, buckets, out)
            for below in range(top, top + children):
                child = stack.nodes[below]
                put(
                    stack.trails[below].weight,
                    trail.weight * _step(here, child, work.edges[child.edge], par),
                )
                stack.trails[below].width, child.reach = trail.width * children, 1
            trail.width, top, edges, decided = (
                0,
                top + children,
                edges + children,
                decided + decides,
            )
    return waiting, (edges, decided)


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
def _step(table: Table, child: Node, edge: Edge, par: Any) -> Vector:
    """What a move does to the weight of the decisions after it."""
    seat, weight = to_act(table), vector(edge.weight)
    if seat == child.hero:
        return weight * child.kept
    odds = child.kept / child.reach
    if not table.betting.seen[seat] and seat == child.explorer:
        return weight * odds ** par[12]
    return weight * odds ** par[13] if par[13] else weight
