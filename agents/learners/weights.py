"""The weights of a network that is learning, and the way to and from a `Network`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..policies.network import Layers, Network
from .inputs import Array, Inputs, like, on_host
from .trainer import Diverged

Weights = list[Array]
"""Each layer's matrix, as (outputs, inputs), and then its biases. They are changed in place."""

LAST_GAIN = 0.01  # of the last layer at the start, so that a policy starts uniform


def initial(sizes: Sequence[int], rng: np.random.Generator) -> Weights:
    """Orthogonal matrices between layers of these sizes, and no biases."""
    weights = []
    for inputs, outputs in pairwise(sizes):
        tall = np.linalg.qr(rng.normal(size=sorted((inputs, outputs), reverse=True))).Q
        matrix = np.ascontiguousarray(tall if outputs >= inputs else tall.T, np.float32)
        weights += [matrix, np.zeros(outputs, np.float32)]
    weights[-2] *= LAST_GAIN
    return weights


def move_average(slow: Weights, quick: Weights, share: float) -> None:
    """Move a running average of the weights this share of the way."""
    for own, theirs in zip(slow, quick, strict=True):
        own *= 1 - share
        own += share * theirs


def check_weights(weights: Weights) -> None:
    """Weights this large are about to overflow, and must not reach a checkpoint."""
    if not sum(abs(each).max() for each in weights) < 1e6:  # a GPU is waited for only once
        raise Diverged("the network's weights have diverged")


def as_layers(weights: Weights) -> Layers:
    copies = [on_host(each).T.copy() for each in weights]
    return list(zip(copies[::2], copies[1::2], strict=True))


def export(inputs: Inputs, weights: Weights) -> Network:
    """The same function as a `Network`, with the centring folded into its first layer."""
    (matrix, bias), *rest = as_layers(weights)
    matrix *= inputs.scale[:, None]
    return Network(inputs.places.copy(), [(matrix, bias - inputs.mean @ matrix), *rest])


def adopt(inputs: Inputs, weights: Weights, network: Network) -> None:
    """The reverse of `export`, for a network of the same widths.

    What the network reads beyond `inputs` is taken to be constant.
    """
    (matrix, bias), *rest = network.layers
    by_place = np.zeros((len(inputs.typical), bias.size), np.float32)
    by_place[network.inputs] = matrix
    first = by_place[inputs.places] / inputs.scale[:, None], bias + inputs.typical @ by_place
    for own, theirs in zip(weights, [x for layer in (first, *rest) for x in layer], strict=True):
        own[...] = like(theirs.T, own)
