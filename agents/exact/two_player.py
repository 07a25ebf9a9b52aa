"""A two-player game laid out for solving: its tree, its hands, and tables of numbers on them."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np
import psutil

import teenpatti_env as tp
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.checks import whole_number
from teenpatti_env.compiled import entry_point, observe_at
from teenpatti_env.core.player import AnyAgent
from teenpatti_env.core.threads import cores
from teenpatti_env.variants import VARIANTS

from ..policies.keys import Keys, betting_keys
from ..policies.tabular import CHOICES, Steps, Strategy
from ..ranges.hands import Hands, exact_classes, suitless_keys
from ..ranges.tree import MAX_DEPTH, Root, Tree, build, measure
from .showdown import PARTS, against_every_hand, removal_of
from .tabular_game import NO_TABLE, TabularGame
from .traverse import DOWN, UP, WHOLE, Job, Layout, Scratch, traverse

SEAT_0_WINS_TIES_LOSES = np.array([[1, 0], [0, 0], [0, 1]])
_BYTES_A_NODE = 8_000  # while the tree is built
_BYTES_BESIDES = 250e6  # Python, the compiler and the hands
_HARDLY = 1e-7  # a hand's reach
_BRANCHES = 24  # about: enough to share out among threads, and few enough to leave a short trunk


def unsolvable(rules: tp.Rules) -> str | None:
    """Why the exact method does not cover these rules, if it does not."""
    variant = VARIANTS[rules.variant]
    if rules.players != 2:
        return f"the exact method needs players=2, not {rules.players}"
    if rules.hands != 1:
        return f"the exact method covers one hand, not hands={rules.hands}"
    if rules.suits_break_ties:
        return "the exact method does not cover suits_break_ties, under which suits are not alike"
    if variant.turn_up or variant.cards != 3:
        return f"the exact method does not cover variant {rules.variant}, which changes the deal"
    return None


class TooBig(ValueError):
    """The game does not fit."""


def check_memory(root: Root, tables: float) -> float:
    """The bytes that this many float32 tables of the game need, or `TooBig`."""
    free, hands = free_memory(), len(exact_classes(root.rules))
    size = measure(root, most_seen=4 * free / hands)
    numbers = size.seen_actions * hands + size.blind_actions
    needed = 4 * tables * numbers + _BYTES_A_NODE * size.nodes + _BYTES_BESIDES
    if needed > free:
        about = "about" if size.complete else "more than"
        raise TooBig(
            f"this game has {about} {size.nodes:,.0f} decision nodes and needs {about}"
            f" {needed / 1e9:,.1f} GB of memory, but {free / 1e9:.1f} GB is free:"
            " lower pot_limit or ranks"
        )
    if not size.complete:
        raise TooBig(f"a hand can last over {MAX_DEPTH:,} moves here: lower pot_limit")
    return needed


def free_memory() -> float:
    free = float(psutil.virtual_memory().available)
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        free = min(free, float(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free


class TwoPlayerGame(TabularGame):
    """An information set is one of the `exact_classes`, or all of them while blind."""

    def __init__(self, root: Root, tables: float, threads: int | None = None) -> None:
        """Refuses a game that the exact method does not cover, or whose `tables` would not fit."""
        if reason := unsolvable(root.rules):
            raise ValueError(reason)
        if threads is not None:
            whole_number("threads", threads, 1, 256)
        self.bytes_needed = check_memory(root, tables)
        self.hands = hands = exact_classes(root.rules)
        tree, records = build(root, SEAT_0_WINS_TIES_LOSES)
        seen = tree.seen[np.arange(len(tree.seat)), tree.seat]
        super().__init__(root, tree, records, np.where(seen, len(hands), 1))
        self.ranges = np.ones((2, len(hands)), np.float32)
        for seat, likelihood in (root.ranges or {}).items():
            self.ranges[seat] = np.bincount(hands.of, likelihood) / hands.sizes

        self._removal = removal_of(hands, 4 * root.rules.ranks)
        self._roots, depth = _branch_roots(self.tree)
        branch = np.full(len(self), -1)
        branch[self._roots] = np.arange(len(self._roots))
        self._layout = Layout(self._start, branch, self._outcomes(np.ones(len(hands), np.float32)))
        meeting = hands.share * self.ranges[0] @ self._outcomes(self.ranges[1]).sum(axis=0)
        self._deals = float(meeting) if root.ranges else 1.0  # the share of them that gets here
        threads = threads or (min(cores(), 8) if self._table_size > 100_000 else 1)
        self._scratch = [Scratch.make(depth + 2, len(self.hands)) for _ in range(threads)]

    def expected_value(self, seat: int, own: Floats, opponent: Floats) -> float:
        return self._traverse(Job(seat, own, opponent))

    def best_response(self, seat: int, opponent: Floats, best: Floats = NO_TABLE) -> float:
        return self._traverse(Job(seat, NO_TABLE, opponent, best))

    def regrets(self, own: Floats, rival: Floats) -> Floats:
        regrets = self.new_table()
        for seat in (0, 1):
            self._traverse(Job(seat, own, rival, regrets))
        return regrets

    def cfr_update(self, seat: int, regrets: Floats, average: Floats, *weights: float) -> None:
        """A seat's half of an iteration, in place. `weights` are the last three of a `Job`."""
        self._traverse(Job(seat, regrets, regrets, regrets, average, *map(np.float32, weights)))

    def _traverse(self, job: Job) -> float:
        """The seat's value: down the trunk, through the branches in threads, and up again."""
        game = self.tree, self._layout, self._removal, job
        reaches, values = np.zeros((2, len(self._roots), len(self.hands)), np.float32)
        reaches[0] = self.ranges[1 - job.seat]
        traverse(*game, self._scratch[0], DOWN, 0, reaches, values)
        waiting = iter(self._roots[1:][reaches[1:].any(axis=1)].tolist())

        def traverse_branches(scratch: Scratch) -> None:
            for root in waiting:
                traverse(*game, scratch, WHOLE, root, reaches, values)

        # Threads that outlived the call would hang a forked child.
        with ThreadPoolExecutor(len(self._scratch)) as pool:
            helpers = [pool.submit(traverse_branches, scratch) for scratch in self._scratch[1:]]
            traverse_branches(self._scratch[0])
            for helper in helpers:
                helper.result()
        traverse(*game, self._scratch[0], UP, 0, reaches, values)
        own = self.hands.share * self.ranges[job.seat]
        return float(values[0].astype(np.float64) @ own) / self._deals

    def acting(self, node: int) -> int:
        return int(self.tree.seat[node])

    def regret_weights(self, node: int, reach: Floats) -> Floats:
        own = reach[self.acting(node)] / np.float32(self._deals)
        weights: Floats = own * self.hands.share if self.width[node] > 1 else own[:1]
        return weights

    def hands_at(self, node: int) -> Hands:
        return self.hands.examples

    def as_agent(self, best: Floats, name: str) -> Strategy:
        return self.strategy(best, name=name)

    def _holdings(self, nodes: Rows) -> Iterator[tuple[Rows, Hands, Mapping[int, Hands]]]:
        seen = self.width[nodes] > 1
        yield nodes[seen], self.hands.examples, {}
        yield nodes[~seen], self.hands.examples.picked([0]), {}

    def strategy(self, table: Floats, compact: bool = False, name: str = "solution") -> Strategy:
        """A table as an agent: in 16 bits, or if `compact` in 8 and made to pack well."""
        first_row = self.width.cumsum() - self.width
        kind: type[np.unsignedinteger[Any]] = np.uint8 if compact else np.uint16
        steps = np.zeros((CHOICES, self.width.sum()), kind).T
        for node, reach, probabilities in self.reaches(table):
            if compact and self.width[node] > 1:  # hands that hardly get here just chaal
                hardly = reach[self.tree.seat[node]] < _HARDLY
                probabilities[:, hardly] = np.eye(CHOICES)[:, [tp.Action.CHAAL]]
            rows = slice(first_row[node], first_row[node] + self.width[node])
            steps[rows] = rounded(probabilities.T, steps.dtype)
        nodes, hands = self._keys()
        assert len(np.unique(nodes)) == len(self), "observations must tell the nodes apart"
        return Strategy(nodes, first_row, hands, steps, name)

    def table_of(self, agent: AnyAgent) -> Floats:
        if not self.made(agent):
            return super().table_of(agent)
        table = self.new_table()
        for node, first in enumerate(agent.first_row):
            rows = agent.table[first : first + self.width[node]]
            if rows[:, ~self.legal[node]].any():
                raise agent.other_game()
            self.at(table, node)[:] = rows.T[self.legal[node]]
        return table

    def made(self, agent: AnyAgent) -> TypeGuard[Strategy]:
        """Whether it is a strategy in this game's own order, which is far quicker to read."""
        stored = (agent.nodes, agent.hands) if isinstance(agent, Strategy) else ()
        return bool(stored) and all(map(np.array_equal, stored, self._keys()))

    def _keys(self) -> tuple[Keys, Keys]:
        observation = observe_at(self.nodes.tables, np.arange(len(self)))[1]
        return betting_keys(observation), suitless_keys(self.hands.examples.cards)

    def action_values(self, node: int, reach: Floats, opponent: Floats) -> tuple[Floats, Floats]:
        """At one node, given the opponent's `reach` of it, for a seat that plays its best after.

        Returns its counterfactual values by action and hand, and the reach that is weaker than
        each hand, equal and stronger.
        """
        branch = np.full(len(self), -1)
        branch[node] = 0
        game = self.tree, self._layout._replace(branch=branch), self._removal
        job = Job(int(self.tree.seat[node]), NO_TABLE, opponent)
        work = Scratch.make(len(self._scratch[0].node), len(self.hands))
        traverse(*game, job, work, WHOLE, node, reach[None], np.zeros_like(reach[None]))
        return work.values[0], self._outcomes(reach)

    def _outcomes(self, reach: Floats) -> Floats:
        outcomes = np.zeros((3, len(reach)), np.float32)
        against_every_hand(self._removal, reach, np.zeros(PARTS), outcomes)
        return outcomes


