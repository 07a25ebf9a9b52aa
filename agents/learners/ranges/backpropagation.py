"""From a batch of decisions to the gradient of the policy's weights."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from teenpatti_env.arrays import Floats

from ...ranges.networks import Networks, backward, forward
from ..inputs import Array, Inputs, like, on_host
from ..weights import Weights, export

Slopes = Callable[[Floats, Floats, Floats], None]
"""Given the policy's logits and the magnet's, it fills in the way that the first should move."""


class Compiled:
    """On the CPU. NumPy would hold the GIL between its steps, and a batch has few rows."""

    def __init__(self, inputs: Inputs, policy: Weights, magnet: Weights | None = None) -> None:
        self._inputs = inputs
        self._networks = Networks.of([export(inputs, each) for each in (policy, magnet) if each])
        self._transposed = self._networks.weights[0].transpose(0, 2, 1).copy()

    def ascent(self, observation: Floats, slopes: Slopes) -> list[Array]:
        """The way that the weights should move, in parts that add to other batches'."""
        networks, rows = self._networks, np.arange(len(observation))
        values, later = networks.room(len(rows)), networks.room(len(rows))
        forward(networks, 0, observation, rows, values)
        if has_magnet := len(networks.depths) > 1:
            forward(networks, 1, observation, rows, later)
        slopes(values[-1], (later if has_magnet else values)[-1], later[-1])
        out = np.zeros(self._transposed.shape, np.float32)
        backward(self._transposed, networks.widths[0], values, later, out)
        return [out]

    def gradients(self, ascent: list[Array]) -> Weights:
        """Of the loss."""
        gradients, shapes = [], pairwise(self._networks.widths[0])
        for layer, (inputs, outputs) in zip(ascent[0], shapes, strict=True):
            gradients += [-layer[:inputs, :outputs].T, -layer[inputs, :outputs]]
        # `export` has folded the inputs' centring into the first layer.
        gradients[0] = (
            gradients[0] - np.outer(gradients[1], self._inputs.mean)
        ) * self._inputs.scale
        return gradients


class OnDevice:
    """The same, wherever the weights are."""

    def __init__(self, inputs: Inputs, policy: Weights, magnet: Weights | None = None) -> None:
        self._inputs, self._policy, self._magnet = inputs, policy, magnet

    def ascent(self, observation: Floats, slopes: Slopes) -> list[Array]:
        read = like(self._inputs(observation), self._policy[0])
        *values, logits = _through(self._policy, read)
        own, later = on_host(logits), np.empty(logits.shape, np.float32)
        slopes(own, on_host(_through(self._magnet, read)[-1]) if self._magnet else own, later)
        parts: list[Array] = []
        slope = like(later, read)
        for matrix, value in zip(self._policy[-2::-2], reversed(values), strict=True):
            parts = [slope.T @ value, slope.sum(0), *parts]
            slope = slope @ matrix * (value > 0)
        return parts

    def gradients(self, ascent: list[Array]) -> Weights:
        return [-each for each in ascent]


def _through(weights: Weights, read: Array) -> list[Array]:
    """What goes into each layer, and out of the last."""
    values = [read]
    for matrix, bias in zip(weights[::2], weights[1::2], strict=True):
        value = values[-1] @ matrix.T + bias
        values.append(value if bias is weights[-1] else value.clip(0))
    return values
