"""The golden model of px_fp32_activation."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from perceptrix.fp32 import activation_table as table
from perceptrix.fp32.activation_kind import Activation
from perceptrix.fp32.activation_table import COEFFICIENTS, SEGMENT_BITS, T_BITS, TAIL_BITS

_TANH_IS_LINEAR_BELOW = 2.0**-7  # There x is nearer to tanh x than fixed point is.
_ONE = 1 << TAIL_BITS
_STEP = np.float32(1 / _ONE)

_tail_at = njit(inline="always")(table.tail_at)


@njit(cache=True, inline="always")
def _tail(u: np.float32, first_row: int, end: int) -> int:
    if u >= end:
        return 0
    fixed = int(u * (1 << SEGMENT_BITS + T_BITS))
    row = first_row + (fixed >> T_BITS)
    t = (fixed & (1 << T_BITS) - 1) - (1 << T_BITS - 1)
    return _tail_at(COEFFICIENTS[row, 0], COEFFICIENTS[row, 1], COEFFICIENTS[row, 2], COEFFICIENTS[row, 3], t)


@njit(cache=True)
def activate(x: np.float32, kind: int) -> np.float32:
    """The unit's result for one binary32 value. `kind` is an `Activation`'s number."""
    if np.isnan(x):
        return np.float32(np.nan)
    if kind == Activation.SIGMOID:
        tail = _tail(abs(x), table.SIGMOID_ROW, table.SIGMOID_END)
    elif kind == Activation.PAPER:
        first_row = table.PAPER_BREAKPOINT_ROW if x == -1.5 or x == -5 else table.PAPER_ROW
        tail = _tail(abs(x), first_row, table.PAPER_END)
    elif kind == Activation.TANH and abs(x) >= _TANH_IS_LINEAR_BELOW:
        tail = _tail(abs(x) + abs(x), table.SIGMOID_ROW, table.SIGMOID_END)
        return np.copysign(np.float32(_ONE - 2 * tail) * _STEP, x)
    elif kind == Activation.RELU and x <= 0:
        return np.float32(0)
    else:
        return x
    return np.float32(tail if x < 0 else _ONE - tail) * _STEP


@njit(cache=True)
def _activate_each(values: NDArray[np.float32], kind: int) -> NDArray[np.float32]:
    results = np.empty_like(values)
    for i in range(len(values)):
        results[i] = activate(values[i], kind)
    return results


def activate_array(values: ArrayLike, kind: int) -> NDArray[np.float32]:
    """`activate` on every element."""
    floats = np.asarray(values, dtype=np.float32)
    return _activate_each(floats.ravel(), int(kind)).reshape(floats.shape)
