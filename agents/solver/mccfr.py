"""Monte Carlo CFR over ranges, for small pots, spots and locks that the exact method cannot take.

It is the sampled traversal of `ranges/`, with regret matching in place of a network:

    on every thread, until the time is up:
        take some roots, each with a hero and another seat that explores its blind bets
        sample a tree from each, to value the hero's every move with every bucket   # descent.py
        at the rivals' nodes:  average += age ^ 2 * their reach of each action
        at the hero's nodes:   regret = regret, faded if negative, + age * (action's value - node's)
        give their own regrets to the finer keys that have come up often enough     # regrets.py
    the solution is the average, normalised

Lanctot et al., 2009, with the linear weights of Brown and Sandholm, 2019. A match is solved hand by
hand, for the chips, from stacks that are level and far apart.
"""

import math
import time
from dataclasses import replace
from itertools import cycle
from threading import Lock
from typing import Any

import numpy as np

from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import BETTING, NOBODY, observe_at
from teenpatti_env.core.threads import cores, share
from teenpatti_env.rules import MAX_PLAYERS, deepest_pot

from ..learners.settings import SMALL_POT
from ..policies.abstraction import SLOT_OF, SLOTS, keys_of
from ..policies.network import Tensors
from ..policies.sampled import SampledStrategy, line_keys, rounded
from ..ranges.buckets import buckets_of
from ..ranges.expand import ON_POLICY, backup
from ..ranges.hands import BUCKETS, EXAMPLES, bucket_classes
from ..ranges.nodes import compare_all
from ..ranges.openings import Openings
from ..ranges.policy import ONLY, Nodes, by_example
from ..ranges.traversal import line_to
from ..seeds import Purpose, stream
from .descent import MOST_NODES, Iteration, Waiting, Work, descend, place_of
from .regrets import STORED, Regrets, index, learn, refine
from .solution import Effort, Solution
from .subgame import Subgame

_MOST_THREADS = 16  # beyond which they only wait for the GIL
_ROOTS = 1024  # that the threads take their trees from, for a round of work
_ROUND = 1 << 18  # nodes for each thread, between reports
# Nodes that are sampled between updates: few stay in the processor's cache, but Python has to ask
# a locked agent about every level of them.
_BATCH, _LOCKED_BATCH = 2000, MOST_NODES // 4
_NO_ANSWERS = np.zeros((0, ACTIONS, BUCKETS), np.float32)


