"""The table of regrets and average strategies, whose keys grow finer with use.

A node plays and learns by the finest of its keys that has a row. The next finer key gets its own
after `MATURE` visits, and starts from that one's average. Threads share the table without locks
(Hogwild: Niu et al., 2011), except to add rows.
"""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from teenpatti_env.actions import ACTIONS
from teenpatti_env.arrays import Floats
from teenpatti_env.compiled import Count, Stored, entry_point, inlined

from ..policies.abstraction import LEVELS, SLOT_OF, SLOTS
from ..policies.keys import Keys
from ..ranges.buckets import in_proportion
from ..ranges.expand import on_policy
from ..ranges.hands import BUCKETS
from ..ranges.nodes import ByBucket, Decision
from ..ranges.vectors import aligned, padded, put, total, vector, where_above

MOST_ROWS = 350_000  # of 2 KB. Resuming holds them twice, and must fit in 2 GiB
FADE = 0.85  # what a visit leaves of a negative regret, so that a move can come back
MATURE = 100  # visits
PRIOR = 10  # visits: what a new row's start counts as

_PLACES = 1 << 20  # of each hash table


class Visit:
    """What goes with one of the hero's decisions."""

    weight: ByBucket  # how much it counts
    finer: Annotated[Any, Stored(np.uint64)]  # the key after its row's, or 0
    row: Count


VISIT = padded(Visit)


class Regrets(NamedTuple):
    keys: Keys
    regrets: Floats
    average: Floats
    """These two are `(rows, SLOTS, BUCKETS)`. Row 0 stays empty, for keys that have no row."""
    rows: NDArray[np.int32]
    """A hash table of the keys' rows."""
    candidates: NDArray[np.int32]
    """Another, of keys without one: some of their bits, and their visits."""

    @classmethod
    def empty(cls) -> "Regrets":
        regrets, average = (aligned((MOST_ROWS, SLOTS, BUCKETS), make=np.zeros) for _ in range(2))
        hashed = np.zeros(_PLACES, np.int32), np.zeros((_PLACES, 2), np.int32)
        return cls(np.zeros(MOST_ROWS, np.uint64), regrets, average, *hashed)


STORED = ("keys", "regrets", "average")


@inlined
def find(table: Regrets, keys: Any) -> tuple[int, np.uint64]:
    """The row that plays for these keys, and the next finer key."""
    finer = np.uint64(0)
    for level in range(LEVELS - 1, -1, -1):
        row = table.rows[_place(table, keys[level])]
        if row:
            return row, finer
        finer = keys[level]
    return 0, finer


@inlined
def _place(table: Regrets, key: np.uint64) -> int:
    """The key's in `rows`, or the empty one that it would take."""
    place = int(np.int64(key)) & (_PLACES - 1)
    while table.rows[place] and table.keys[table.rows[place]] != key:
        place = (place + 1) & (_PLACES - 1)
    return place


@inlined
def match(weights: Any, legal: int, probabilities: Any) -> None:
    """Regret matching: from `(SLOTS, BUCKETS)` to `(ACTIONS, BUCKETS)`, by the positive weights."""
    for action in range(ACTIONS):
        if legal >> action & 1:
            put(probabilities[action], weights[SLOT_OF[action]])
    in_proportion(probabilities, legal)


@entry_point
def learn(
    table: Regrets,
    decisions: Sequence[Decision],
    visits: Sequence[Visit],
    share: Any,
    age: float,
) -> None:
    """Add each decision's regrets. A blind player's are the same for all buckets."""
    for number, decision in enumerate(decisions):
        visit, value = visits[number], on_policy(decision)
        for action in range(ACTIONS if visit.row else 0):
            if decision.legal >> action & 1:
                regret = (decision.values[action] - value) * visit.weight
                if not decision.seen:
                    regret = vector(total(regret * share))
                regrets = table.regrets[visit.row, SLOT_OF[action]]
                kept = where_above(regrets, 0, regrets, vector(regrets) * FADE)
                put(regrets, kept + regret * age)


@entry_point
def refine(
    table: Regrets,
    decisions: Sequence[Decision],
    visits: Sequence[Visit],
    share: Any,
    age: float,
    used: int,
    start: Any,
) -> int:
    """Give rows to the keys that have had enough visits. Returns how many are now in use."""
    for number, decision in enumerate(decisions):
        visit = visits[number]
        if (
            not visit.finer
            or used == len(table.keys)
            or (visit.row and not _matures(table, visit.finer))
        ):
            continue
        place = _place(table, visit.finer)
        if table.rows[place]:  # since this decision was made
            continue
        match(table.average[visit.row], decision.legal, start)
        weight = total(visit.weight * vector(share)) * age * (visit.row > 0)
        held = vector(share) if decision.seen else vector(1)
        for action in range(ACTIONS):
            if decision.legal >> action & 1:
                prior = vector(start[action]) * weight
                put(table.regrets[used, SLOT_OF[action]], prior * (PRIOR * decision.pot))
                put(table.average[used, SLOT_OF[action]], prior * held * (PRIOR * age))
        table.keys[used] = visit.finer
        table.rows[place] = used  # last, so that no other thread finds it unfinished
        used += 1
    return used


@inlined
def _matures(table: Regrets, key: np.uint64) -> bool:
    """Count a visit. Two keys that want one place wear each other down (Misra and Gries, 1982)."""
    candidate, bits = table.candidates[np.int64(key) & (_PLACES - 1)], np.int64(key) >> 32
    if not candidate[1]:
        candidate[0] = bits
    candidate[1] += 1 if candidate[0] == bits else -1
    if candidate[1] < MATURE:
        return False
    candidate[1] = 0
    return True


@entry_point
def index(table: Regrets, used: int) -> None:
    """Make the rows that were read from a file findable."""
    for row in range(1, used):
        table.rows[_place(table, table.keys[row])] = row
