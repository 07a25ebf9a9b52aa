"""Where PyTorch learns."""

import torch
from llvmlite.binding import get_host_cpu_features

from .trainer import is_out_of_memory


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
