"""What a policy does at a node with every hand that it might hold.

The solver, the sampled traversal, beliefs and reviews all ask through `by_hand`.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeGuard

import numpy as np

import teenpatti_env as tp
from teenpatti_env.actions import ACTIONS
from teenpatti_env.agent import ask
from teenpatti_env.arrays import Floats, Rows
from teenpatti_env.compiled import Records, Table, columns, observe_at, take
from teenpatti_env.core.recall import Recall, recalls
from teenpatti_env.core.view import in_turn, latest_asker

from ..policies.network import Network, bucket_of
from ..policies.sampled import SampledStrategy
from .buckets import is_bucketed
from .hands import BUCKETS, EXAMPLES, Hands

Line = tuple[tp.Move, ...]
"""A hand's moves so far."""

ONLY = np.zeros(1, np.int64)  # the rows of one table

_QUESTIONS_AT_ONCE = 1024
_SELDOM_PACKS = np.array([0.3, 2, 3, 0.7, 0.5, 2, 1, 1], np.float32)


class Nodes(NamedTuple):
    """Decisions in the public tree, a row each."""

    rules: tp.Rules
    tables: Records
    line: Callable[[int], Line]
    """A row's moves so far. Only a policy with full recall needs them."""
    last_hand: tp.Outcome | None = None


def after(line: Line, seat: int, action: int, lost: bool) -> Line:
    """With one more move. `lost` is whether the seat lost a sideshow by accepting it."""
    loser = (seat if lost else latest_asker(line)) if action == tp.Action.ACCEPT else None
    return (*line, tp.Move(seat, tp.Action(action), loser=loser))


def by_hand(
    agent: tp.Agent,
    nodes: Nodes,
    rows: Rows,
    hands: Hands,
    others: Mapping[int, Hands] | None = None,
) -> Floats:
    """`(rows, ACTIONS, hands)`, for the seat to act. `hands` is `(hands,)` or `(rows, hands)`.

    `others` has the hands that go with those in other seats, for a seat that won a sideshow.
    """
    same_turn_up = (hands.turn_up == nodes.tables["hand"]["turn_up"][rows[0]]).all()
    if reads_no_cards(agent) and hands.percentile.ndim == 1 and same_turn_up:
        answers = agent.by_bucket(*observe_at(nodes.tables, rows)[1:])
        return answers.take(bucket_of(hands.percentile, agent.bounds), axis=2)

    shape = len(rows), hands.percentile.shape[-1]
    answers = np.empty((shape[0] * shape[1], ACTIONS), np.float32)
    for start in range(0, len(answers), _QUESTIONS_AT_ONCE):
        questions = np.arange(start, min(start + _QUESTIONS_AT_ONCE, len(answers)))
        node, number = places = np.divmod(questions, shape[1])
        copies, each = take(nodes.tables, rows[node]), questions - start
        table = columns(copies, Table)
        for seat, held in [(table.seat, hands), *(others or {}).items()]:
            held = held.picked(places if held.percentile.ndim == 2 else number)
            # An observation reads only the hands that it knows, so the rest may clash with these.
            table.hand.cards[each, seat, : held.cards.shape[1]] = held.cards
            table.hand.percentile[each, seat], table.hand.turn_up = held.percentile, held.turn_up
        answers[questions] = _ask(agent, nodes, rows[node], copies, each)
    return answers.reshape(*shape, ACTIONS).transpose(0, 2, 1)


def by_example(
    agent: tp.Agent,
    nodes: Nodes,
    rows: Rows,
    examples: Hands,
    times: int,
    rng: np.random.Generator,
) -> Floats:
    """The mean answer for a hand from each of so many equal parts of a bucket."""
    if is_bucketed(agent) and len(rows):  # it is as quick to answer for them all
        pairs = bucket_of(examples.percentile, agent.bounds) * BUCKETS + np.arange(BUCKETS)[:, None]
        shares = (np.bincount(pairs.ravel(), minlength=BUCKETS**2) / EXAMPLES).astype(np.float32)
        by_bucket = agent.by_bucket(*observe_at(nodes.tables, rows)[1:])
        mean: Floats = by_bucket @ shares.reshape(BUCKETS, BUCKETS)
        return mean
    picks = ((np.arange(times) + rng.random((len(rows), 1))) / times * EXAMPLES).astype(np.int64)
    seen = nodes.tables["betting"]["seen"][rows, nodes.tables["seat"][rows]] != 0
    answers = np.empty((len(rows), ACTIONS, BUCKETS), np.float32)
    for some, buckets, each in ((seen, BUCKETS, times), (~seen, 1, 1)):  # blind: one for all
        if some.any():
            places = np.arange(buckets).repeat(each), np.tile(picks[some, :each], buckets)
            found = by_hand(agent, nodes, rows[some], examples.picked(places))
            answers[some] = found.reshape(-1, ACTIONS, buckets, each).mean(axis=3)
    return answers


def as_dealt(agent: tp.Agent, nodes: Nodes, rows: Rows) -> Floats:
    """`(rows, ACTIONS)`, with the cards that are on the tables."""
    return _ask(agent, nodes, rows, nodes.tables, rows)


def _ask(agent: tp.Agent, nodes: Nodes, rows: Rows, tables: Records, places: Rows) -> Floats:
    """At these places of `tables`, which stand at these rows of the nodes."""
    seats, observation, mask = observe_at(tables, places)
    if recalls(agent):
        distinct, node = np.unique_inverse(rows)
        to_act = nodes.tables["seat"]
        lines = [in_turn(nodes.line(row), int(to_act[row])) for row in distinct.tolist()]
        recall = Recall.of(nodes.rules, lines, nodes.last_hand)
        each = np.arange(len(rows))
        observation = recall.take(node).extend(take(tables, places), each, seats, observation)
    return ask(agent, observation, mask)


def reads_no_cards(agent: object) -> TypeGuard[Network | SampledStrategy]:
    """Whether it knows a hand only by its bucket, and answers for them all at once."""
    return type(agent) is SampledStrategy or (type(agent) is Network and agent.is_public)


def tells_suits_apart(agent: object, rules: tp.Rules) -> bool:
    """Whether renaming the suits changes its play, in a sample. Only full recall shows them."""
    if not recalls(agent) or not isinstance(agent, tp.Agent):
        return False
    tables, rng = tp.Tables(256, rules, seed=0, observation="recall"), np.random.default_rng(0)
    turn = tables.reset()
    for _ in range(40):
        renamed = turn.observation.copy()
        cards = tp.recall_fields(renamed, rules)["cards"].reshape(len(tables), -1, 13, 4)
        cards[:] = cards[..., rng.permutation(4)]
        one, other = (ask(agent, each, turn.action_mask) for each in (turn.observation, renamed))
        if not np.allclose(one, other, rtol=0, atol=1e-5):
            return True
        turn = tables.step(tp.sample_actions(turn.action_mask * _SELDOM_PACKS, rng))
    return False
