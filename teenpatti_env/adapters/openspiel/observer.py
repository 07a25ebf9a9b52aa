"""What a seat knows, in the shape that OpenSpiel asks for."""

from typing import Any

import numpy as np

from ...engine.fields import OBSERVATION_SIZE
from .state import TeenPattiState


class Observer:
    """Tensors are the usual observation, so a network trained here plays anywhere."""

    def __init__(self, kind: Any, params: Any) -> None:
        if params:
            raise ValueError(f"the observer takes no parameters, not {params}")
        self._recalls = kind.perfect_recall
        self.tensor = np.zeros(OBSERVATION_SIZE, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: TeenPattiState, player: int) -> None:
        self.tensor[:] = 0 if state.is_chance_node() else state.engine.observe(player)[0]

    def string_from(self, state: TeenPattiState, player: int) -> str:
        seat, *hands = state.engine.information_state(player).split("\n")
        hands = hands[: state.hands_dealt]
        if state.is_chance_node():
            hands.append("dealing")
        elif not self._recalls:
            view = state.engine.view(player)
            seat += f", hand {view.hand}, winnings {' '.join(f'{n:+}' for n in view.winnings)}"
        return "\n".join([seat, *(hands if self._recalls else hands[-1:])])
