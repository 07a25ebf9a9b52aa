"""The game in pure JAX, for `jit`, `vmap`, `scan` and any device."""

from ...checks import require

require("jax", "jax")

from .tables import JaxTables, Turn  # noqa: E402

__all__ = ["JaxTables", "Turn"]
