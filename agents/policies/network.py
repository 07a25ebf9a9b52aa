"""A trained policy, played with NumPy alone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from teenpatti_env import OBSERVATION_SIZE, fields
from teenpatti_env.actions import ACTIONS
from teenpatti_env.core.tables import Floats, Rows

from .checks import checked_batch

Tensors = dict[str, NDArray[Any]]

GRADES_A_SPAN = 3  # of hands, between two knots

_ROWS_AT_ONCE = 1024  # what the layers can keep in the processor's cache


def grade(strength: Floats, grades: int) -> Rows:
    """Grades are narrower among the best hands, where large pots are decided."""
    rarity = -np.log2(np.maximum(1 - strength, 2**-10))
    found: Rows = ((3 * strength + rarity) / 13 * grades).astype(np.int64).clip(0, grades - 1)
    return found


@dataclass
class Network:
    """Layers with ReLU between them, from some of the observation's numbers to the logits.

    The last layer has one output for each action, or several: the logit at each of so many knots,
    spread evenly over the grades of hands. The player's own grade then picks a point between them.
    """

    inputs: NDArray[np.int64]
    layers: list[tuple[Floats, Floats]]
    """Weights, as (inputs, outputs), and biases."""
    name: str = "network"

    @property
    def knots(self) -> int:
        return self.layers[-1][1].size // ACTIONS

    def probabilities(self, observation: ArrayLike, action_mask: ArrayLike) -> Floats:
        observation, action_mask = checked_batch(observation, action_mask)
        # With actions as rows, NumPy's reductions over them run along the batch.
        logits = np.empty((ACTIONS, len(observation)), np.float32)
        for start in range(0, len(observation), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            logits[:, rows] = self._logits(observation[rows]).T
        np.copyto(logits, -np.inf, where=action_mask.T == 0)
        weights = np.exp(logits - logits.max(axis=0))
        return np.ascontiguousarray((weights / weights.sum(axis=0)).T)

    def _logits(self, observation: Floats) -> Floats:
        at_knots = self.at_knots(observation)
        if self.knots == 1:
            return at_knots[:, :, 0]
        view, rows = fields(observation), np.arange(len(observation))
        # All hands of a grade play alike, as in training. Telling them apart is more exploitable.
        below, step = divmod(grade(view.strength, GRADES_A_SPAN * (self.knots - 1)), GRADES_A_SPAN)
        blend = ((step + 0.5) / GRADES_A_SPAN * view.seats.seen[:, 0]).astype(np.float32)
        low, high = at_knots[rows, :, below], at_knots[rows, :, below + 1]
        logits: Floats = low + (high - low) * blend[:, None]
        return logits

    def at_knots(self, observation: Floats) -> Floats:
        """The logits, by row, action and knot."""
        values = observation.take(self.inputs, axis=1)
        for depth, (weight, bias) in enumerate(self.layers):
            if depth:
                np.maximum(values, 0, out=values)
            values = values @ weight
            values += bias
        return values.reshape(-1, ACTIONS, self.knots)

    def sharpened(self, power: float) -> "Network":
        """With its probabilities raised to this power, so that it mixes less."""
        weight, bias = (each * np.float32(power) for each in self.layers[-1])
        return replace(self, layers=[*self.layers[:-1], (weight, bias)])

    def refined(self, times: int) -> "Network":
        """The same lines between the knots, with so many times more grades along them."""
        knots = np.arange(self.knots)
        finer = np.arange(times * (self.knots - 1) + 1) / times
        blend = np.kron(np.eye(ACTIONS), np.maximum(1 - abs(knots[:, None] - finer), 0))
        weight, bias = (each @ blend.astype(np.float32) for each in self.layers[-1])
        return replace(self, layers=[*self.layers[:-1], (weight, bias)])

    def tensors(self) -> Tensors:
        tensors: Tensors = {"inputs": self.inputs}
        for depth, (weight, bias) in enumerate(self.layers):
            tensors |= {f"weight.{depth}": weight, f"bias.{depth}": bias}
        return tensors

    @classmethod
    def from_tensors(cls, tensors: Tensors, name: str = "network") -> "Network":
        inputs = tensors["inputs"].astype(np.int64)
        if inputs.ndim != 1 or ((inputs < 0) | (inputs >= OBSERVATION_SIZE)).any():
            raise ValueError("its inputs are not places in an observation")
        layers, width = [], len(inputs)
        for depth in range(len(tensors) // 2):
            weight, bias = (tensors[f"{x}.{depth}"].astype(np.float32) for x in ("weight", "bias"))
            if weight.shape != (width, bias.size) or bias.ndim != 1:
                raise ValueError(f"layer {depth} has the wrong shape")
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise ValueError(f"layer {depth} has weights that are not finite")
            layers.append((weight, bias))
            width = bias.size
        if not layers or not width or width % ACTIONS:
            raise ValueError(f"it has {width} outputs, not {ACTIONS} or a multiple of that")
        return cls(inputs, layers, name)
