"""From a batch of decisions to the gradient of the policy's weights."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from teenpatti_env.arrays import Floats

from ...policies.network import Network
from ...ranges.networks import Networks, backward, forward
from ..models import weights_of

Slopes = Callable[[Floats, Floats | None], Floats]
"""From the policy's logits, and any magnet's, to the loss's gradient with respect to the former."""


class Compiled:
    """On the CPU. PyTorch would hold the GIL between its steps, and a batch has few rows."""

    def __init__(self, policy: nn.Module, magnet: nn.Module | None) -> None:
        layers = [weights_of(each) for each in (policy, magnet) if each]
        self._networks = Networks.of([Network(np.arange(len(x[0][0])), x) for x in layers])
        self._transposed = self._networks.weights[0].transpose(0, 2, 1).copy()

    def gradient(self, inputs: Floats, slopes: Slopes) -> Sequence[Any]:
        """For each of the policy's parameters."""
        networks, rows = self._networks, np.arange(len(inputs))
        widths, rooms = networks.widths[0], [networks.room(len(rows)) for _ in range(2)]
        logits: list[Any] = [None, None]
        for number in range(len(networks.depths)):
            forward(networks, number, inputs, rows, rooms[number])
            logits[number] = rooms[number][-1, :, : widths[-1]]
        values, later = rooms
        later[-1, :, : widths[-1]], later[-1, :, widths[-1] :] = slopes(*logits), 0
        out = np.empty_like(self._transposed)
        backward(self._transposed, widths, values, later, out)
        layers = zip(out, widths, widths[1:], strict=False)
        return [x for each, ins, outs in layers for x in (each[:ins, :outs].T, each[ins, :outs])]


class Autograd:
    """The same, wherever the weights are."""

    def __init__(self, policy: nn.Module, magnet: nn.Module | None) -> None:
        self._policy, self._magnet, self._parameters = policy, magnet, list(policy.parameters())

    def gradient(self, inputs: Floats, slopes: Slopes) -> Sequence[Any]:
        sent = torch.from_numpy(inputs).to(self._parameters[0].device)
        logits = self._policy(sent)
        magnet = self._magnet(sent).cpu().numpy() if self._magnet else None
        later = torch.from_numpy(slopes(logits.detach().cpu().numpy(), magnet))
        return torch.autograd.grad(logits, self._parameters, later.to(sent.device))
