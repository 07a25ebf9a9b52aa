"""Sampled traversal of the public tree, with a range over buckets of strength for every seat.

It gives one seat, the hero, the value of every legal move with every bucket at once. It is
public chance sampling (Johanson et al., 2012) with the baselines of variance-reduced Monte Carlo
CFR (Schmid et al., 2019), on the engine's own tables:

    nodes = a root for each table, with every seat's range the whole deck
    while there are nodes:                                       # levels.py
        ask each node's agent for its probabilities by bucket    # networks.py, policy.py
        for each legal move, on a copy of the table:             # expand.py
            update the mover's range by Bayes' rule              # nodes.py
            baseline = what each of the hero's buckets would win if all showed now
            keep the copy as a node, with a probability q
    for each node, deepest first:                                # expand.backup
        its move's value = baseline + (the node's value - baseline) / q

So the values are unbiased, with no luck of the cards and no critic.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.arrays import Bools, Floats, Masks, Rows
from teenpatti_env.compiled import NOBODY, TABLE, Records, Table, columns, observe_at

from ..policies.network import Network, bucket_of
from .buckets import NEVER, Buckets, from_logits, is_bucketed
from .expand import ASKER_WINS, MOST_CHILDREN, backup
from .hands import BUCKETS, KNOTS, Hands
from .levels import Lookup, Room, Sampling, Trees, grow
from .networks import Networks
from .nodes import DECISION, EDGE, NODE, compare_all
from .policy import Line, Nodes, after, as_dealt, by_example
from .scripts import NO_SCRIPT, script_of
from .tree import Root
from .vectors import aligned

_AT_ONCE = 1024  # nodes of a walk, which goes depth first so that few wait in memory
_AVERAGED = 8  # examples of a bucket, at the nodes of a walk that matter most


class Roots(NamedTuple):
    """A row for each tree."""

    tables: Records
    heroes: Rows
    seating: Rows
    """By seat, `MAX_PLAYERS` of them: places in the list of agents."""
    start: Root
    """The moves that led to them all, and the ranges there."""


class Question(NamedTuple):
    """The nodes of one level, a row each."""

    nodes: Nodes
    trees: Rows
    seats: Rows
    observation: Floats
    mask: Masks


class RangePolicy(ABC):
    """In place of an agent, for play that depends on the tree as well as on the observation."""

    @abstractmethod
    def answer(self, question: Question, rows: Rows, out: Floats) -> None:
        """Fill in these rows of `out`, which is `(nodes, ACTIONS, BUCKETS)`."""


Agents = Sequence[tp.Agent | RangePolicy]


class Forest(NamedTuple):
    """Trees that are ready to be played, all together or in parts."""

    roots: Roots
    agents: Agents
    networks: Networks
    scripts: Rows
    lookup: Lookup
    compiled: Bools
    """By agent: whether it is in one of those three, which compiled code asks."""
    first: Records
    """The roots' nodes."""
    likely: Floats
    """How likely each hero is to hold each bucket."""
    keys: NDArray[np.uint64]
    """A part's random numbers follow from its first tree's."""
    rng: np.random.Generator
    """For picking examples."""


class Batch(NamedTuple):
    read: NDArray[Any]
    """From the observation at each decision."""
    decisions: Records
    edges: Records
    """These two are valid until the traversal plays again in the same thread."""
    earned: Floats
    """By each tree's hero, in boots."""
    moves: Rows
    """Made in each tree."""


