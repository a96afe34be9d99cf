"""The threshold neurons that the learner may choose from: well spread, and as cheap as they can be."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perceptrix.forest.area import neuron_luts
from perceptrix.forest.learners.bits import Floats, Integers
from perceptrix.forest.learners.twins import Twins
from perceptrix.forest.network import ALONE, bits_looked_at
from perceptrix.quantiser import Quantiser
from perceptrix.toolchain.families import Family

_WANTED = 512  # In all, though each input that varies gets one. Pairs take the place of up to three in four.
_PAIRS, _PAIR_BITS = 1024, 8
_RAREST_ORDER = 0.15  # Each input of a pair is the greater in at least this share of the rows.
_MOST_LEVELS = 63
_SURVEYED_ROWS = 20_000
_TAIL = 0.01
_EVEN_SHARE = 0.3  # How far the levels are spread over an input's range, and not over its rows
_RAREST = 0.002  # An input with one level gets none if fewer of the rows than this would be set apart.


@dataclass(frozen=True, eq=False)
class Candidates:
    """Neurons as a ForestNetwork has them. They are sorted by input, and those with a partner come last."""

    family: Family
    fields: Quantiser
    sources: Integers
    thresholds: Integers
    partners: Integers
    cuts: Floats  # The constants for noisy readings: half way between two values that a reading can take
    luts: Integers
    spreads: Floats  # The standard deviation of each input, without its outliers
    twins: Twins

    @classmethod
    def of(
        cls, readings: NDArray[np.int32], fields: Quantiser, family: Family, learns: bool = False
    ) -> Candidates:
        """A forest that `learns` must outlast a drift, and so is offered pairs of inputs too."""
        surveyed = readings[:: 1 + len(readings) // _SURVEYED_ROWS]
        varying = np.flatnonzero(readings.min(axis=0) < readings.max(axis=0))
        pairs = _pairs(surveyed, fields.bits) if learns else np.empty((0, 3), np.int64)
        n_levels = int(
            np.clip(max(_WANTED - len(pairs), _WANTED // 4) // max(1, len(varying)), 1, _MOST_LEVELS)
        )
        spreads = np.zeros(readings.shape[1], np.float32)
        found = []
        for source in varying.tolist():
            column = surveyed[:, source] if np.ptp(surveyed[:, source]) else readings[:, source]
            values, counts = np.unique(column.astype(np.int64) - fields.low, return_counts=True)
            unit = _lowest_bit(int(np.bitwise_or.reduce(values)))
            low, high = _bulk(values, counts)
            spreads[source] = _spread(values, counts, low, high)
            for level in _levels(values // unit, counts, low / unit, high / unit, n_levels):
                if n_levels > 1 or _RAREST < counts[values > level * unit].sum() / len(column) < 1 - _RAREST:
                    found.append((source, (level + 1) * unit - 1, (level + 0.5) * unit))
        middle = (fields.high - fields.low) // 2
        sources, thresholds, cuts = np.array(found or [(0, middle, middle + 0.5)]).T
        alone = np.column_stack([sources, thresholds + fields.low, np.full(len(sources), ALONE)])
        sources, thresholds, partners = np.vstack([alone.astype(np.int64), pairs]).T.copy()
        luts = neuron_luts(bits_looked_at(thresholds, fields.bits), partners, family, learns)
        cuts = (cuts + fields.low).astype(np.float32)
        return cls(family, fields, sources, thresholds, partners, cuts, luts, spreads, Twins.of(readings))

    def __len__(self) -> int:
        return len(self.sources)


def _pairs(readings: NDArray[np.int32], bits: int) -> Integers:
    """Source, threshold and partner of inputs that cross. A gain that both share leaves their order alone."""
    ignored = max(bits - _PAIR_BITS, 0)
    tops = readings[:: 1 + len(readings) // 1000] >> ignored
    generator = np.random.default_rng(0)
    drawn = np.unique(np.sort(generator.integers(tops.shape[1], size=(8 * _PAIRS, 2))), axis=0)
    orders = np.sign(tops[:, drawn[:, 0]] - tops[:, drawn[:, 1]])
    crossing = np.minimum((orders > 0).mean(axis=0), (orders < 0).mean(axis=0)) >= _RAREST_ORDER
    return np.insert(
        generator.permutation(drawn[crossing])[: _PAIRS * (bits > 1)], 1, (1 << ignored) - 1, axis=1
    )


def _lowest_bit(number: int) -> int:
    return number & -number


def _bulk(values: Integers, counts: Integers) -> tuple[int, int]:
    """The range of an input without its tails, unless that leaves nothing."""
    low, high = values[np.searchsorted(np.cumsum(counts) / counts.sum(), [_TAIL, 1 - _TAIL])]
    return (low, high) if low < high else (values[0], values[-1])


def _spread(values: Integers, counts: Integers, low: int, high: int) -> float:
    """The quartiles of the distinct values bound it, or a long tail would drown the rest in noise."""
    clipped, shares = values.clip(low, high), counts / counts.sum()
    deviation = np.sqrt(shares @ (clipped - shares @ clipped) ** 2)
    return min(deviation, values[len(values) * 3 // 4] - values[(len(values) - 1) // 4])


def _levels(values: Integers, counts: Integers, low: float, high: float, n_levels: int) -> list[int]:
    """One level in each gap between the values, or in each of `n_levels` stretches if there are more gaps."""
    if len(values) <= n_levels + 1:
        margins = np.diff(values) // 4
        starts, ends = values[:-1] + margins, values[1:] - margins
    else:
        mass = np.sqrt(counts)  # So that one common value, such as 0, does not draw all the levels.
        ranks = (np.cumsum(mass) - mass / 2) / mass.sum()
        places = (1 - _EVEN_SHARE) * ranks + _EVEN_SHARE * (values.clip(low, high) - low) / (high - low)
        edges = np.interp((np.arange(n_levels + 1) + 0.5) / (n_levels + 1), places, values).round()
        starts, ends = edges[:-1].astype(np.int64), edges[1:].astype(np.int64)
    pairs = zip(starts.tolist(), ends.tolist(), strict=True)
    return [_roundest(start, end) - 1 for start, end in pairs if start < end]


def _roundest(start: int, end: int) -> int:
    """The number above `start`, and up to `end`, that ends in the most binary zeros."""
    zeros = (start ^ end).bit_length() - 1
    return end >> zeros << zeros
