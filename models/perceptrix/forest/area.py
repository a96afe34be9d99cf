"""The LUTs of a forest's core, as `perceptrix synth` counts them.

The functions follow the VHDL part by part. `make bench-forest-area` holds them against synthesis.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from perceptrix.forest.network import ALONE, COUNTER_BITS, ForestNetwork, Integers, bits_looked_at
from perceptrix.forest.stages import Stages, Style, as_built
from perceptrix.toolchain.families import Family


class _Prices(NamedTuple):
    """What was measured, where synthesis does not always find the least."""

    neurons: float  # For each LUT that they need
    table: float
    vote: float  # About what counting one costs
    learning_table: float  # Its memory, and the logic that steps, loads and reads it
    handshake: int
    scatter: float  # The margin, for each square root of the LUTs that are left to the mapper


_PRICES = {
    Family.XILINX: _Prices(1.05, 1.005, 0.55, 10.7, 4, 0.5),
    Family.INTEL: _Prices(1.03, 1.005, 1.25, 265, 5, 0.5),
    Family.ECP5: _Prices(0.97, 1.08, 1.8, 28, 4, 0.4),
    Family.ICE40: _Prices(0.97, 1.08, 1.2, 107, 5, 0.4),
    Family.GOWIN: _Prices(0.97, 1.08, 1.4, 25, 4, 0.4),
}
_PAIR = {6: 0.75, 4: 1.375}  # For each bit that two inputs are compared in, by the inputs of a LUT
_HOST = 74  # The AXI4-Lite port, the registers and the teacher, but for what grows with the forest


def lut_inputs(family: Family | str) -> int:
    """The selects of a table that is one LUT."""
    return 6 if family in (Family.XILINX, Family.INTEL) else 4


def threshold_luts(bits: ArrayLike, family: Family | str) -> Integers:
    """The price of a neuron that looks at so many bits. The top bit alone is a wire."""
    return -(-(np.asarray(bits, np.int64) - 1) // (lut_inputs(family) - 1))


def neuron_luts(bits: Integers, partners: Integers, family: Family | str, learns: bool) -> Integers:
    """The price of each neuron. The host of a forest that learns overrules it, by one more input."""
    pairs = np.ceil(bits * _PAIR[lut_inputs(family)]).astype(np.int64)
    return np.where(partners == ALONE, threshold_luts(bits + learns, family), pairs)


def table_luts(family: Family | str, entry_bits: int = 1) -> float:
    """About the price of one more table, with its share of the counters."""
    prices = _PRICES[Family(family)]
    return (prices.table if entry_bits == 1 else prices.learning_table) + entry_bits * prices.vote


def estimated_luts(network: ForestNetwork, family: Family | str) -> int:
    """The whole core, shaped for this family, with a margin that keeps the figure from being too low."""
    built = as_built(replace(network, family=Family(family)))
    bits = bits_looked_at(built.thresholds, built.input_bits)
    return luts_with_neurons(built, int(neuron_luts(bits, built.partners, family, built.learns).sum()))


def beat_luts(beats: int, learns: bool) -> int:
    """What a sample of several beats adds at most."""
    return 0 if beats == 1 else 10 + beats * learns


def luts_with_neurons(network: ForestNetwork, of_neurons: int) -> int:
    """The estimate, if the prices of the forest's neurons came to this much."""
    family, stages = network.family, Stages.of(network)
    prices, depth = _PRICES[family], stages.count_depth
    too_wide = 4 ** max(network.n_selects - lut_inputs(family), 0) / 2
    tables = network.n_tables * max(too_wide, 1) * (prices.learning_table if stages.learns else prices.table)
    counts = sum(
        _count(family, stages.style, depth, size, bias * (place == 0))
        for size, bias in zip(stages.sizes, stages.biases, strict=True)
        for place in range(network.entry_bits)
    )
    result_bits = (len(stages.sizes) - 1).bit_length() if stages.classifier else sum(stages.score_widths)
    mapped = prices.neurons * of_neurons
    if stages.classifier:
        mapped += _argmax(family, stages)
    if stages.learns:
        mapped += _learning(family, stages)
    left_to_mapper = mapped + (tables + counts) * (lut_inputs(family) == 4 or stages.learns)
    margin = prices.scatter * math.sqrt(left_to_mapper)
    return math.ceil(mapped + tables + counts + prices.handshake + result_bits + margin)


