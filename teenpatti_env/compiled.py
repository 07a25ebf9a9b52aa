"""The engine's records and moves, for algorithms that are compiled with Numba themselves.

Nothing here checks its arguments. Fields keep their names from one release to the next, but
not their places in a record.
"""

from .engine.batches import observe_at, observe_many
from .engine.compiling import entry_point, inlined
from .engine.dealing import SHUFFLE_VERSION, scramble
from .engine.episode import move
from .engine.fields import OBSERVATION, Observation, ObservedSeat
from .engine.memory import copy
from .engine.ranking import strength_name, worth
from .engine.records import Stored, columns, dtype_of
from .engine.setup import Records, take
from .engine.showdown import can_win, layer_top, settle
from .engine.table import (
    ALL_IN,
    BETTING,
    NOBODY,
    PACKED,
    SITTING_OUT,
    TABLE,
    Count,
    Scaled,
    Table,
    in_hand,
    seats,
    to_act,
)

__all__ = [
    "ALL_IN",
    "BETTING",
    "NOBODY",
    "OBSERVATION",
    "PACKED",
    "SHUFFLE_VERSION",
    "SITTING_OUT",
    "TABLE",
    "Count",
    "Observation",
    "ObservedSeat",
    "Records",
    "Scaled",
    "Stored",
    "Table",
    "can_win",
    "columns",
    "copy",
    "dtype_of",
    "entry_point",
    "in_hand",
    "inlined",
    "layer_top",
    "move",
    "observe_at",
    "observe_many",
    "scramble",
    "seats",
    "settle",
    "strength_name",
    "take",
    "to_act",
    "worth",
]
