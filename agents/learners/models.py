"""The PyTorch side of the two kinds of PPO: their layers, their start, and their checkpoints."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import nn

import teenpatti_env as tp

from ..policies.network import Network, Tensors
from .inputs import Inputs
from .trainer import under
from .weights import LAST_GAIN, Weights, adopt

_IMITATION_STEPS = 400


def layers(inputs: int, hidden: Sequence[int], outputs: int) -> nn.Sequential:
    """Linear layers with ReLU between."""
    linears = [nn.Linear(*sizes) for sizes in pairwise([inputs, *hidden, outputs])]
    for linear in linears:
        nn.init.orthogonal_(linear.weight, LAST_GAIN if linear is linears[-1] else 1.0)
        nn.init.zeros_(linear.bias)
    return nn.Sequential(*[part for linear in linears for part in (linear, nn.ReLU(True))][:-1])


def weights_of(module: nn.Module) -> Weights:
    """They share the module's memory."""
    return [each.detach() for each in module.parameters()]


def imitate(inputs: Inputs, module: nn.Module, network: Network, rules: tp.Rules) -> None:
    """Make a module with a logit for each action play as a network does, or distil that."""
    if network.knots == 1:
        adopt(inputs, weights_of(module), network)
        return
    tables, rng = tp.Tables(1024, rules, seed=0), np.random.default_rng(0)
    turn, device = tables.reset(stacks=inputs.stacks), next(module.parameters()).device
    optimiser = torch.optim.Adam(module.parameters(), 3e-3)
    for _ in range(_IMITATION_STEPS):
        wanted = network.probabilities(turn.observation, turn.action_mask)
        arrays = inputs(turn.observation), turn.action_mask == 0, wanted
        read, illegal, target = (torch.from_numpy(each).to(device) for each in arrays)
        logits = module(read).masked_fill(illegal, -1e4)
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(logits, target))
        optimiser.step()
        turn = tables.step(tp.sample_actions(wanted + 0.1 * turn.action_mask, rng))


def learning_state(model: nn.Module, optimiser: torch.optim.Optimizer) -> Tensors:
    state = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for place, moments in optimiser.state_dict()["state"].items():
        state |= {f"optimiser/{place}/{name}": tensor for name, tensor in moments.items()}
    return {name: tensor.cpu().numpy().copy() for name, tensor in state.items()}


def restore_learning(model: nn.Module, optimiser: torch.optim.Optimizer, state: Tensors) -> None:
    """Raises `KeyError` if the state is another model's. A `RuntimeError` is the device's."""
    layered = {name: each for name, each in under("model", state).items() if "inputs." not in name}
    stored, own = {name: torch.tensor(each) for name, each in layered.items()}, model.state_dict()
    if stored.keys() != own.keys() or any(stored[name].shape != own[name].shape for name in own):
        raise KeyError("model")
    model.load_state_dict(stored)
    moments: dict[int, dict[str, Any]] = {}
    for key, array in under("optimiser", state).items():
        place, name = key.split("/")
        moments.setdefault(int(place), {})[name] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
