"""One multiplexer chain on integers. A neuron is a row of weights with its bias last."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptrix.cascade.network import Integers

Bits = NDArray[np.bool_]


class Stage(NamedTuple):
    """A row of the paper's Table 5. A plus means that the stage was asked for a 1; F that it failed."""

    true_minus: int
    false_minus: int
    true_plus: int
    false_plus: int

    @property
    def errors(self) -> int:
        return self.false_minus + self.false_plus

    @property
    def complexity(self) -> int | None:
        """Eqs. 24 and 25, which are defined only for a semicorrect stage."""
        if self.false_minus == 0:
            return min(self.false_plus, self.true_minus)
        return min(self.false_minus, self.true_plus) if self.false_plus == 0 else None


def fires(neurons: Integers, inputs: Integers) -> Bits:
    """(neurons, rows)."""
    return neurons[:, :-1] @ inputs.T + neurons[:, -1:] > 0


def stage_log(neurons: Integers, inputs: Integers, wanted: Bits) -> list[Stage]:
    """What each neuron in turn makes of the selector that it was left (Eqs. 11 to 14 and 23)."""
    stages = []
    for neuron in neurons:
        fired = fires(neuron[None], inputs)[0]
        counts = np.bincount(2 * wanted + (fired ^ wanted), minlength=4)
        stages.append(Stage(*counts.tolist()))
        wanted = wanted ^ fired
    return stages


def narrowest(neuron: Integers, inputs: Integers) -> Integers:
    """A neuron with the same output on every row, and the smallest weights that rounding finds."""
    fired = fires(neuron[None], inputs)[0]
    if fired.all() or not fired.any():
        return np.append(np.zeros(inputs.shape[1], np.int64), int(fired[0]))
    direction = neuron[:-1] * (inputs.min(axis=0) < inputs.max(axis=0))
    largest = np.abs(direction).max()
    above, below = inputs[fired].astype(np.float64), inputs[~fired].astype(np.float64)
    size = 1.0
    while size < largest:
        sizes = size * 2 ** (np.arange(32) / 32)
        candidates = np.round(np.outer(sizes, direction / largest))
        lowest, highest = (candidates @ above.T).min(axis=1), (candidates @ below.T).max(axis=1)
        for index in np.flatnonzero((lowest > highest) & (sizes < largest)):
            rounded = np.append(candidates[index], -((lowest[index] + highest[index]) // 2)).astype(np.int64)
            if (fires(rounded[None], inputs)[0] == fired).all():  # Past 2^53 the floats are only a guide.
                return rounded
        size *= 2
    return neuron
