"""From a batch of decisions to the gradient of the policy's weights."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from teenpatti_env.arrays import Floats

from ...ranges.networks import Networks, backward, forward
from ..models import Inputs, export

Slopes = Callable[[Floats, Floats, Floats], None]
"""Given the policy's logits and the magnet's, it fills in the way that the first should move."""


class Compiled:
    """On the CPU. PyTorch would hold the GIL between its steps, and a batch has few rows."""

    def __init__(self, inputs: Inputs, policy: nn.Module, magnet: nn.Module | None) -> None:
        self._inputs = inputs
        self._networks = Networks.of([export(inputs, each) for each in (policy, magnet) if each])
        self._transposed = self._networks.weights[0].transpose(0, 2, 1).copy()

    def ascent(self, observation: Floats, slopes: Slopes) -> Floats:
        """The way that the weights should move, as one array, for adding to other batches'."""
        networks, rows = self._networks, np.arange(len(observation))
        values, later = networks.room(len(rows)), networks.room(len(rows))
        forward(networks, 0, observation, rows, values)
        if has_magnet := len(networks.depths) > 1:
            forward(networks, 1, observation, rows, later)
        slopes(values[-1], (later if has_magnet else values)[-1], later[-1])
        out = np.zeros(self._transposed.shape, np.float32)
        backward(self._transposed, networks.widths[0], values, later, out)
        return out

    def gradients(self, ascent: Floats) -> list[Tensor]:
        """Of the loss, for each parameter."""
        parts = []
        for layer, (inputs, outputs) in zip(
            ascent, pairwise(self._networks.widths[0]), strict=True
        ):
            parts += [layer[:inputs, :outputs].T, layer[inputs, :outputs]]
        # Copies, which PyTorch aligns: how its products round can depend on that.
        gradients = [-torch.from_numpy(each) for each in parts]
        # `export` has folded the inputs' centring into the first layer.
        gradients[0].addr_(gradients[1], self._inputs.mean, alpha=-1).mul_(self._inputs.scale)
        return gradients


class Autograd:
    """The same, wherever the weights are."""

    def __init__(self, inputs: Inputs, policy: nn.Module, magnet: nn.Module | None) -> None:
        self._inputs, self._policy, self._magnet = inputs, policy, magnet
        self._parameters = list(policy.parameters())

    def ascent(self, observation: Floats, slopes: Slopes) -> Tensor:
        device = self._inputs.mean.device
        read = self._inputs(torch.from_numpy(observation).to(device))
        logits = self._policy(read)
        own = logits.detach().cpu().numpy()
        later = np.empty_like(own)
        slopes(own, self._magnet(read).cpu().numpy() if self._magnet else own, later)
        parts = torch.autograd.grad(logits, self._parameters, torch.from_numpy(later).to(device))
        return torch.cat([each.flatten() for each in parts])

    def gradients(self, ascent: Tensor) -> list[Tensor]:
        parts = torch.split(-ascent, [each.numel() for each in self._parameters])
        return list(map(Tensor.view_as, parts, self._parameters))
