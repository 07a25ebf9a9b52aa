"""What Python calls for one table, which comes as an array of records all the same."""

from collections.abc import Sequence
from typing import Any

from ..actions import ACTIONS, Action
from . import legality
from .compiling import entry_point
from .episode import finish_hand, hand_out_rewards, move, seat_players, start_hand
from .legality import REASONS, Objection
from .memory import clear
from .records import columns
from .setup import Records
from .table import Table

# What these calls return in place of the next seat.
HAND_ENDED, EPISODE_ENDED, REFUSED = -1, -2, -3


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
