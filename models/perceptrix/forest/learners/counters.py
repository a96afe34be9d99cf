"""From one-bit entries to the counters of a forest that goes on learning on the chip."""

from dataclasses import replace

from perceptrix.forest.learners.bits import Integers
from perceptrix.forest.network import COUNTER_BITS, ForestNetwork
from perceptrix.forest.online import replay

# What an entry of 0 becomes, and what a vote adds. Counters that start further apart follow a drift later.
_AGAINST, _VOTE = 6, 3


def with_counters(network: ForestNetwork) -> ForestNetwork:
    """A forest that answers the same, with its counters near the middle. The counts are of one size."""
    size = network.count_sizes[0]
    return replace(
        network,
        entries=_VOTE * network.entries + _AGAINST,
        biases=_VOTE * network.biases - (_AGAINST * size + _VOTE // 2 if network.n_counts == 1 else 0),
        entry_bits=COUNTER_BITS,
        margin=size,
    )


def settled(network: ForestNetwork, readings: Integers, labels: Integers) -> ForestNetwork:
    """The forest once the core's own rule has taught it these rows, to twice its margin.

    One lesson moves a row's lead by up to twice the margin. Before, that would overturn whole classes.
    """
    _, taught = replay(replace(network, margin=2 * network.margin), readings, labels)
    return replace(taught, margin=network.margin)
