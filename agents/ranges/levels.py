"""The traversal's loop over levels, compiled so that threads do not wait for the GIL."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from teenpatti_env import OBSERVATION_SIZE
from teenpatti_env.actions import ACTIONS
from teenpatti_env.compiled import (
    NOBODY,
    OBSERVATION,
    TABLE,
    Table,
    entry_point,
    inlined,
    observe_many,
    scramble,
    to_act,
)

from ..policies.abstraction import LEVELS, SLOT_OF, summarise
from ..policies.sampled import SampledStrategy, finest
from .buckets import NEVER, Buckets, in_proportion, softmax
from .expand import MOST_CHILDREN, ON_POLICY, Expansion, Level, expand
from .hands import BUCKETS, KNOTS
from .networks import Networks, forward
from .nodes import NODE, Node
from .sampling import Exploration, thinned
from .scripts import NO_SCRIPT, play_script
from .vectors import aligned, put, total

LEARNER = 0  # in a seating: the agent whose decisions are valued

_SPARE_NODES = 4  # in a level: a tree that grows alone has no narrow ones to borrow from

_scramble = inlined(scramble)


class Sampling(NamedTuple):
    exploration: Exploration
    wide: float = np.inf
    """Nodes a tree in one level, beyond which it widens less and less."""
    play: int = ON_POLICY
    """How the hero plays on from its decisions."""
    decide_above: float = 0.0
    """The priority from which a node of the hero's is a decision. Below, it follows its agent."""
    budget: int = 0
    """If any, moves in one tree beyond which more and more of its lines are just played out."""
    rake: float = 0.0
    """The share of anyone's bet that the hero forfeits, while blind play builds a deep pot."""


class Room(NamedTuple):
    """Memory for one level at a time, with a row for each node."""

    policy: Any
    observation: Any
    fields: Any
    """The same, as records."""
    keys: Any
    masks: Any
    weights: Any
    rows: Any
    seats: Any
    decides: Any
    explored: Any
    draws: Any
    tables: Any
    nodes: Any
    """These two take the children, in two halves that take turns."""

    @classmethod
    def of(cls, nodes: int) -> "Room":
        children = 2, MOST_CHILDREN * nodes + 1  # a move that is not drawn needs a table too
        observation = np.empty((nodes, OBSERVATION_SIZE), np.float32)
        return cls(
            aligned((nodes, ACTIONS, BUCKETS)),
            observation,
            observation.view(OBSERVATION)[:, 0],
            np.empty(LEVELS, np.uint64),
            np.empty((nodes, ACTIONS), np.int8),
            np.empty((nodes, ACTIONS), np.float32),
            np.empty(nodes, np.int64),
            np.empty(nodes, np.int64),
            np.empty(nodes, bool),
            np.empty(nodes, bool),
            np.empty(nodes),
            np.empty(children, TABLE),
            aligned(children, NODE),
        )


class Lookup(NamedTuple):
    """One sampled solution among the agents, so that attacking it is as quick as a network."""

    agent: int
    keys: Any
    table: Any
    by_place: bool

    @classmethod
    def of(cls, agents: Sequence[object]) -> "Lookup":
        for number, each in enumerate(agents):
            if isinstance(each, SampledStrategy) and not each.from_spot:
                return cls(number, each.keys, each.table, each.by_place)
        return cls(NOBODY, np.zeros(0, np.uint64), np.zeros((0, 0, 0), np.uint8), False)


class Trees(NamedTuple):
    """Those that grow together."""

    seating: Any
    moves: Any
    widths: Any
    """These three have a row for each tree. The last is for counting its nodes in a level."""
    scripts: Any
    """By agent: its `script_of`, if it plays the cards that it was dealt."""
    compiled: Any
    """By agent: whether it can be asked from here."""
    key: np.uint64
    """What their random numbers follow from."""
    edges: Any
    decisions: Any
    observed: Any
    """Takes the observation at each of one call's decisions."""


