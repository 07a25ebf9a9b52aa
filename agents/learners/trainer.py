"""What a run needs of an algorithm, and the part of a checkpoint that both algorithms have."""

import time
from typing import Any, Protocol

import torch
from torch import nn

from ..policies.network import Network, Tensors
from ..storage.runs import Progress


class Diverged(ValueError):
    """The loss or the weights have run away."""


class Trainer(Protocol):
    """All that is random in an update follows from the seed and the update's number."""

    def update(self, number: int, steps: int) -> tuple[int, dict[str, float]]:
        """Play and learn once more, `steps` into the run. Returns the steps taken, and figures."""

    def start_from(self, network: Network) -> None:
        """Play as this network does, whose widths are the run's."""

    def agent(self) -> Network: ...

    def state(self) -> Tensors: ...

    def restore(self, state: Tensors) -> None: ...


def learning_state(model: nn.Module, optimiser: torch.optim.Optimizer) -> Tensors:
    state = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    for place, moments in optimiser.state_dict()["state"].items():
        state |= {f"optimiser/{place}/{name}": tensor for name, tensor in moments.items()}
    return {name: tensor.cpu().numpy().copy() for name, tensor in state.items()}


def restore_learning(model: nn.Module, optimiser: torch.optim.Optimizer, state: Tensors) -> None:
    """Raises `KeyError` if the state is another model's. A `RuntimeError` is the device's."""
    stored = {name: torch.tensor(each) for name, each in under("model", state).items()}
    own = model.state_dict()
    if stored.keys() != own.keys() or any(stored[name].shape != own[name].shape for name in own):
        raise KeyError("model")
    model.load_state_dict(stored)
    moments: dict[int, dict[str, Any]] = {}
    for key, array in under("optimiser", state).items():
        place, name = key.split("/")
        moments.setdefault(int(place), {})[name] = torch.tensor(array)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def under(prefix: str, state: Tensors) -> Tensors:
    """The part of a state whose names start with `prefix/`, without it."""
    start = prefix + "/"
    return {name[len(start) :]: each for name, each in state.items() if name.startswith(start)}


def prefixed(prefix: str, state: Tensors) -> Tensors:
    return {f"{prefix}/{name}": each for name, each in state.items()}


def check_weights(model: nn.Module) -> None:
    """Weights this large are about to overflow, and must not reach a checkpoint."""
    largest = torch.stack([each.detach().abs().max() for each in model.parameters()]).max()
    if not largest < 1e6:  # one number, since a GPU must stop for each that is read
        raise Diverged


def timed_update(trainer: Trainer, progress: Progress) -> dict[str, float]:
    started = time.perf_counter()
    steps, figures = trainer.update(progress.updates, progress.steps)
    progress.updates += 1
    progress.steps += steps
    progress.seconds += time.perf_counter() - started
    return figures
