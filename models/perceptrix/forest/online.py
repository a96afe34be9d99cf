"""The golden model of a forest that learns on the chip. Its selects stay, and its entries are counters."""

from dataclasses import replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from perceptrix.forest.network import ForestNetwork, Integers
from perceptrix.forest.stages import Stages

UNLABELLED = -1

_CHUNK_CELLS = 1 << 20


def replay(network: ForestNetwork, inputs: Integers, labels: Integers) -> tuple[Integers, ForestNetwork]:
    """The class that the core gives each row in turn, and the forest that it then holds.

    A row is answered first. Then, if it has a label, its class is set against its rival: the best of the
    others, and of equals the first. Unless it leads by more than the margin, each selected entry of its class
    goes up by one, and each of the rival's down by one. An entry stops at the ends of its range. A run of
    one label takes at most `run_limit` such steps, or its class would soon swallow its neighbours.
    """
    stages, entries = Stages.of(network), network.entries.copy()
    ends, biases = np.cumsum((0, *stages.sizes)), np.array(stages.biases)
    classes, run = np.empty(len(inputs), np.int64), np.array(network.run)
    rule = network.margin, network.run_limit, stages.largest_entry
    step = max(16, _CHUNK_CELLS // max(network.n_tables, network.n_neurons))
    for start in range(0, len(inputs), step):
        rows = slice(start, start + step)
        addresses = np.ascontiguousarray(network.addresses(inputs[rows]))
        taught = np.ascontiguousarray(labels[rows], np.int64)
        _replay(entries, run, ends, biases, rule, addresses, taught, classes[rows])
    return classes, replace(network, entries=entries, run=tuple(run.tolist()))


@njit(cache=True, nogil=True)
def _replay(
    entries: NDArray[np.uint8],
    run: Integers,
    ends: Integers,
    biases: Integers,
    rule: tuple[int, int, int],
    addresses: NDArray[np.uint8],
    labels: Integers,
    classes: Integers,
) -> None:
    scores, (margin, run_limit, largest) = biases.copy(), rule
    for row, label in enumerate(labels):
        address = addresses[row]
        for count, score in enumerate(biases):
            for table in range(ends[count], ends[count + 1]):
                score += entries[table, address[table]]
            scores[count] = score
        classes[row] = scores.argmax()
        if not 0 <= label < len(scores):
            continue
        own, scores[label] = scores[label], -1
        rival = scores.argmax()
        if label != run[0]:
            run[0], run[1] = label, 0
        if own - scores[rival] <= margin and not 0 < run_limit <= run[1]:
            run[1] += 1
            for table in range(ends[label], ends[label + 1]):
                entries[table, address[table]] += entries[table, address[table]] < largest
            for table in range(ends[rival], ends[rival + 1]):
                entries[table, address[table]] -= entries[table, address[table]] > 0


def aligned(network: ForestNetwork) -> ForestNetwork:
    """The same forest, with each table's selects reordered so that a neuron keeps to few address bits.

    The host reaches the entries by taking the neurons' place. So a core that learns has a register and a LUT
    for each address bit that a neuron drives, and this saves many of them.
    """
    from scipy.optimize import linear_sum_assignment

    selects, entries, bits = network.selects.copy(), network.entries.copy(), np.arange(network.n_selects)
    uses = np.zeros((network.n_neurons, network.n_selects), np.int64)
    address_bits = np.arange(entries.shape[1])[:, None] >> bits & 1
    for sweep in range(3):
        for table, neurons in enumerate(selects):
            uses[neurons, bits] -= sweep > 0
            worth = np.minimum(uses[neurons], 1) * network.n_tables + uses[neurons]
            _, order = linear_sum_assignment(worth.T, maximize=True)  # Bit j takes the old bit order[j].
            selects[table], entries[table] = neurons[order], entries[table, address_bits @ (1 << order)]
            uses[selects[table], bits] += 1
    return replace(network, selects=selects, entries=entries)