@entry_point
def grow(
    tables: Any,
    nodes: Any,
    edges: int,
    decided: int,
    trees: Trees,
    networks: Networks,
    lookup: Lookup,
    sampling: Sampling,
    buckets: Buckets,
    room: Room,
    values: Any,
) -> tuple[int, int, int, int]:
    """Expand this level, and the next ones while they fit and only compiled agents act.

    The others' answers are in `room.policy`. A walk takes just one level. Returns which half of the
    room has the children, how many they are, and the numbers of `edges` and `decided` so far.
    """
    half, first, usual = 0, decided, sampling.exploration
    while True:
        count = len(nodes)
        _ask(tables, nodes, trees.seating, networks, room, values)
        _ask_scripts(nodes, trees, room)
        for row in range(count):
            if trees.seating[nodes[row].tree, room.seats[row]] == lookup.agent:
                _look_up(lookup, tables[row].legal, room, row)
        if sampling.budget:
            _keep_to_budget(nodes, trees, sampling)
        decisions = _mark(nodes, trees, sampling.decide_above, room, decided - first)

        draws = room.draws[:count]
        level = Level(tables, nodes, room.policy, room.decides, room.explored, draws, sampling.rake)
        tables, nodes = room.tables[half], room.nodes[half]
        out = Expansion(tables, nodes, trees.edges, trees.decisions, edges, decided, trees.moves)
        crowding = count / (sampling.wide * len(trees.moves) + _SPARE_NODES)
        thinning = 1.0 if sampling.budget else min(1.0, 1 / crowding**2)
        count = expand(level, thinned(usual, thinning), buckets, out)
        tables, nodes = tables[:count], nodes[:count]
        edges, decided = edges + count, decided + decisions

        fits = count <= len(room.rows) and edges + MOST_CHILDREN * count < len(trees.edges)
        fits &= decided + count < min(len(trees.decisions), first + len(trees.observed))
        goes_on = fits and count > 0 and not usual.keep_above
        for row in range(count):
            goes_on &= trees.compiled[trees.seating[nodes[row].tree, to_act(tables[row])]]
        if not goes_on:
            return half, count, edges, decided
        half = 1 - half


@inlined
def _ask(
    tables: Sequence[Table],
    nodes: Sequence[Node],
    seating: Any,
    networks: Networks,
    room: Room,
    values: Any,
) -> None:
    """Observe every table, and fill in the policy where a network is to act."""
    for row, table in enumerate(tables):
        room.rows[row], room.seats[row] = row, to_act(table)
    observe_many(tables, room.rows[: len(tables)], room.seats, room.observation, room.masks)
    for number, depth in enumerate(networks.depths):
        count = 0
        for row in range(len(tables) if depth else 0):
            room.rows[count] = row
            count += seating[nodes[row].tree, room.seats[row]] == number
        forward(networks, number, room.observation, room.rows[:count], values)
        for place, row in enumerate(room.rows[:count]):
            logits = values[depth, place, : ACTIONS * KNOTS].reshape(ACTIONS, KNOTS)
            policy, seen = room.policy[row], tables[row].betting.seen[room.seats[row]]
            softmax(logits, tables[row].legal, seen, policy)


@inlined
def _ask_scripts(nodes: Sequence[Node], trees: Trees, room: Room) -> None:
    """Fill in the policy where a script is to act: the same for every bucket."""
    for row, node in enumerate(nodes):
        script = trees.scripts[trees.seating[node.tree, room.seats[row]]]
        if script != NO_SCRIPT:
            end, weights = row + 1, room.weights[row]
            weights[:] = 0
            play_script(script, room.fields[row:end], room.masks[row:end], room.weights[row:end])
            whole = weights.sum()
            for action, legal in enumerate(room.masks[row]):
                put(room.policy[row, action], weights[action] / whole + legal * np.exp(NEVER))


@inlined
def _look_up(lookup: Lookup, legal: int, room: Room, row: int) -> None:
    summarise(room.fields[row], legal, lookup.by_place, room.keys)
    steps, policy = lookup.table[finest(lookup.keys, room.keys)], room.policy[row]
    for action in range(ACTIONS):
        for bucket in range(BUCKETS):
            policy[action, bucket] = steps[SLOT_OF[action], bucket]
    in_proportion(policy, legal)


@inlined
def _keep_to_budget(nodes: Sequence[Node], trees: Trees, sampling: Sampling) -> None:
    """Narrow each tree as it grows. Its other lines still end, so the values stay unbiased."""
    trees.widths[:] = 0
    for node in nodes:
        trees.widths[node.tree] += not node.plays_out
    for node in nodes:
        allowed = sampling.wide / (1 + (trees.moves[node.tree] / sampling.budget) ** 2)
        if uniform(trees.key, 2 * node.edge + 1) * trees.widths[node.tree] > allowed:
            node.plays_out = 1


@inlined
def _mark(nodes: Sequence[Node], trees: Trees, decide_above: float, room: Room, kept: int) -> int:
    """Fill in the rest of a `Level`, and keep its decisions' observations. Returns their number."""
    decisions = 0
    for row, node in enumerate(nodes):
        seat = room.seats[row]
        room.explored[row] = trees.seating[node.tree, seat] == LEARNER
        room.draws[row] = uniform(trees.key, 2 * node.edge)
        matters = not decide_above or total(node.priority) >= decide_above
        room.decides[row] = matters and seat == node.hero and not node.plays_out
        if room.decides[row]:
            observed, observation = trees.observed[kept + decisions], room.observation[row]
            for place in range(OBSERVATION_SIZE):
                observed[place] = observation[place]
            decisions += 1
    return decisions


@inlined
def uniform(key: np.uint64, number: int) -> float:
    """From 0 to 1. It is a hash, so that it does not matter where `grow` stops and starts."""
    bits = _scramble(key ^ _scramble(np.uint64(number)))
    return float((bits >> np.uint64(11)) * 2.0**-53)
