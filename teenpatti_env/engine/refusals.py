"""Why an action was refused, in words."""

from ..actions import ACTIONS, Action
from . import calls
from .legality import REASONS, Objection
from .records import columns
from .setup import Records
from .table import Table


def refusal(tables: Records, row: int, action: int) -> str:
    """The message for an action that is not legal at this table."""
    if not 0 <= action < ACTIONS:
        return f"{action} is not an action: they are numbered 0 to {ACTIONS - 1}"
    table = columns(tables[row], Table)
    if table.over:
        return f"{Action(action).name} is illegal: the episode has ended, so reset first"
    reason = REASONS[Objection(calls.objection(tables, row, action))]
    return f"{Action(action).name} is illegal for seat {table.seat}: {reason}"
