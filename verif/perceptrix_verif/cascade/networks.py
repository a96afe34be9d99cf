"""Random cascades, for benches and benchmarks that must not depend on what a learner happens to find."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from perceptrix.cascade.network import CascadeNetwork, Integers

CODINGS = ("two classes", "one against one", "dense code", "largest sum")


def random_network(
    rng: np.random.Generator,
    inputs: int,
    size: int,
    coding: str = "two classes",
    input_bits: int = 8,
    weight_bits: int = 6,
) -> CascadeNetwork:
    """`size` is the number of neurons for two classes, and otherwise the number of classes.

    A fifth of the weights are zero, and each boundary passes near the middle of the inputs' range.
    """
    code, lengths = _chains(rng, size, coding)
    shape = (sum(lengths), inputs)
    limit = 1 << (weight_bits - 1)
    weights = rng.integers(-limit, limit, shape) * (rng.random(shape) >= 0.2)
    middle = rng.integers(-(1 << input_bits - 1), 1 << input_bits - 1, shape) // 4
    biases = rng.integers(-1, 2, len(weights)) - (weights * middle).sum(axis=1)
    return CascadeNetwork(input_bits, weights, biases, tuple(lengths), code)


def _chains(rng: np.random.Generator, size: int, coding: str) -> tuple[Integers | None, Sequence[int]]:
    if coding == "two classes":
        return np.array([[-1], [1]]), [size]
    if coding == "largest sum":
        return None, [1] * size
    if coding == "one against one":
        unit = np.eye(size, dtype=np.int64)
        code = np.column_stack([unit[b] - unit[a] for a, b in combinations(range(size), 2)])
    else:
        code = rng.integers(-1, 2, (size, size + 1))
    return code, [int(rng.integers(1, 3)) for _ in code.T]
