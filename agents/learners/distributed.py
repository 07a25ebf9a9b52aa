"""The processes of one run under `torchrun`. Without it there is one, and all this is trivial."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import torch
import torch.distributed as dist

# Optimisers import this module, whose default arguments hold whatever process group exists by
# then. Gloo's threads would outlive `close`, and could abort the process as Python exits.
import torch.distributed.nn
from numpy.typing import ArrayLike, NDArray

from .alone import Alone
from .devices import pick_device
from .inputs import Array
from .trainer import is_out_of_memory
from .weights import Weights

# How gloo and NCCL say that the other end has gone.
_GONE = ("by peer", "ncclRemoteError")


class Distributed(Alone):
    def __init__(self, device: str = "cpu", alone: bool = False) -> None:
        self.count = 1 if alone else int(os.environ.get("WORLD_SIZE", "1"))
        self.rank = int(os.environ["RANK"]) if self.count > 1 else 0
        local_rank = int(os.environ.get("LOCAL_RANK", "0")) if self.count > 1 else 0
        self.device = pick_device(device, local_rank)
        if self.count > 1:
            if self.device.type == "cuda":
                torch.cuda.set_device(self.device)
            # Only gradients go by NCCL. Counts stay on the host, and gloo raises if a rank dies.
            backend = "cpu:gloo,cuda:nccl" if self.device.type == "cuda" else "gloo"
            # A rank that dies is noticed at once. This is for one that hangs, and must outlast
            # the first rank's measuring of exploitability.
            with _explained():
                dist.init_process_group(backend, timeout=timedelta(minutes=5))

    def put(self, array: np.ndarray) -> Array:
        on_cpu = self.device.type == "cpu"
        return array.copy() if on_cpu else torch.tensor(array, device=self.device)

    def total(self, values: ArrayLike) -> NDArray[np.float64]:
        sums = np.array(values, np.float64)
        if self.count == 1:
            return sums
        return self._add_up(torch.from_numpy(sums)).numpy()

    def from_first(self, content: bytes) -> bytes:
        """The first rank's bytes, so that the others need not see its disk."""
        if self.count == 1:
            return content
        size = int(self.total(len(content) if self.first else 0))
        array = np.frombuffer(content, np.uint8) if self.first else np.zeros(size, np.uint8)
        return self._add_up(torch.tensor(array)).numpy().tobytes()

    def average(self, gradients: Weights) -> None:
        if self.count > 1:
            gradients = [torch.as_tensor(each) for each in gradients]  # in the same memory
            flat = self._add_up(torch.cat([each.flatten() for each in gradients])) / self.count
            sizes = [each.numel() for each in gradients]
            for each, mean in zip(gradients, torch.split(flat, sizes), strict=True):
                each.copy_(mean.view_as(each))

    def close(self) -> None:
        if self.count > 1:
            dist.destroy_process_group()

    def _add_up(self, tensor: torch.Tensor) -> torch.Tensor:
        with _explained():
            dist.all_reduce(tensor)
        return tensor


@contextmanager
def _explained() -> Iterator[None]:
    """PyTorch's errors between ranks are all `RuntimeError`s, and only their words tell why."""
    try:
        yield
    except RuntimeError as error:
        if is_out_of_memory(error):
            raise
        if any(words in str(error) for words in _GONE):
            raise ConnectionError(
                "another rank has stopped, or cannot be reached: carry on with --resume"
            ) from error
        raise ConnectionError(f"the ranks failed to communicate: {error}") from error
