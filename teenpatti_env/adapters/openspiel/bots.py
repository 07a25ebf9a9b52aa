"""Keeping OpenSpiel's C++ search bots from crashing the interpreter.

Their `step` releases the GIL and then calls into a Python game. The game cannot tell that this is
coming, so the check has to go on the bots' own classes. Other games' states pass straight through.
"""

from collections.abc import Callable
from typing import Any

import pyspiel

from .state import TeenPattiState


def guard_bots() -> None:
    _divert(pyspiel.MCTSBot, lambda bot, state: bot.step_with_policy(state)[1])  # keeps the GIL
    _divert(pyspiel.ISMCTSBot, _refuse)


def _divert(kind: Any, instead: Callable[[Any, Any], Any]) -> None:
    own = kind.step

    def step(self: Any, state: Any) -> Any:
        return (instead if isinstance(state, TeenPattiState) else own)(self, state)

    kind.step = step


def _refuse(bot: Any, state: Any) -> None:
    raise pyspiel.SpielError(
        "the C++ ISMCTSBot cannot resample a game written in Python:"
        " use open_spiel.python.algorithms.ismcts"
    )
