"""What Python calls. Tables come as an array of records, even when there is one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..actions import ACTIONS, Action
from . import legality
from .compiling import clear, entry_point
from .episode import finish_hand, hand_out_rewards, move, seat_players, start_hand
from .fields import OBSERVATION, OBSERVATION_SIZE, Observation
from .legality import REASONS, Objection
from .observing import observe
from .records import columns
from .setup import Records
from .table import NOBODY, Table

# What the calls for one table return in place of the next seat.
HAND_ENDED, EPISODE_ENDED, REFUSED = -1, -2, -3


@entry_point
def restart_many(tables: Sequence[Table], rows: Any, ranking: Any, fixed: Any) -> None:
    """Start an episode at each of these tables. Everyone can afford the first boot."""
    for row in rows:
        clear(tables[row].last_hand)  # autoreset keeps it, or no final hand could be seen
        seat_players(tables[row])
        start_hand(tables[row], ranking, fixed[row])


@entry_point
def deal_with_stacks(
    tables: Sequence[Table], rows: Any, stacks: Any, ranking: Any, fixed: Any
) -> None:
    """Go on to a second hand with these chips, of which two seats have more than the boot."""
    for place, row in enumerate(rows):
        for seat in range(stacks.shape[1]):
            tables[row].chips[seat] = stacks[place, seat]
        tables[row].hands_played = 1  # so that the deal passes to a seat that has chips
        start_hand(tables[row], ranking, fixed[row])


@entry_point
def play_many(
    tables: Sequence[Table],
    rows: Any,
    actions: Any,
    ranking: Any,
    fixed: Any,
    autoreset: bool,
    rewards: Any,
    hand_ended: Any,
    terminated: Any,
) -> int:
    """Play one action at each of these tables; the last three have a row for each.

    If an action is illegal, nothing moves and its place is returned. Otherwise -1 is.
    """
    for place in range(len(rows)):
        action = actions[place]
        if not (0 <= action < ACTIONS and tables[rows[place]].legal >> action & 1):
            return place
    for place, row in enumerate(rows):
        table = tables[row]
        move(table, actions[place])
        while table.hand.ending:
            hand_ended[place] = True
            finish_hand(table)
            if table.over:
                terminated[place] = True
                hand_out_rewards(table, rewards[place])
                if not autoreset:
                    break
                seat_players(table)
                table.fixed_deals = 0
            start_hand(table, ranking, fixed[row])
        if hand_ended[place] and not terminated[place]:
            hand_out_rewards(table, rewards[place])
    return -1


@entry_point
def observe_many(
    tables: Sequence[Table], rows: Any, seats: Any, views: Sequence[Observation], masks: Any
) -> None:
    """Observe a seat at each of these tables. `NOBODY` is replaced by the seat to act."""
    for place, row in enumerate(rows):
        table = tables[row]
        if seats[place] == NOBODY:
            seats[place] = table.seat
        observe(table, seats[place] & 7, views[place])
        legal = table.legal if seats[place] == table.seat else 0
        for action in range(ACTIONS):
            masks[place, action] = legal >> action & 1


def observe_at(
    tables: Records, rows: NDArray[np.int64], seats: NDArray[np.int64] | None = None
) -> tuple[NDArray[np.int64], NDArray[np.float32], NDArray[np.int8]]:
    """The seats (by default those to act), their observations and their masks, in new arrays."""
    seats = np.full(len(rows), NOBODY, np.int64) if seats is None else seats
    observation = np.empty((len(rows), OBSERVATION_SIZE), np.float32)
    masks = np.empty((len(rows), ACTIONS), np.int8)
    observe_many(tables, rows, seats, np.frombuffer(observation, OBSERVATION), masks)
    return seats, observation, masks


@entry_point
def play_one(tables: Sequence[Table], action: int) -> tuple[int, int]:
    """Play an action, stopping at the end of the hand. Returns what is next and the chips paid."""
    table = tables[0]
    if not table.legal >> action & 1:
        return REFUSED, 0
    pot = table.hand.pot
    move(table, action)
    if not table.hand.ending:
        return table.seat, table.hand.pot - pot
    finish_hand(table)
    return EPISODE_ENDED if table.over else HAND_ENDED, table.hand.pot - pot


@entry_point
def deal_one(tables: Sequence[Table], first: bool, ranking: Any, fixed: Any) -> int:
    """Start the next hand, or an episode's first. Returns what is next."""
    table = tables[0]
    if first:
        clear(table.last_hand)
        seat_players(table)
    start_hand(table, ranking, fixed)
    if not table.hand.ending:
        seat: int = table.seat
        return seat
    finish_hand(table)
    return EPISODE_ENDED if table.over else HAND_ENDED


@entry_point
def reward_one(tables: Sequence[Table], rewards: Any) -> None:
    hand_out_rewards(tables[0], rewards)


@entry_point
def objection(tables: Sequence[Table], row: int, action: int) -> int:
    return legality.objection(tables[row], action).value


@entry_point
def price(tables: Sequence[Table], row: int, seat: int, action: int) -> int:
    return legality.price(tables[row], seat, action)


def refusal(tables: Records, row: int, action: int) -> str:
    """The message for an action that is not legal at this table."""
    if not 0 <= action < ACTIONS:
        return f"{action} is not an action: they are numbered 0 to {ACTIONS - 1}"
    table = columns(tables[row], Table)
    if table.over:
        return f"{Action(action).name} is illegal: the episode has ended, so reset first"
    reason = REASONS[Objection(objection(tables, row, action))]
    return f"{Action(action).name} is illegal for seat {table.seat}: {reason}"
