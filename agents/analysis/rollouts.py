"""What each move is worth at any table, by playing the hand out on deals drawn from the beliefs.

    draw several times the deals that can be played, and sort them by who holds the best hand
    keep an even spread of them                      # two-phase stratified sampling
    for each deal kept, for each move:
        make the move and let the agents finish the hand, with the same random draws for every move

Neighbours in that order are much alike, so the differences between them give the error.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Bools, Doubles, Floats, Rows
from teenpatti_env.cards import Cards
from teenpatti_env.compiled import (
    PACKED,
    Table,
    columns,
    entry_point,
    move,
    observe_at,
    scramble,
    settle,
    take,
)
from teenpatti_env.seeds import Seed, substream

from ..baselines import Baseline, Uniform
from ..policies.function import Bot
from ..ranges.beliefs import Beliefs
from ..ranges.policy import Line, Nodes, after, as_dealt, reads_no_cards

T = TypeVar("T")

# Work is counted, not timed, so that a seed gives the same values anywhere. A unit is one to
# three microseconds of one core.
WORK = 100_000
_A_STEP, _A_MOVE, _A_ROLLOUT, _A_DRAW = 400, 0.5, 1.5, 0.6
_A_QUESTION = {Baseline: 0.5, Uniform: 0.5, Bot: 40.0}
_A_NETWORK = 6.0
_FIRST_BATCH, _LARGEST_BATCH = 256, 4096  # deals
_DRAWN = 3  # for each that is played
_Z = 1.96  # standard errors in half of a 95% interval


class Values(NamedTuple):
    mean: Doubles
    """`(ACTIONS + 1,)`: each move's worth in boots, and last the share of the best hand."""
    covariance: Doubles
    """Of those means' errors."""


class Played(NamedTuple):
    """Each array is `(deals, moves)`."""

    boots: Doubles
    """Won from here on, less those paid."""
    all_packed: Bools
    """Whether the seat was the only one left."""
    work: float


def estimate(beliefs: Beliefs, own: tp.Agent, seed: Seed, work: float = WORK) -> Values:
    """The values for a seat that plays on as `own` would."""
    agents = beliefs.agents | {beliefs.view.seat: own}
    batches = in_batches(partial(_batch, beliefs, agents), seed, work)
    played = sum(count for count, _ in batches)
    mean = sum(count / played * values.mean for count, values in batches)
    covariance = sum((count / played) ** 2 * values.covariance for count, values in batches)
    return Values(np.asarray(mean), np.asarray(covariance))


