"""Training agents. The algorithms need the `train` extra, and are imported only when one runs."""

from .run import train
from .settings import Settings

__all__ = ["Settings", "train"]
