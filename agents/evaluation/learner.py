"""A small network that NumPy alone can fit."""

from itertools import pairwise

import numpy as np

from teenpatti_env.core.tables import Floats

_MOMENTUM, _SMOOTHING = 0.9, 0.99


class Learner:
    """Layers with ReLU between them, fitted with Adam. It starts by answering zero."""

    def __init__(self, widths: tuple[int, ...], rng: np.random.Generator) -> None:
        self.weights = [
            rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
            for inputs, outputs in pairwise(widths)
        ]
        self.weights[-1][:] = 0
        self.biases = [np.zeros(outputs, np.float32) for outputs in widths[1:]]
        self._means = [np.zeros_like(each) for each in self.weights + self.biases]
        self._squares = [np.zeros_like(each) for each in self.weights + self.biases]
        self._steps = 0

    def layers(self, inputs: Floats) -> list[Floats]:
        """The inputs, each hidden layer, and last the answer."""
        layers = [inputs]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            values = layers[-1] @ weight
            values += bias
            if weight is not self.weights[-1]:
                np.maximum(values, 0, out=values)
            layers.append(values)
        return layers

    def learn(self, layers: list[Floats], slope: Floats, rate: float) -> None:
        """One step, given the slope of the loss along the answer."""
        by_weight: list[Floats] = []
        by_bias: list[Floats] = []
        for depth in reversed(range(len(self.weights))):
            by_weight.insert(0, layers[depth].T @ slope)
            by_bias.insert(0, slope.sum(axis=0))
            if depth:
                slope = (slope @ self.weights[depth].T) * (layers[depth] > 0)
        self._steps += 1
        rate *= (1 - _SMOOTHING**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        state = self.weights + self.biases, by_weight + by_bias, self._means, self._squares
        for values, gradient, mean, square in zip(*state, strict=True):
            # The small constants keep unused weights out of the slow, denormal range.
            mean += (1 - _MOMENTUM) * (gradient - mean) + 1e-20
            square += (1 - _SMOOTHING) * (gradient * gradient - square) + 1e-16
            values -= rate * mean / np.sqrt(square)
