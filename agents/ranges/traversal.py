"""Traversing many trees to their ends, a level at a time, for the agents in their seats."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.agent import ask
from teenpatti_env.compiled import NOBODY, TABLE, Table, columns, observe_at
from teenpatti_env.core.tables import Floats, Masks, Rows

from ..policies.network import Network, bucket_of
from .buckets import BOUNDS, BUCKETS, KNOTS, Buckets, is_bucketed
from .expand import (
    MOST_CHILDREN,
    SCRATCH_ROWS,
    Breadth,
    Choices,
    Expansion,
    Level,
    backup,
    compare_all,
    expand,
)
from .nodes import DECISION, EDGE, NODE
from .policy import NEVER

LEARNER = 0  # in a seating: the network whose decisions are valued


class Sampling(NamedTuple):
    breadth: Breadth
    wide: int
    """Nodes a tree in one level, beyond which it widens less and less."""
    greedy: bool = False
    """Value a move as if the likeliest move always followed it."""


class Batch(NamedTuple):
    observation: Floats
    """At each of the heroes' decisions: the numbers that the learner reads."""
    decisions: NDArray[np.void]
    """Valid until the traversal plays again."""
    earned: Floats
    """By each tree's hero, in boots."""
    moves: Rows
    """Made in each tree."""


class Traversal:
    def __init__(self, buckets: Buckets, sampling: Sampling) -> None:
        self.buckets, self._sampling = buckets, sampling
        self.scratch = np.zeros((SCRATCH_ROWS, BUCKETS), np.float32)
        self._edges, self._decisions = np.zeros(0, EDGE), np.zeros(0, DECISION)

    def play(
        self,
        tables: NDArray[np.void],
        heroes: Rows,
        seating: Rows,
        agents: Sequence[tp.Agent],
        rng: np.random.Generator,
    ) -> Batch:
        """A tree from each table. `seating` picks from `agents`, of which the first is a hero."""
        learner, trees = agents[LEARNER], len(tables)
        assert isinstance(learner, Network)
        nodes = self._roots(tables, heroes, seating, agents)
        paid = tables["hand"]["paid"][np.arange(trees), heroes] / tables["rules"]["boot"]
        likely = self._likely(nodes, tables)
        self._edges = _with_room(self._edges, 0, trees)
        self._edges["parent"][:trees], self._edges["gain"][:trees] = NOBODY, 0

        count, first, decided = trees, 0, 0
        moves, observed = np.zeros(trees, np.int64), []
        while count:
            seats, observation, mask = observe_at(tables, np.arange(count))
            acting = seating[nodes["tree"][:count], seats]
            logits = _logits(agents, acting, observation, mask)
            observed.append(observation[seats == nodes["hero"][:count]].take(learner.inputs, 1))

            most = MOST_CHILDREN * count + 1  # a move that is not drawn needs a table too
            self._edges = _with_room(self._edges, first + count, most)
            self._decisions = _with_room(self._decisions, decided, count + 1)
            self._edges["decision"][first : first + count] = decided
            level = Level(tables, nodes, self._edges[first:], first)
            tables, nodes = np.empty(most, TABLE), np.empty(most, NODE)
            onward = Level(tables, nodes, self._edges[first + count :], first + count)
            thinning = min(1.0, (self._sampling.wide * trees / count) ** 2)
            breadth = Breadth(*(thinning * each for each in self._sampling.breadth))
            choices = Choices(logits, acting == LEARNER, rng.random(count))
            out = Expansion(onward, self._decisions[decided:], moves)
            children = expand(level, choices, breadth, self.buckets, out, self.scratch)
            count, first, decided = children, first + count, decided + len(observed[-1])

        backup(self._edges[:first], self._decisions, self._sampling.greedy, self.scratch)
        earned = (self._edges["gain"][:trees] * likely).sum(axis=1) - paid
        return Batch(np.concatenate(observed), self._decisions[:decided], earned, moves)

    def _roots(
        self, tables: NDArray[np.void], heroes: Rows, seating: Rows, agents: Sequence[tp.Agent]
    ) -> NDArray[np.void]:
        """An agent that cannot answer for every bucket plays its own cards, which are its range."""
        nodes = np.zeros(len(tables), NODE)
        nodes["tree"], nodes["hero"] = np.arange(len(tables)), heroes
        nodes["explorer"] = tables["key"] % tables["rules"]["players"].astype(np.uint64)
        held = np.eye(BUCKETS)[bucket_of(columns(tables, Table).hand.percentile, BOUNDS)]
        bucketed = np.array([is_bucketed(agent) for agent in agents])[seating]
        nodes["beliefs"]["range"] = np.where(bucketed[:, :, None], self.buckets.share, held)
        compare_all(nodes, tables, self.buckets)
        return nodes

    def _likely(self, nodes: NDArray[np.void], tables: NDArray[np.void]) -> Floats:
        """How likely each hero is to hold each bucket, given what the others are known to hold."""
        seat = np.arange(nodes["beliefs"].shape[1])
        rivals = (seat < tables["rules"]["players"][:, None]) & (seat != nodes["hero"][:, None])
        removal = nodes["beliefs"]["removal"].prod(axis=1, where=rivals[:, :, None])
        likely: Floats = removal * self.buckets.share
        likely /= likely.sum(axis=1, keepdims=True).clip(1e-30)
        return likely


def _logits(agents: Sequence[tp.Agent], acting: Rows, observation: Floats, mask: Masks) -> Floats:
    """`(nodes, ACTIONS, KNOTS)`."""
    logits = np.empty((len(acting), ACTIONS, KNOTS), np.float32)
    present = np.flatnonzero(np.bincount(acting)).tolist()
    for number in present:
        agent, rows = agents[number], acting == number if present[1:] else slice(None)
        if is_bucketed(agent):
            logits[rows] = agent.at_knots(observation[rows])
        else:
            probabilities = ask(agent, observation[rows], mask[rows])
            logits[rows] = np.log(probabilities + np.exp(NEVER))[:, :, None]
    return logits


def _with_room(records: NDArray[Any], kept: int, more: int) -> NDArray[Any]:
    if kept + more <= len(records):
        return records
    larger = np.zeros(2 * (kept + more), records.dtype)
    larger[:kept] = records[:kept]
    return larger