class _Memory(threading.local):
    """Kept for the next trees, since fresh pages are slow."""

    def __init__(self) -> None:
        self.room, self.observed = Room.of(0), np.zeros((0, tp.OBSERVATION_SIZE), np.float32)
        self.edges, self.decisions = np.zeros(0, EDGE), np.zeros(0, DECISION)

    def make_room(self, nodes: int, edges: int, decided: int) -> None:
        """For a level of so many nodes, after so many edges and decisions."""
        if nodes > len(self.room.rows):
            self.room = Room.of(nodes + nodes // 2)
        if nodes >= len(self.observed):
            self.observed = np.empty((nodes + _AT_ONCE, tp.OBSERVATION_SIZE), np.float32)
        self.edges = _with_room(self.edges, edges, MOST_CHILDREN * nodes + 1)
        self.decisions = _with_room(self.decisions, decided, nodes + 1)


class Traversal:
    """An agent that cannot answer for every bucket is asked about `examples` of each.

    Without them it plays the cards that it was dealt, which are then its range.
    """

    def __init__(self, buckets: Buckets, sampling: Sampling, examples: Hands | None = None) -> None:
        self.buckets, self._examples, self._memory = buckets, examples, _Memory()
        self.sampling = sampling._replace(wide=float(sampling.wide))  # or it would compile twice

    def play(
        self,
        roots: Roots,
        agents: Agents,
        rng: np.random.Generator,
        read: Callable[[Floats], NDArray[Any]],
        watch: Callable[[int], None] = lambda nodes: None,
    ) -> Batch:
        """`read` makes a new array from some decisions' observations.

        `watch` is told the number of nodes so far, and may raise to give up.
        """
        return self.play_part(self.plant(roots, agents, rng), slice(None), read, watch)

    def plant(self, roots: Roots, agents: Agents, rng: np.random.Generator) -> Forest:
        seated = np.bincount(roots.seating.ravel(), minlength=len(agents))
        bucketed = [
            each if seats and is_bucketed(each, self.buckets) else None
            for each, seats in zip(agents, seated, strict=True)
        ]
        networks = Networks.of([each if isinstance(each, Network) else None for each in bucketed])
        first = self._first_nodes(roots, agents)
        likely = self._likely(first, roots.tables)
        keys = rng.integers(1 << 64, size=len(first), dtype=np.uint64)
        scripts = np.array([NO_SCRIPT if self._has_range(x) else script_of(x) for x in agents])
        lookup = Lookup.of(bucketed)
        compiled = (networks.depths > 0) | (scripts != NO_SCRIPT)
        compiled |= np.arange(len(agents)) == lookup.agent
        return Forest(roots, agents, networks, scripts, lookup, compiled, first, likely, keys, rng)

    def play_part(
        self,
        forest: Forest,
        part: slice,
        read: Callable[[Floats], NDArray[Any]],
        watch: Callable[[int], None] = lambda nodes: None,
    ) -> Batch:
        """Without `examples`, threads can play a part each, and its batch is always the same."""
        sampling, memory, networks = self.sampling, self._memory, forest.networks
        roots, first = forest.roots.tables[part], forest.first[part]
        trees, seating, key = len(first), forest.roots.seating[part], forest.keys[part][0]
        first["tree"] = first["edge"] = np.arange(trees)
        memory.make_room(trees, 0, 0)
        memory.edges["parent"][:trees], memory.edges["gain"][:trees] = NOBODY, 0
        waiting, edges, decided, observed = [(roots, first)], trees, 0, []
        moves, widths = np.zeros((2, trees), np.int64)
        values = networks.room(len(memory.room.rows))
        while waiting:
            tables, nodes = _pop(waiting) if sampling.exploration.keep_above else waiting.pop()
            memory.make_room(len(nodes), edges, decided)
            room, before = memory.room, decided
            if values.shape[1] != len(room.rows):
                values = networks.room(len(room.rows))
            self._ask_others(forest, part, tables, nodes, room.policy[: len(nodes)])
            own = Trees(
                seating,
                moves,
                widths,
                forest.scripts,
                forest.compiled,
                key,
                memory.edges,
                memory.decisions,
                memory.observed,
            )
            half, children, edges, decided = grow(
                tables,
                nodes,
                edges,
                decided,
                own,
                networks,
                forest.lookup,
                sampling,
                self.buckets,
                room,
                values,
            )
            observed.append(read(memory.observed[: decided - before]))
            if children:
                waiting.append(
                    _joined([(room.tables[half, :children], room.nodes[half, :children])])
                )
            watch(edges)

        backup(memory.edges[:edges], memory.decisions, sampling.play, self.buckets)
        heroes = forest.roots.heroes[part]
        paid = roots["hand"]["paid"][np.arange(trees), heroes] / roots["rules"]["boot"]
        earned = (memory.edges["gain"][:trees] * forest.likely[part]).sum(axis=1) - paid
        kept = memory.decisions[:decided], memory.edges[:edges]
        return Batch(np.concatenate(observed), *kept, earned, moves)

    def _line(self, start: Line, edges: Rows, row: int) -> Line:
        return line_to(self._memory.edges, edges[row], start)

    def _first_nodes(self, roots: Roots, agents: Agents) -> Records:
        tables, buckets, share = roots.tables, self.buckets, self.buckets.share
        nodes = np.zeros(len(tables), NODE)
        nodes["hero"], nodes["reach"] = roots.heroes, 1
        # The best hands are rare, but their decisions need good values too.
        nodes["priority"] = (share + (share > 0) / np.count_nonzero(share)) / 2
        nodes["explorer"] = tables["key"] % tables["rules"]["players"].astype(np.uint64)
        held = np.eye(BUCKETS)[bucket_of(columns(tables, Table).hand.percentile, buckets.bounds)]
        ranged = np.array([self._has_range(each) for each in agents])
        ranges = roots.start.by_bucket(buckets)
        nodes["beliefs"]["range"] = np.where(ranged[roots.seating, None], ranges, held)
        compare_all(nodes, tables, buckets)
        return nodes

    def _has_range(self, agent: tp.Agent | RangePolicy) -> bool:
        answers_for_all = isinstance(agent, RangePolicy) or is_bucketed(agent, self.buckets)
        return answers_for_all or self._examples is not None

    def _ask_others(
        self, forest: Forest, part: slice, tables: Records, nodes: Records, policy: Floats
    ) -> None:
        """Fill in `policy`, `(nodes, ACTIONS, BUCKETS)`, where compiled code cannot."""
        acting = forest.roots.seating[part][nodes["tree"], tables["seat"]]
        others = [each for each in sorted({*acting.tolist()}) if not forest.compiled[each]]
        if not others:
            return
        start, policy[:] = forest.roots.start, 0
        asked = Nodes(start.rules, tables, partial(self._line, start.line, nodes["edge"]))
        for number in others:
            agent, (rows,) = forest.agents[number], (acting == number).nonzero()
            if isinstance(agent, RangePolicy):
                trees = nodes["tree"] + (part.start or 0)
                question = Question(asked, trees, *observe_at(tables, np.arange(len(tables))))
                agent.answer(question, rows, policy)
            elif is_bucketed(agent, self.buckets):
                policy[rows] = agent.by_bucket(*observe_at(tables, rows)[1:])
            elif self._examples is None:
                logits = np.log(as_dealt(agent, asked, rows) + np.exp(NEVER))
                from_logits(logits[:, :, None].repeat(KNOTS, axis=2), tables, rows, policy)
            else:
                matters = nodes["priority"][rows].sum(axis=1) >= self.sampling.decide_above
                for some, times in ((rows[matters], _AVERAGED), (rows[~matters], 1)):
                    policy[some] = by_example(agent, asked, some, self._examples, times, forest.rng)

    def _likely(self, nodes: Records, tables: Records) -> Floats:
        """How likely each hero is to hold each bucket, given what the others are known to hold."""
        seat = np.arange(nodes["beliefs"].shape[1])
        rivals = (seat < tables["rules"]["players"][:, None]) & (seat != nodes["hero"][:, None])
        removal = nodes["beliefs"]["removal"].prod(axis=1, where=rivals[:, :, None])
        own = nodes["beliefs"]["range"][np.arange(len(nodes)), nodes["hero"]]
        likely: Floats = removal * own
        likely /= likely.sum(axis=1, keepdims=True).clip(1e-30)
        return likely


def line_to(edges: Records, edge: int, start: Line = ()) -> Line:
    """The moves that lead to a node of a sampled tree."""
    path = []
    while edges["parent"][edge] != NOBODY:
        path.append((int(edges["seat"][edge]), int(edges["action"][edge])))
        edge = edges["parent"][edge]
    for seat, outcome in reversed(path):
        lost = outcome == ASKER_WINS
        start = after(start, seat, tp.Action.ACCEPT if lost else outcome, lost)
    return start


def _pop(waiting: list[tuple[Records, Records]]) -> tuple[Records, Records]:
    """The latest `_AT_ONCE` tables and nodes."""
    parts, wanted = [], _AT_ONCE
    while waiting and wanted:
        tables, nodes = waiting.pop()
        if len(nodes) > wanted:
            waiting.append((tables[:-wanted], nodes[:-wanted]))
        parts.append((tables[-wanted:], nodes[-wanted:]))
        wanted -= min(wanted, len(nodes))
    return _joined(parts)


def _joined(parts: list[tuple[Records, Records]]) -> tuple[Records, Records]:
    """A copy of these tables and nodes. As bytes, that is quicker than field by field."""
    tables, nodes = ([each.view(np.uint8) for each in kind] for kind in zip(*parts, strict=True))
    return np.concatenate(tables).view(TABLE), np.concatenate(nodes).view(NODE)


def _with_room(records: Records, kept: int, more: int) -> Records:
    if kept + more <= len(records):
        return records
    larger = aligned((2 * (kept + more),), records.dtype, np.zeros)
    larger[:kept].view(np.uint8)[:] = records[:kept].view(np.uint8)
    return larger
