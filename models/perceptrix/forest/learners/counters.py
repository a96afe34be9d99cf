"""From one-bit entries to the counters of a forest that goes on learning on the chip."""

from dataclasses import replace

from perceptrix.forest.learners.bits import Integers
from perceptrix.forest.network import COUNTER_BITS, ForestNetwork
from perceptrix.forest.online import replay

_AGAINST = (1 << (COUNTER_BITS - 1)) - 1
_RUN_LIMIT = 3  # With fewer steps it follows a drift later, and with more a run of one class costs more.


def with_counters(network: ForestNetwork) -> ForestNetwork:
    """A forest that answers the same, with each counter half way up. The counts are of one size.

    Counters that start further apart follow a drift later.
    """
    size = network.count_sizes[0]
    return replace(
        network,
        entries=network.entries + _AGAINST,
        biases=network.biases - (_AGAINST * size if network.n_counts == 1 else 0),
        entry_bits=COUNTER_BITS,
        margin=size,
        run_limit=_RUN_LIMIT,
    )


def settled(network: ForestNetwork, readings: Integers, labels: Integers) -> ForestNetwork:
    """The forest once the core's own rule has taught it these rows, to twice its margin.

    One lesson moves a row's lead by up to twice the margin. Before, that would overturn whole classes.
    """
    _, taught = replay(replace(network, margin=2 * network.margin, run_limit=0), readings, labels)
    return replace(network, entries=taught.entries)
