"""A run in one process on the CPU, which needs no PyTorch. `Distributed` is any other."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .inputs import Array
from .weights import Weights


class Alone:
    count, rank = 1, 0

    @property
    def first(self) -> bool:
        """The rank that writes files."""
        return self.rank == 0

    def put(self, array: np.ndarray) -> Array:
        """A copy, where learning takes place."""
        return array.copy()

    def total(self, values: ArrayLike) -> NDArray[np.float64]:
        """Sums over the ranks."""
        return np.array(values, np.float64)

    def average(self, gradients: Weights) -> None:
        """Replace them with their means over the ranks."""
