"""From a table's features to the raw readings that a forest compares."""

import numpy as np
from numpy.typing import NDArray

from perceptrix.quantiser import ColumnRanges, Quantiser

FIELD_BITS = 16  # Low bits that no threshold looks at cost nothing.

_RAW_BITS = (1, 2, 4, 8, 12, FIELD_BITS)
_TAIL = 0.01  # The bulk of a column is what lies between its two tails.
_LEAST_STEPS = 64  # Across the bulk
_BULK_ROWS = 20_000


def choose_fields(features: NDArray[np.float64]) -> Quantiser:
    """Fields that an instrument's readings can go to with wires alone.

    A table of integers that fit FIELD_BITS goes in unchanged, in the narrowest of _RAW_BITS. Otherwise each
    column is a fixed-point number of FIELD_BITS, with its point where its whole range just fits. The fields
    are unsigned unless some value is negative.

    Such a field would blur a column that lies far from zero or has wild outliers. Only that column gets an
    offset, and its tails may saturate.
    """
    ranges = ColumnRanges.of(features)
    signed = bool(ranges.low.min() < 0)
    if ranges.whole.all():
        needed = max(int(ranges.high.max()), ~int(ranges.low.min())).bit_length() + signed
        for bits in _RAW_BITS:
            if needed <= bits:
                return Quantiser.unchanged(features.shape[1], bits, signed)

    scales = _filling(np.maximum(ranges.high, -ranges.low), signed)
    low, high = np.quantile(
        features[:: 1 + len(features) // _BULK_ROWS], [_TAIL, 1 - _TAIL], axis=0, method="nearest"
    )
    low, high = np.where(low < high, low, ranges.low), np.where(low < high, high, ranges.high)
    half_span = high / 2 - low / 2  # The whole span may overflow.
    exact = ranges.whole & (scales >= 1)
    blurred = ~exact & (half_span > 0) & (half_span * scales < _LEAST_STEPS / 2)
    offsets = np.where(blurred, low + half_span if signed else low, 0.0)
    scales = np.where(blurred, _filling(half_span, signed) / (1 if signed else 2), scales)
    return Quantiser(FIELD_BITS, offsets, scales, signed)


def _filling(largest: NDArray[np.float64], signed: bool) -> NDArray[np.float64]:
    """The greatest powers of two under which these magnitudes stay inside a field."""
    _, exponents = np.frexp(largest)
    return np.ldexp(1.0, np.minimum(FIELD_BITS - signed - exponents, 1000))
