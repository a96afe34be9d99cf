"""From measurements to the integers that a cascade or a forest takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MAX_INPUT_BITS = 24  # With weights of up to 26 bits, the sum over 10,000 columns still fits an int64.
COARSEST_BITS = 4  # The least that a learner gives a measurement, unless it is told to.

_CHUNK_CELLS = 1 << 15


@dataclass(frozen=True, eq=False)
class Quantiser:
    """floor((x - offset) * scale + 1/2) in binary64, saturated to an integer of `bits`."""

    bits: int
    offsets: NDArray[np.float64]
    scales: NDArray[np.float64]
    signed: bool = True  # Two's complement

    @property
    def low(self) -> int:
        return -(1 << (self.bits - 1)) if self.signed else 0

    @property
    def high(self) -> int:
        return self.low + (1 << self.bits) - 1

    @classmethod
    def unchanged(cls, inputs: int, bits: int, signed: bool) -> Quantiser:
        return cls(bits, np.zeros(inputs), np.ones(inputs), signed)

    @property
    def span(self) -> NDArray[np.float64]:
        """The two rows that give `low` and `high`."""
        return np.array([[self.low], [self.high]]) / np.where(self.scales == 0, 1, self.scales) + self.offsets

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.int64]:
        integers = np.empty(values.shape, np.int64)
        step = max(1, _CHUNK_CELLS // max(1, len(self.scales)))
        with np.errstate(over="ignore"):
            for start in range(0, len(values), step):
                block = values[start : start + step] - self.offsets
                block *= self.scales
                block += 0.5
                integers[start : start + step] = np.floor(block, out=block).clip(
                    self.low, self.high, out=block
                )
        return integers


@dataclass(frozen=True, eq=False)
class ColumnRanges:
    """The part of each column that a quantiser has to resolve."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    whole: NDArray[np.bool_]  # The column holds only integers.

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> ColumnRanges:
        """All of each column, from its least value to its greatest."""
        return cls(values.min(axis=0), values.max(axis=0), (values == np.floor(values)).all(axis=0))

    def fit_unchanged(self, bits: int) -> NDArray[np.bool_]:
        limit = 1 << (bits - 1)
        return self.whole & (self.low >= -limit) & (self.high < limit)

    def quantiser(self, bits: int) -> Quantiser:
        """Spread each range over `bits`. Integers go in unchanged if they fit, else shifted if that fits."""
        limit = 1 << (bits - 1)
        half_span = self.high / 2 - self.low / 2  # The whole span may overflow.
        middle = self.low + half_span
        constant = half_span < 1e-300
        shifted = self.whole & (half_span < limit)
        scales = np.where(shifted | constant, 1.0, (limit - 0.5) / np.where(constant, 1.0, half_span))
        offsets = np.where(shifted, np.ceil(middle), np.where(constant, middle, middle + 0.5 / scales))
        return Quantiser(bits, np.where(self.fit_unchanged(bits), 0.0, offsets), scales)
