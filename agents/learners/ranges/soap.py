"""SOAP (Vyas et al., 2024): RMSprop along the principal axes of each weight matrix's gradients.

It has no momentum, which in a game makes the players circle.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...policies.network import Tensors
from ..inputs import Array, like, on_host
from ..trainer import under
from ..weights import Weights

MEMORY = 0.99  # of the squared gradients
WARM_UP = 20  # steps
AXES_EVERY = 20  # steps


class Soap:
    def __init__(self, weights: Weights, weight_decay: float) -> None:
        self._weights, self._weight_decay, self._steps = weights, weight_decay, 0
        self._moments = [_fresh(each) for each in weights]

    def step(self, gradients: Weights, rate: float) -> None:
        for job in self.jobs(gradients, rate):
            job()

    def jobs(self, gradients: Weights, rate: float) -> list[Callable[[], None]]:
        """A step, for threads: the biases, which are mostly Python, and then each matrix."""
        self._steps += 1
        places, rate = range(len(gradients)), rate * min(1, self._steps / WARM_UP)

        def move(part: range) -> None:
            for place in part:
                self._move(self._weights[place], self._moments[place], gradients[place], rate)

        parts = [places[1::2], *(places[each : each + 1] for each in places[::2])]
        return [partial(move, part) for part in parts]

    @np.errstate(all="ignore")  # the learner checks the weights
    def _move(self, weights: Array, own: dict[str, Array], gradient: Array, rate: float) -> None:
        if weights.ndim == 2:
            left = _axes(own, "left", gradient, self._steps)
            right = _axes(own, "right", gradient.T, self._steps)
            gradient = left.T @ gradient @ right
        own["squares"] += (1 - MEMORY) * (gradient * gradient - own["squares"])
        change = gradient / (own["squares"] ** 0.5 + 1e-8)
        if weights.ndim == 2:
            change = left @ change @ right.T
        weights *= 1 - rate * self._weight_decay
        weights -= rate * (1 - MEMORY**self._steps) ** 0.5 * change

    def state(self) -> Tensors:
        state: Tensors = {"0/step": np.array(self._steps)}
        for place, own in enumerate(self._moments):
            state |= {f"{place}/{name}": on_host(each).copy() for name, each in own.items()}
        return state

    def restore(self, state: Tensors) -> None:
        self._steps = int(state.get("0/step", 0))
        for place, own in enumerate(self._moments if self._steps else ()):
            stored = under(str(place), state)
            own |= {name: like(stored[name].copy(), own[name]) for name in own}


def _fresh(weights: Array) -> dict[str, Array]:
    moments = {"squares": np.zeros(weights.shape, np.float32)}
    for side, size in (
        zip(("left", "right"), weights.shape, strict=True) if weights.ndim > 1 else ()
    ):
        axes = np.eye(size, dtype=np.float32)
        moments |= {side: axes, f"{side}_moments": 0 * axes}
    return {name: like(each, weights) for name, each in moments.items()}


def _axes(own: dict[str, Array], side: str, gradient: Array, step: int) -> Array:
    """The axes of the gradient's rows, which a step of power iteration keeps up with."""
    moments = own[f"{side}_moments"]
    moments *= MEMORY
    moments += gradient @ gradient.T
    if step < WARM_UP or step % AXES_EVERY == 0:
        turned = np.linalg.qr(on_host(moments @ own[side] + 1e-12 * own[side])).Q
        # Laid out as after a checkpoint, so that a resumed run rounds alike.
        own[side] = like(np.ascontiguousarray(turned), moments)
    return own[side]