def in_batches(
    run: Callable[[int, np.random.SeedSequence], tuple[T, float]],
    seed: Seed,
    work: float,
    sizes: tuple[int, int] = (_FIRST_BATCH, _LARGEST_BATCH),
) -> list[tuple[int, T]]:
    """Each batch's size and result, until the work is spent. `run` returns one and its work."""
    batches: list[tuple[int, T]] = []
    (least, most), spent = sizes, 0.0
    count = least
    while count >= least:
        result, cost = run(count, substream(seed, len(batches)))
        batches.append((count, result))
        spent += cost
        count = min(most, int((work - spent) / cost * count) // 2 * 2)
    return batches


def rivals_in(view: tp.View) -> list[int]:
    """The other seats that are still in the hand."""
    seats = enumerate(view.status)
    return [seat for seat, its in seats if seat != view.seat and its in ("betting", "all-in")]


def work_of_drawing(beliefs: Beliefs, count: int) -> float:
    sweeps = 1 + 2 * sum(move.loser is not None for move in beliefs.view.history)
    return float(_A_DRAW * count * (1 + len(beliefs.likelihood) ** 1.5 * sweeps))


def error(variance: Doubles | float) -> Doubles:
    """Half the width of a 95% interval."""
    errors: Doubles = _Z * np.sqrt(np.maximum(variance, 0))
    return errors


def _batch(
    beliefs: Beliefs, agents: Mapping[int, tp.Agent], count: int, seed: np.random.SeedSequence
) -> tuple[Values, float]:
    view, rng = beliefs.view, np.random.default_rng(seed)
    deals = beliefs.deals(_DRAWN * count, substream(seed, 0))
    strength = beliefs.hands(deals).strength
    rivals = rivals_in(view)
    mine, best_rival = strength[:, view.seat], strength[:, rivals].max(axis=1)
    share = (mine >= best_rival) / (1 + (strength[:, rivals] == mine[:, None]).sum(axis=1))
    order = np.lexsort([best_rival, mine, share])
    kept = order[_DRAWN * np.arange(count) + rng.integers(_DRAWN, size=count)]

    moves = [action for action in view.legal if action != tp.Action.PACK]
    boots, _, cost = play_out(beliefs, deals[kept], moves, agents, rng)
    samples = np.zeros((count, ACTIONS + 1))
    samples[:, moves], samples[:, -1] = boots, share[kept]
    apart = samples[0::2] - samples[1::2]
    covariance = apart.T @ apart / count**2 * (1 - 1 / _DRAWN) + np.cov(samples.T) / len(deals)
    mean = np.append(samples[:, :-1].mean(axis=0), share.mean())
    return Values(mean, covariance), cost + work_of_drawing(beliefs, len(deals))


def play_out(
    beliefs: Beliefs,
    deals: Cards,
    moves: Sequence[tp.Action],
    agents: Mapping[int, tp.Agent],
    rng: np.random.Generator,
    *,
    alike: Rows | None = None,
    one_round: bool = False,
) -> Played:
    """Each move with each deal, to the hand's end or, for `one_round`, the seat's next decision.

    Deals with the same number in `alike` get the same random draws.
    """
    view, table_now = beliefs.view, beliefs.like(1, autoreset=False)
    worlds = table_now.take(np.zeros(len(deals), np.int64)).with_cards(deals)
    world = np.arange(len(worlds)).repeat(len(moves))
    tables, rows = take(worlds.records, world), np.arange(len(world))
    table, rules, seat = columns(tables, Table), view.rules, view.seat
    actions = np.tile(moves, len(worlds))
    made: list[Any] = []  # by step and row: the seat, its action, and whether it is now out

    def line(row: int) -> Line:
        so_far = view.history
        for step in made:
            so_far = after(so_far, *step[row].tolist())
        return so_far

    nodes = Nodes(rules, tables, line, view.last_hand)
    luck = world if alike is None else alike[world]
    keys = rng.integers(1 << 64, size=(luck.max() + 1, rules.players), dtype=np.uint64)[luck]
    lines = np.zeros(len(world), np.uint64)  # a hash of the betting since the view
    distinct = list({id(agent): agent for agent in agents.values()}.values())
    agent_at = np.zeros(rules.players, np.int64)
    agent_at[list(agents)] = [[*map(id, distinct)].index(id(agent)) for agent in agents.values()]
    cost, seats = _A_ROLLOUT * len(rows), np.full(len(rows), seat)
    while True:
        _play(tables, rows, actions)
        packed = table.hand.status[rows, seats] == PACKED
        made.append(np.empty((len(world), 3), np.int8))
        made[-1][rows] = np.column_stack([seats, actions, packed])
        # A seat's nth bet gets the same draw in every rollout, whether or not it looked first.
        keys[rows, seats] += (2 * (actions != tp.Action.LOOK)).astype(np.uint64)
        told = actions + ACTIONS * packed + 1
        lines[rows] = scramble(lines[rows] + told.astype(np.uint64))
        rows = rows[(table.hand.ending[rows] == 0) & (table.hand.status[rows, seat] != PACKED)]
        if one_round:
            rows = rows[table.seat[rows] != seat]
        if not len(rows):
            break
        seats = table.seat[rows].astype(np.int64)
        probabilities = np.empty((len(rows), ACTIONS), np.float32)
        for number, agent in enumerate(distinct):
            if (its := agent_at[seats] == number).any():
                probabilities[its], asked = _probabilities(agent, nodes, rows[its], lines)
                cost += _A_STEP + asked * _A_QUESTION.get(type(agent), _A_NETWORK)
        seen = table.betting.seen[rows, seats].astype(np.uint64)
        draws = (scramble(keys[rows, seats] + seen) >> np.uint64(11)) * 2.0**-53
        below = probabilities.cumsum(axis=1)
        actions = (below <= (draws * below[:, -1])[:, None]).sum(axis=1)
        cost += _A_MOVE * len(rows)
    chips = table.hand.won[:, seat] - table.hand.paid[:, seat] + view.paid[seat]
    packed = table.hand.status[:, rivals_in(view)] == PACKED
    shape = len(deals), len(moves)
    return Played((chips / rules.boot).reshape(shape), packed.all(axis=1).reshape(shape), cost)


@entry_point
def _play(tables: Sequence[Table], rows: Any, actions: Any) -> None:
    """Unlike `Tables.play`, it deals no other hand, which could take the place of this one."""
    for place, row in enumerate(rows):
        move(tables[row], actions[place])
        if tables[row].hand.ending:
            settle(tables[row])


def _probabilities(agent: tp.Agent, nodes: Nodes, rows: Rows, lines: Any) -> tuple[Floats, int]:
    """An agent's probabilities at these tables, and how many questions they took."""
    if not reads_no_cards(agent):
        return as_dealt(agent, nodes, rows), len(rows)
    _, first, line, _ = np.unique_all(lines[rows])
    seats, observation, mask = observe_at(nodes.tables, rows[first])
    strength = columns(nodes.tables, Table).hand.percentile[rows, seats[line]]
    return agent.holding(strength, observation, mask, line), len(first)