def _branch_roots(tree: Tree) -> tuple[Rows, int]:
    """Node 0, then the nodes where the trunk ends, largest branch first; and the depth."""
    size, height = np.ones(len(tree.seat), np.int64), np.zeros(len(tree.seat), np.int64)
    parents, actions = np.nonzero(tree.child >= 0)
    children = tree.child[parents, actions]
    for parent, child in zip(parents[::-1].tolist(), children[::-1].tolist(), strict=True):
        size[parent] += size[child]
        height[parent] = max(height[parent], height[child] + 1)
    most = size[0] / _BRANCHES
    roots = children[(size[parents] > most) & (size[children] <= most) & (size[children] > 1)]
    return np.append(0, roots[np.argsort(-size[roots], kind="stable")]), int(height[0])


def rounded(probabilities: Floats, dtype: np.dtype[Any]) -> Steps:
    """Rows of probabilities in whole steps that still add up to one. Zero stays zero."""
    steps = np.empty(probabilities.shape, np.int64)
    _round(np.ascontiguousarray(probabilities, np.float32), np.iinfo(dtype).max, steps)
    return steps.astype(dtype)


@entry_point
def _round(probabilities: Any, whole: int, steps: Any) -> None:
    for row in range(len(probabilities)):
        left, likeliest = whole, 0
        for action in range(probabilities.shape[1]):
            steps[row, action] = int(probabilities[row, action] * whole + 0.5)
            left -= steps[row, action]
            if probabilities[row, action] > probabilities[row, likeliest]:
                likeliest = action
        steps[row, likeliest] += left
