"""What a run needs of an algorithm, and the ways in which one can fail."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ..policies.network import Network, Tensors
from ..storage.runs import Progress

# PyTorch's allocator, CUDA, its libraries and NCCL each raise another class, so go by the words.
_OUT_OF_MEMORY = ("out of memory", "_STATUS_ALLOC_FAILED")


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


def under(prefix: str, state: Tensors) -> Tensors:
    """The part of a state whose names start with `prefix/`, without it."""
    start = prefix + "/"
    return {name[len(start) :]: each for name, each in state.items() if name.startswith(start)}


def prefixed(prefix: str, state: Tensors) -> Tensors:
    return {f"{prefix}/{name}": each for name, each in state.items()}


def timed_update(trainer: Trainer, progress: Progress) -> dict[str, float]:
    started = time.perf_counter()
    steps, figures = trainer.update(progress.updates, progress.steps)
    progress.updates += 1
    progress.steps += steps
    progress.seconds += time.perf_counter() - started
    return figures


def is_out_of_memory(error: Exception) -> bool:
    return any(x in str(error) for x in _OUT_OF_MEMORY)


@contextmanager
def explaining_memory(advice: str = "") -> Iterator[None]:
    """Turns a GPU's running out into a `MemoryError`."""
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise MemoryError(
            f"the GPU ran out of memory: free some, or use another --device, such as cpu{advice}"
        ) from error