@lru_cache(maxsize=1 << 14)
def _count(family: Family, style: Style, depth: int, voters: int, bias: int) -> int:
    """px_forest_count"""
    if not voters:
        return 0
    first = min(voters, style.capacity(depth - 1))
    rest = voters - first
    if depth > 1 + style.links and rest:
        second_bias = bias if rest > 1 and not style.links else 0
        parts = (first, bias - second_bias), (rest - 1, second_bias)
        adder = _adder(family, *(sum(part) for part in parts))
        return adder + sum(_count(family, style, depth - 1, *part) for part in parts)
    if style.links and rest:  # One vote is the carry, and a bias may need an inverter.
        return (
            (rest - 1).bit_length()
            + (depth == 1 and bias > 0 and rest != 2)
            + _count(family, style, depth - 1, first, bias)
        )
    if rest:  # A bit that is a vote itself is a wire; the bits that a bias fills are equal or opposite.
        return min((bias + rest).bit_length(), rest.bit_length() + 2) - (rest == 1 and not bias)
    return _count(family, style, depth - 1, voters, bias)


def _adder(family: Family, *largest: int) -> int:
    """Of two numbers that are at most so large, and a carry."""
    narrow, wide = sorted(value.bit_length() for value in largest)
    total = (sum(largest) + 1).bit_length()
    match family:
        case Family.XILINX:
            return narrow
        case Family.ICE40:
            return max(wide, 2)
        case Family.ECP5:  # Short ones are plain logic. A chain has cells of two bits, and one to start it.
            return max(2 * wide, total) if total <= 4 else total + total % 2 + 2
        case Family.GOWIN:
            return total
        case _:
            return total + 1


def _argmax(family: Family, stages: Stages) -> float:
    """px_forest_argmax"""
    bits, style, players = stages.score_bits, stages.style, len(stages.sizes)
    if stages.sizes[0] == 0 and players == 2 and not stages.learns:
        return int(threshold_luts(bits, family))
    if style.stepwise or 2 * bits <= lut_inputs(family):
        pair: float = stages.compare_steps
    else:
        pair = 1.4 * bits - 0.5 if lut_inputs(family) == 4 else 0.7 * bits
    luts = 0.0
    for round in range(stages.rounds):
        last = round == stages.rounds - 1
        heat = players if last else style.heat
        passed_on = round * (style.heat - 1).bit_length() + bits * (stages.learns or not last)
        for size in (min(heat, players - first) for first in range(0, players, heat)):
            # Where the choice has no register of its own, the mapper often copies it into each multiplexer.
            multiplexer = 1 if style.stepwise or size < 3 else size - 1
            luts += math.comb(size, 2) * pair + 2 * (size > 2) + passed_on * multiplexer * (size > 1)
        players = -(-players // heat)
    return luts


def _learning(family: Family, stages: Stages) -> float:
    """px_forest_sum's weighing, and what the host and the teacher need for each class and bit."""
    luts = _HOST + 2 * stages.score_bits + 2 * sum(stages.sizes).bit_length()
    for size, bias in zip(stages.sizes, stages.biases, strict=True):
        if size:
            pairs = ((bias + size) // 2, size), (size // 2, size), ((bias + 3 * size) // 4, 3 * size)
            luts += sum(_adder(family, *pair) for pair in pairs) + COUNTER_BITS
    return luts + 4 * len(stages.sizes)
