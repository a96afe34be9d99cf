"""From measurements to the integers that a cascade takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Quantiser:
    """floor((x - offset) * scale + 1/2) in binary64, saturated to `bits` of two's complement."""

    bits: int
    offsets: NDArray[np.float64]
    scales: NDArray[np.float64]

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        limit = 1 << (self.bits - 1)
        with np.errstate(over="ignore"):
            rounded = np.floor((values - self.offsets) * self.scales + 0.5)
        return np.clip(rounded, -limit, limit - 1).astype(np.int64)
