"""Where PyTorch learns, and what is said when a GPU's memory runs out."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from llvmlite.binding import get_host_cpu_features

# Only PyTorch's own allocator raises `OutOfMemoryError`. CUDA itself, its libraries and NCCL fail
# with other classes, and `load_state_dict` keeps just the words.
_OUT_OF_MEMORY = ("out of memory", "_STATUS_ALLOC_FAILED")


def pick_device(name: str, local_rank: int = 0) -> torch.device:
    """A machine's ranks take a GPU each, counting from the one that is named."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        if device.type == "cuda":
            name = f"cuda:{(device.index or 0) + local_rank}"
            device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        if is_out_of_memory(error):
            raise
        own = ", for this rank," if local_rank else ""
        raise ValueError(f"device {name!r}{own} is not one that PyTorch can use here") from None
    return device


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(device):  # it asks about the current one
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(get_host_cpu_features().get("avx512bf16"))


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, torch.OutOfMemoryError) or any(x in str(error) for x in _OUT_OF_MEMORY)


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
