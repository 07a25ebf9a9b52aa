"""Playing many trees to their ends, a level at a time, for the agents in their seats."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.agent import ask
from teenpatti_env.compiled import NOBODY, TABLE, Table, columns, observe_at
from teenpatti_env.core.tables import Floats, Masks, Rows

from ..policies.network import Network
from .buckets import GRADES, KNOTS, Grades, grade_of, is_graded
from .expand import MOST_CHILDREN, SPARE_ROWS, Breadth, Level, carry_back, compare_all, grow
from .nodes import BRANCH, DECISION, SPOT
from .policy import NEVER

LEARNER = 0  # in a seating: the network whose decisions are valued


class Sampling(NamedTuple):
    breadth: Breadth
    wide: int
    """Nodes a tree in one level, beyond which it widens less and less."""
    greedy: bool = False
    """Value a move as if the likeliest move always followed it."""


class Harvest(NamedTuple):
    observation: Floats
    """At each of the heroes' decisions: the numbers that the learner reads."""
    decisions: NDArray[np.void]
    """Valid until the forest plays again."""
    earned: Floats
    """By each tree's hero, in boots."""
    moves: Rows
    """Made in each tree."""


class Forest:
    def __init__(self, grades: Grades, sampling: Sampling) -> None:
        self.grades, self._sampling = grades, sampling
        self.spare = np.zeros((SPARE_ROWS, GRADES), np.float32)
        self._branches, self._decisions = np.zeros(0, BRANCH), np.zeros(0, DECISION)

    def play(
        self,
        tables: NDArray[np.void],
        heroes: Rows,
        seating: Rows,
        agents: Sequence[tp.Agent],
        rng: np.random.Generator,
    ) -> Harvest:
        """A tree from each table. `seating` picks from `agents`, of which the first is a hero."""
        learner, trees = agents[LEARNER], len(tables)
        assert isinstance(learner, Network)
        spots = self._roots(tables, heroes, seating, agents)
        paid = tables["hand"]["paid"][np.arange(trees), heroes] / tables["rules"]["boot"]
        likely = self._likely(spots, tables)
        self._branches = _with_room(self._branches, 0, trees)
        self._branches["parent"][:trees], self._branches["gain"][:trees] = NOBODY, 0

        count, first, decided = trees, 0, 0
        moves, observed = np.zeros(trees, np.int64), []
        while count:
            seats, observation, mask = observe_at(tables, np.arange(count))
            acting = seating[spots["tree"][:count], seats]
            logits = _logits(agents, acting, observation, mask)
            observed.append(observation[seats == spots["hero"][:count]].take(learner.inputs, 1))

            most = MOST_CHILDREN * count + 1  # a move that is not drawn needs a table too
            self._branches = _with_room(self._branches, first + count, most)
            self._decisions = _with_room(self._decisions, decided, count + 1)
            self._branches["decision"][first : first + count] = decided
            level = Level(tables, spots, self._branches[first:])
            tables, spots = np.empty(most, TABLE), np.empty(most, SPOT)
            onward = Level(tables, spots, self._branches[first + count :])
            thinning = min(1.0, (self._sampling.wide * trees / count) ** 2)
            breadth = Breadth(*(thinning * each for each in self._sampling.breadth))
            draws = acting == LEARNER, rng.random(count), breadth
            results = self._decisions[decided:], onward, moves, self.spare
            children = grow(level, first, logits, *draws, self.grades, *results)
            count, first, decided = children, first + count, decided + len(observed[-1])

        carry_back(self._branches[:first], self._decisions, self._sampling.greedy, self.spare)
        earned = (self._branches["gain"][:trees] * likely).sum(axis=1) - paid
        return Harvest(np.concatenate(observed), self._decisions[:decided], earned, moves)

    def _roots(
        self, tables: NDArray[np.void], heroes: Rows, seating: Rows, agents: Sequence[tp.Agent]
    ) -> NDArray[np.void]:
        """An agent that cannot answer for every grade plays its own cards, which are its range."""
        spots = np.zeros(len(tables), SPOT)
        spots["tree"], spots["hero"] = np.arange(len(tables)), heroes
        spots["wanderer"] = tables["key"] % tables["rules"]["players"].astype(np.uint64)
        held = np.eye(GRADES)[grade_of(columns(tables, Table).hand.percentile)]
        graded = np.array([is_graded(agent) for agent in agents])[seating]
        spots["beliefs"]["range"] = np.where(graded[:, :, None], self.grades.share, held)
        compare_all(spots, tables, self.grades)
        return spots

    def _likely(self, spots: NDArray[np.void], tables: NDArray[np.void]) -> Floats:
        """How likely each hero is to hold each grade, given what the others are known to hold."""
        seat = np.arange(spots["beliefs"].shape[1])
        rivals = (seat < tables["rules"]["players"][:, None]) & (seat != spots["hero"][:, None])
        fits = spots["beliefs"]["fits"].prod(axis=1, where=rivals[:, :, None])
        likely: Floats = fits * self.grades.share
        likely /= likely.sum(axis=1, keepdims=True).clip(1e-30)
        return likely


def _logits(agents: Sequence[tp.Agent], acting: Rows, observation: Floats, mask: Masks) -> Floats:
    """By spot, action and knot."""
    logits = np.empty((len(acting), ACTIONS, KNOTS), np.float32)
    present = np.flatnonzero(np.bincount(acting)).tolist()
    for number in present:
        agent, rows = agents[number], acting == number if present[1:] else slice(None)
        if is_graded(agent):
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
