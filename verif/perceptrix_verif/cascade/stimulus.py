"""Inputs that tell a cascade from a slightly different one."""

import numpy as np

from perceptrix.cascade.network import CascadeNetwork, Integers

TRIES = 64  # Starting points for each neuron's boundary


def random_integers(bits: int, shape: tuple[int, ...], rng: np.random.Generator) -> Integers:
    """Two's complement values of every magnitude; evenly drawn ones would nearly all be large."""
    limit = 1 << (bits - 1)
    return rng.integers(-limit, limit, shape) >> (
        rng.integers(bits, size=shape) * rng.integers(2, size=shape)
    )


def extremes(network: CascadeNetwork) -> Integers:
    """The corners at which each neuron's sum is largest and smallest, and three rows of equal inputs.

    The row of lowest values alone shows any one wrong weight or bias, in the sums.
    """
    low, high = _ends(network)
    level = np.repeat([[low], [high], [0]], network.n_inputs, axis=1)
    return np.vstack(
        [level, np.where(network.weights > 0, high, low), np.where(network.weights > 0, low, high)]
    )


def boundary_pairs(
    network: CascadeNetwork, starts: Integers, pairs: int, rng: np.random.Generator
) -> Integers:
    """For each neuron, rows one step apart with its boundary between them, as near to a tie as can be found.

    Pairs whose classes differ come first, since other neurons can mask a boundary. A neuron that gives the
    same output everywhere gets the rows that come closest.
    """
    found = []
    for neuron in range(network.n_neurons):
        rows = starts[rng.integers(len(starts), size=max(TRIES, 2 * pairs))]
        weights, biases = _boundary(network, neuron, rows)
        near = _approach(weights, biases, rows, *_ends(network))
        across = _step_across(weights, biases, near, *_ends(network))
        sums = np.stack([(weights * side).sum(axis=1) + biases for side in (near, across)])
        same_side = (sums[0] > 0) == (sums[1] > 0)
        masked = network.classify(near) == network.classify(across)
        best = np.lexsort((np.abs(sums - 0.5).sum(axis=0), masked, same_side))[:pairs]
        found.append(np.stack([near[best], across[best]], axis=1).reshape(-1, network.n_inputs))
    return np.vstack(found)


def _ends(network: CascadeNetwork) -> tuple[int, int]:
    limit = 1 << (network.input_bits - 1)
    return -limit, limit - 1


def _boundary(network: CascadeNetwork, neuron: int, rows: Integers) -> tuple[Integers, Integers]:
    """The neuron's plane at each row. Where the largest sum wins, that depends on the best rival there."""
    weights, biases = network.weights[[neuron] * len(rows)], network.biases[[neuron] * len(rows)]
    if network.code is not None or network.n_neurons == 1:
        return weights, biases
    sums = network.sums(rows)
    sums[:, neuron] = np.iinfo(np.int64).min
    rivals = sums.argmax(axis=1)
    return weights - network.weights[rivals], biases - network.biases[rivals] + (neuron < rivals)


def _approach(weights: Integers, biases: Integers, rows: Integers, low: int, high: int) -> Integers:
    """Move one input after another, heaviest first, to bring each row's sum to between 0 and 1."""
    rows, each = rows.copy(), np.arange(len(rows))
    sums = (weights * rows).sum(axis=1) + biases
    for column in np.argsort(-np.abs(weights), axis=1, kind="stable").T:
        weight, value = weights[each, column], rows[each, column]
        steps = np.rint((0.5 - sums) / np.where(weight == 0, np.inf, weight))
        rows[each, column] = np.clip(value + np.clip(steps, 2 * low, -2 * low).astype(np.int64), low, high)
        sums += weight * (rows[each, column] - value)
    return rows


def _step_across(weights: Integers, biases: Integers, rows: Integers, low: int, high: int) -> Integers:
    """Change one input by one: the lightest that crosses the boundary, if any does."""
    sums = ((weights * rows).sum(axis=1) + biases)[:, None]
    moved = np.clip(rows + np.sign(weights) * np.where(sums > 0, -1, 1), low, high)
    crosses = (sums + weights * (moved - rows) > 0) != (sums > 0)
    column = np.where(crosses, np.abs(weights), np.inf).argmin(axis=1)
    return np.where(np.arange(rows.shape[1]) == column[:, None], moved, rows)
