"""Random forests for the benches."""

from collections.abc import Sequence

import numpy as np

from perceptrix.forest.area import lut_inputs
from perceptrix.forest.network import ALONE, ForestNetwork
from perceptrix.toolchain.families import Family


def random_forest(
    seed: int,
    family: str,
    count_sizes: Sequence[int],
    *,
    inputs: int = 5,
    input_bits: int = 8,
    signed: bool = False,
    neurons: int = 20,
    looked_at: int | None = None,
    paired: float = 0,
    entry_bits: int = 1,
    classifier: bool = True,
) -> ForestNetwork:
    """Its biases even out the counts, so that every class wins sometimes.

    No threshold looks at more than `looked_at` bits. Repeated and unused `neurons` are dropped. About a
    share `paired` of them compare two inputs.
    """
    random = np.random.default_rng(seed)
    n_selects, tables, counts = lut_inputs(family), sum(count_sizes), len(count_sizes)
    bits = looked_at or input_bits
    thresholds = (
        (random.integers(1, 1 << bits, neurons) << (input_bits - bits)) - 1 - (signed << (input_bits - 1))
    )
    drawn = np.column_stack([random.integers(inputs, size=neurons), thresholds, np.full(neurons, ALONE)])
    for neuron in drawn[: round(paired * neurons)]:
        neuron[1:] = (1 << (input_bits - bits)) - 1, (neuron[0] + random.integers(1, inputs)) % inputs
    picks = np.array(
        [random.permutation(max(neurons, n_selects))[:n_selects] % neurons for _ in range(tables)]
    )
    used, selects = np.unique(drawn[picks.ravel()], axis=0, return_inverse=True)
    middles = np.array(count_sizes) * ((1 << entry_bits) - 1) // 2
    return ForestNetwork(
        family=Family(family),
        n_inputs=inputs,
        input_bits=input_bits,
        signed=signed,
        sources=used[:, 0],
        thresholds=used[:, 1],
        partners=used[:, 2],
        selects=selects.reshape(tables, n_selects),
        entries=random.integers(1 << entry_bits, size=(tables, 1 << n_selects), dtype=np.uint8),
        count_sizes=tuple(count_sizes),
        biases=(random.integers(2, size=counts) - middles) * classifier,
        steps=None if classifier else random.uniform(0.1, 2, counts),
        offsets=None if classifier else random.normal(size=counts),
        entry_bits=entry_bits,
        margin=max(count_sizes) * (entry_bits > 1),
        run_limit=3 * (entry_bits > 1),
    )
