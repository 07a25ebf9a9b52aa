"""How well agents do, with honest intervals."""

from .duplicate import Result, evaluate

__all__ = ["Result", "evaluate"]
