"""A best response in the well-travelled part of the public tree, and the leaks that it uses.

It is the sampled traversal with another choice of nodes (compare Lisý and Bowling's local best
response, 2017, which also bounds exploitability from below):

    priority = the rivals' reach, halved for each move that the attacker would not have made
    keep every node whose priority is above a threshold, and others in proportion
    at the attacker's nodes far above the threshold, take the best move for each bucket
    below, play as its network does: the best of several noisy values would be no move at all
    lower the threshold and start again, while there is time
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from threading import Event
from typing import Any, NamedTuple, TypeVar

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Records
from teenpatti_env.rules import MAX_PLAYERS

from ..exact.leaks import Decision, Leak, Spot, costliest
from ..policies.keys import node_keys
from ..policies.network import Network
from ..policies.walked import UNTRIED, WalkedResponse
from ..ranges.buckets import buckets_of, is_bucketed
from ..ranges.expand import BEST, ON_POLICY
from ..ranges.hands import EXAMPLES, bucket_classes
from ..ranges.levels import Sampling
from ..ranges.sampling import Exploration
from ..ranges.traversal import Batch, Roots, Traversal, line_to
from ..ranges.tree import Root

T = TypeVar("T")
Watch = Callable[[int], None]

MARGIN = 100  # between the priority from which a move is chosen and that below which nodes drop
MOST_NODES = 600_000  # of one tree, which then takes up to 700 MB; two may be in memory

_FIRST_THRESHOLD, _LAST_THRESHOLD = 1e-3, 1e-12
_FIRST_NODES = 50_000  # of one tree; where hands run long, the first threshold rises to keep to it
_NODES_A_SECOND = 50_000  # or fewer than that, where all the first trees would outlast the time
_MOST_GROWTH = 8  # of the nodes, from one walk to the next


class Limit(NamedTuple):
    seconds: float = math.inf
    nodes: float = math.inf
    """Of the last and largest walk."""


class Walk(NamedTuple):
    agent: WalkedResponse
    value: float
    """In the tree, in boots a hand. Only real play tells what the agent wins."""
    nodes: int


class _Spent(Exception):
    pass


class Walker:
    """Walks against copies of `target`. Once `abandoned` is set, its threads give up."""

    def __init__(
        self,
        target: tp.Agent,
        rules: tp.Rules,
        seed: np.random.SeedSequence,
        pool: Executor,
        abandoned: Event,
    ) -> None:
        self._target, self._rules, self._seed = target, rules, seed
        self._pool, self._abandoned = pool, abandoned
        # It takes the target's buckets, which can then answer for all of them at once.
        even = is_bucketed(target) and target.even_buckets
        self._classes, self._buckets = bucket_classes(rules, even), buckets_of(rules, even)

    def respond(
        self, network: Network, limit: Limit, report: Callable[[str], None] = lambda note: None
    ) -> list[Walk]:
        """Ever larger walks, in which `network` attacks from each seat."""
        share, seats = self._classes.share, range(self._rules.players)
        buckets = np.flatnonzero(share)
        strengths = self._classes.examples.percentile.mean(axis=1)[buckets]

        def from_seat(seat: int, threshold: float, watch: Watch) -> tuple[Batch, int]:
            batch = self._traverse(seat, network, seat, BEST, threshold, watch)
            return batch._replace(edges=batch.edges[:0].copy()), len(batch.edges)

        def walk(threshold: float, watch: Watch) -> tuple[Walk, int]:
            found = list(self._pool.map(lambda seat: from_seat(seat, threshold, watch), seats))
            batches, nodes = [batch for batch, _ in found], sum(count for _, count in found)
            keys = np.concatenate([batch.read for batch in batches])
            reach = np.concatenate([batch.decisions["reach"] for batch in batches])
            advantages = np.concatenate([_advantages(batch.decisions, share) for batch in batches])
            likeliest = np.argsort(-reach, kind="stable")  # of the lines that share a key
            keys, first = np.unique(keys[likeliest], return_index=True)
            chosen = advantages[likeliest[first]][..., buckets]
            report(f"walked {nodes:,} nodes")
            value = float(np.mean([batch.earned for batch in batches]))
            return Walk(WalkedResponse(network, keys, strengths, chosen), value, nodes), nodes

        return deepen(walk, len(seats), limit, self._abandoned)

    def leaks(self, response: tp.Agent, limit: Limit, count: int = 5) -> list[Leak]:
        """The target's costliest decisions, with the response in each other seat in turn."""
        seats = range(self._rules.players)
        pairs = [(seat, attacker) for attacker in seats for seat in seats if seat != attacker]

        def between(seat: int, attacker: int, *depth: Any) -> tuple[list[Leak], int]:
            batch = self._traverse(seat, response, attacker, ON_POLICY, *depth)
            return self._leaks(batch, seat, attacker, count), len(batch.edges)

        def walk(threshold: float, watch: Watch) -> tuple[list[Leak], int]:
            found = list(self._pool.map(lambda pair: between(*pair, threshold, watch), pairs))
            leaks = [leak for some, _ in found for leak in some]
            return sorted(leaks, key=lambda leak: -leak.cost)[:count], sum(n for _, n in found)

        return deepen(walk, len(pairs), limit, self._abandoned)[-1]

    def _traverse(
        self,
        hero: int,
        response: tp.Agent,
        attacker: int,
        play: int,
        threshold: float,
        watch: Watch,
    ) -> Batch:
        """The hero's values, with `response` in the attacker's seat and the target in the rest."""
        table = tp.Tables(1, self._rules, self._seed)
        table.restart()
        agents, seating = [self._target, response], np.eye(MAX_PLAYERS, dtype=np.int64)[attacker]
        roots = Roots(table.records, np.array([hero]), seating[None], Root(self._rules))
        decide_above = min(MARGIN * threshold, 0.99)  # the hand's first move, at least
        sampling = Sampling(Exploration(keep_above=threshold), play=play, decide_above=decide_above)
        traversal = Traversal(self._buckets, sampling, self._classes.examples)
        rng = np.random.default_rng(self._seed)
        return traversal.play(roots, agents, rng, node_keys, watch)

    def _leaks(self, batch: Batch, seat: int, attacker: int, count: int) -> list[Leak]:
        decisions, strengths = batch.decisions, self._classes.examples.strength[:, EXAMPLES // 2]
        holding = decisions["range"] * decisions["reach"][:, None] / self._rules.players
        values = _values(decisions, self._classes.share)
        played = decisions["probabilities"] * holding[:, None]

        def describe(place: int) -> Spot:
            line = line_to(batch.edges, decisions["edge"][place])
            return Spot(seat, line, strengths if decisions["seen"][place] else None, attacker)

        each = map(Decision, range(len(decisions)), values, played)
        return costliest(each, describe, self._rules, count)


def deepen(
    walk: Callable[[float, Watch], tuple[T, int]], trees: int, limit: Limit, abandoned: Event
) -> list[T]:
    """Walk at falling thresholds. There is always one walk, whatever the limit."""
    deadline, threshold = time.monotonic() + limit.seconds, _FIRST_THRESHOLD
    results: list[T] = []
    before, power = (0.0, 0), 0.8  # nodes grow as about this power of the threshold's fall
    first_nodes = min(_FIRST_NODES, _NODES_A_SECOND * limit.seconds / trees)

    def watch(nodes: int) -> None:
        late = results and time.monotonic() > deadline + limit.seconds / 4
        most = MOST_NODES if results or threshold > 1 else first_nodes  # above 1 it is one line
        if late or abandoned.is_set() or nodes > most:
            raise _Spent

    while threshold >= _LAST_THRESHOLD:
        started = time.monotonic()
        try:
            result, nodes = walk(threshold, watch)
        except _Spent:
            if results:
                break
            threshold *= 4
            continue
        if nodes == before[1]:  # the whole tree again: no value is sampled, so choose everywhere
            with suppress(_Spent):
                result = walk(min(threshold, before[0] / MARGIN), watch)[0]
            results[-1] = result
            break
        results.append(result)
        now = time.monotonic()
        room = min(0.9 * (deadline - now) / (now - started), limit.nodes / nodes)
        if room < 1.5:
            break
        if before[1]:
            power = max(math.log(nodes / before[1]) / math.log(before[0] / threshold), 0.3)
        # A last step that takes all that is left, or else one that leaves room for another.
        growth = room if room <= _MOST_GROWTH else min(math.sqrt(room) / 1.5, _MOST_GROWTH)
        before, threshold = (threshold, nodes), threshold / growth ** (1 / power)
    return results


def _values(decisions: Records, share: Floats) -> Floats:
    """`(decisions, ACTIONS, BUCKETS)`. A blind player's are the mean over the buckets."""
    values, likely = decisions["values"], share * decisions["removal"]
    mean = np.einsum("dab,db->da", values, likely / likely.sum(axis=1, keepdims=True).clip(1e-30))
    values = np.where(decisions["seen"][:, None, None], values, mean[:, :, None])
    legal = decisions["legal"][:, None] >> np.arange(ACTIONS) & 1
    return np.where(legal[:, :, None], values, -np.inf)


def _advantages(decisions: Records, share: Floats) -> np.ndarray:
    values = _values(decisions, share)
    below_best: np.ndarray = (values - values.max(axis=1, keepdims=True)).clip(UNTRIED)
    return below_best.astype(np.float16)
