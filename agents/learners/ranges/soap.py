"""SOAP (Vyas et al., 2024): RMSprop along the principal axes of each weight matrix's gradients.

It has no momentum, which in a game makes the players circle.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.linalg import multi_dot

MEMORY = 0.99  # of the squared gradients
WARM_UP = 20  # steps
AXES_EVERY = 20  # steps


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self, closure: Any = None) -> Any:
        for job in self.jobs():
            job()

    def jobs(self) -> list[Callable[[], None]]:
        """A step, for threads: the biases, which are mostly Python, and then each matrix."""
        parameters = self.param_groups[0]["params"]
        parts = [[x for x in parameters if x.ndim != 2], *([x] for x in parameters if x.ndim == 2)]
        return [partial(self._move_all, part) for part in parts]

    @torch.no_grad()
    def _move_all(self, parameters: list[Tensor]) -> None:
        for weights in parameters:
            self._move(weights)

    def _move(self, weights: Tensor) -> None:
        (group,), state, gradient = self.param_groups, self.state[weights], weights.grad
        assert gradient is not None
        if not state:
            state.update(step=torch.tensor(0.0), squares=torch.zeros_like(weights))
        step = int(state["step"].add_(1))
        if gradient.ndim == 2:
            left = _axes(state, "left", gradient, step)
            right = _axes(state, "right", gradient.T, step)
            gradient = multi_dot([left.T, gradient, right])
        squares = state["squares"].lerp_(gradient.square(), 1 - MEMORY)
        change = gradient / squares.sqrt().add_(1e-8)
        if gradient.ndim == 2:
            change = multi_dot([left, change, right.T])
        rate = group["lr"] * min(1, step / WARM_UP)
        weights.mul_(1 - rate * group["weight_decay"])
        weights.sub_(change, alpha=rate * (1 - MEMORY**step) ** 0.5)


def _axes(state: dict[str, Tensor], side: str, gradient: Tensor, step: int) -> Tensor:
    """The axes of the gradient's rows, which a step of power iteration keeps up with."""
    if step == 1:
        state[side] = torch.eye(len(gradient), device=gradient.device)
        state[f"{side}_moments"] = torch.zeros_like(state[side])
    moments = state[f"{side}_moments"].addmm_(gradient, gradient.T, beta=MEMORY)
    if step < WARM_UP or step % AXES_EVERY == 0:
        # Laid out as after a checkpoint, so that a resumed run rounds alike.
        state[side] = torch.linalg.qr(moments @ state[side] + 1e-12 * state[side]).Q.contiguous()
    return state[side]