class SampledSolver:
    def __init__(self, subgame: Subgame, effort: Effort) -> None:
        self.subgame, self.effort, self.iterations, self.seconds = subgame, effort, 0, 0.0
        self.root, rules = subgame.root, subgame.root.rules
        even = deepest_pot(rules) <= SMALL_POT
        self.buckets, self._examples = buckets_of(rules, even), bucket_classes(rules, even).examples
        self.table, self.used, self.nodes = Regrets.empty(), 1, 0
        self._first = self.root.table().records
        self._locked = {
            int(place_of(self._first[0], x)): each for x, each in subgame.locked.items()
        }
        self._openings = Openings(rules) if rules.chips and not self.root.view else None
        self._work = [Work.make() for _ in range(effort.threads or min(cores(), _MOST_THREADS))]
        self._lock = Lock()

    def warm_up(self) -> None:
        rng = np.random.default_rng(0)
        spare = SampledSolver(self.subgame, replace(self.effort, threads=1))
        spare._iterate(spare._work[0], spare._roots(rng).part(0, 1), rng)

    def work(self, seconds: float) -> None:
        """A round on every thread, or as much of one as there is time for."""
        deadline, threads = time.monotonic() + min(seconds, 1.0), len(self._work)
        goal = min(self.nodes + threads * _ROUND, self.effort.steps or math.inf)
        seeds = stream(self.effort.seed, Purpose.SOLVING, self.iterations).spawn(threads)

        def sample(thread: int, _: int) -> None:
            rng = np.random.default_rng(seeds[thread])
            roots, taken = self._roots(rng), 0
            while self.nodes < goal and (self.effort.steps or time.monotonic() < deadline):
                size = (self.nodes + 1000) / (self.iterations + 1)
                trees = math.ceil(min((_LOCKED_BATCH if self._locked else _BATCH) / size, _ROOTS))
                taken = taken if taken + trees <= _ROOTS else 0
                self._iterate(self._work[thread], roots.part(taken, taken + trees), rng)
                taken += trees

        share(sample, threads, threads)

    def is_done(self) -> bool:
        return self.nodes >= (self.effort.steps or math.inf)

    def progress(self) -> tuple[float, str]:
        note = f"iteration {self.iterations:,}, with regrets at {self.used - 1:,} nodes"
        return self.nodes / (self.effort.steps or math.inf), note

    def solution(self) -> Solution:
        # The moves that led to a spot may be rare, and need finer steps to give its ranges again.
        steps: type[np.unsignedinteger[Any]] = np.uint16 if self.subgame.before else np.uint8
        keys, rows = (
            [self.table.keys[: self.used]],
            [rounded(self.table.average[: self.used], steps)],
        )
        by_place, examples = bool(self._locked), self._examples
        for node, player in self.subgame.before:
            keys.append(line_keys(keys_of(*observe_at(node.tables, ONLY)[1:], by_place)))
            answers = by_example(player, node, ONLY, examples, EXAMPLES, np.random.default_rng(0))
            rows.append(rounded(np.eye(SLOTS, dtype=np.float32)[:, SLOT_OF] @ answers, steps))
        distinct, first = np.unique(np.concatenate(keys), return_index=True)
        root = observe_at(self._first, ONLY)[1][0]
        table = np.concatenate(rows)[first]
        agent = SampledStrategy(distinct, table, self.buckets.bounds, root, by_place)
        return Solution(agent, self.iterations, self.seconds, self.subgame, self.effort)

    def state(self) -> Tensors:
        kept = {name: getattr(self.table, name)[: self.used] for name in STORED}
        return kept | {"nodes": np.array(self.nodes)}

    def restore(self, state: Tensors) -> None:
        self.used, self.nodes = len(state["keys"]), int(state["nodes"])
        for name in STORED:
            getattr(self.table, name)[: self.used] = state.pop(name)
        index(self.table, self.used)

    def _roots(self, rng: np.random.Generator) -> Waiting:
        """Each has a hero, and an explorer among the other seats that are betting."""
        roots = Waiting.of(_ROOTS)
        with self._lock:  # every thread's openings are dealt at the same tables
            dealt = self._openings.deal(_ROOTS, rng) if self._openings else [self._first] * _ROOTS
        roots.tables.view(np.uint8)[:] = np.concatenate([each.view(np.uint8) for each in dealt])
        draws = rng.random((_ROOTS, MAX_PLAYERS)) + (roots.tables["hand"]["status"] == BETTING)
        nodes, (*_, explorer, hero) = roots.nodes, draws.argsort(axis=1).T
        nodes["hero"], nodes["explorer"], nodes["reach"] = hero, explorer, 1
        nodes["tree"] = nodes["plays_out"] = 0
        nodes["beliefs"]["range"] = self.root.by_bucket(self.buckets)
        compare_all(nodes, roots.tables, self.buckets)
        roots.trails["weight"] = roots.trails["width"] = 1
        return roots

    def _iterate(self, work: Work, roots: Waiting, rng: np.random.Generator) -> None:
        trees, table, buckets = len(roots.nodes), self.table, self.buckets
        roots.nodes["edge"] = np.arange(trees)
        work.edges["parent"][:trees], work.edges["gain"][:trees] = NOBODY, 0
        key, locked = np.uint64(rng.integers(1 << 63)), sum(1 << place for place in self._locked)
        iteration = Iteration(key, (self.nodes + _BATCH) / 1e6, locked)
        starts, answers, counts = roots, _NO_ANSWERS, (trees, 0)
        parking = cycle(work.parking)  # one is read while the other is filled
        while True:
            parked = next(parking)
            waiting, counts = descend(
                starts, answers, parked, counts, iteration, table, buckets, work
            )
            if not waiting:
                break
            starts = parked.part(0, waiting)
            answers = self._ask_locked(starts, work, rng)

        edges, decisions = work.edges[: counts[0]], work.decisions[: counts[1]]
        backup(edges, decisions, ON_POLICY, buckets)
        learnt = table, decisions, work.visits, buckets.share, iteration.age
        learn(*learnt)
        with self._lock:
            self.used = refine(*learnt, self.used, work.room.policy[0])
            self.nodes, self.iterations = self.nodes + len(edges), self.iterations + trees

    def _ask_locked(self, waiting: Waiting, work: Work, rng: np.random.Generator) -> Floats:
        tables, edges = waiting.tables, waiting.nodes["edge"]
        nodes = Nodes(
            self.root.rules, tables, lambda row: line_to(work.edges, edges[row], self.root.line)
        )
        answers = np.empty((len(tables), ACTIONS, BUCKETS), np.float32)
        places = place_of(tables, tables["seat"])
        for place, agent in self._locked.items():
            if len(rows := np.flatnonzero(places == place)):
                with self._lock:  # a user's agent may not be safe in threads
                    answers[rows] = by_example(agent, nodes, rows, self._examples, 1, rng)
        return answers
