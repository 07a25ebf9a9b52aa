"""What Python calls. Tables come as an array of records, even when there is one."""

from collections.abc import Sequence
from typing import Any

from ..actions import ACTIONS
from . import legality
from .compiling import clear, entry_point
from .episode import finish_hand, hand_out_rewards, move, seat_players, start_hand
from .fields import Observation
from .observing import observe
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
    """Play one action at each of these tables; results go to their rows of the last three.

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
            hand_ended[row] = True
            finish_hand(table)
            if table.over:
                terminated[row] = True
                hand_out_rewards(table, rewards[row])
                if not autoreset:
                    break
                seat_players(table)
                table.fixed_deals = 0
            start_hand(table, ranking, fixed[row])
        if hand_ended[row] and not terminated[row]:
            hand_out_rewards(table, rewards[row])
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
