"""The golden model of the multiplexer forest: comparisons and counts of integers, with nothing rounded."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from perceptrix.toolchain.families import Family

type Integers = NDArray[np.int64]

COUNTER_BITS = 4  # The entries of a forest that learns
ALONE = -1  # In place of a partner
NO_RUN = (0, 0)

# With these, no constant of an export has a million bits, which is the most that Vivado takes.
MAX_TABLES = 5000
MAX_LEARNING_TABLES = 2048
MAX_NEURONS = 30_000

_CHUNK_CELLS = 1 << 21  # Rows are answered in blocks that stay in the cache.


@dataclass(frozen=True, eq=False)
class ForestNetwork:
    """Threshold neurons select one entry of each table, and the entries of each count's tables are added.

    Neuron n fires when input `sources[n]` is greater than `thresholds[n]`. One with a partner compares two
    inputs instead: its threshold is all ones in the low bits that it ignores, and is ORed with the partner.

    Bit j of table t's address is neuron `selects[t, j]`. The first `count_sizes[0]` tables make count 0, and
    so on. A count's score is its bias plus its tables' entries.

    With several counts the class is that of the largest score, and a tie goes to the lowest class number.
    One count serves two classes: the class is 1 when the score is positive.
    With `steps`, count q is no class but a quantity: `offsets[q] + steps[q] * score`.
    """

    kind: ClassVar[str] = "forest"

    family: Family  # Whose LUTs the core's counters are shaped for. It changes no answer.
    n_inputs: int
    input_bits: int
    signed: bool  # Whether the inputs are two's complement
    sources: Integers  # (neurons,)
    thresholds: Integers  # (neurons,), from the least input up to one less than the greatest
    partners: Integers  # (neurons,): another input, or ALONE
    selects: Integers  # (tables, selects)
    entries: NDArray[np.uint8]  # (tables, 2 ** selects)
    count_sizes: tuple[int, ...]  # A count may have no table.
    biases: Integers  # (counts,); zeros for quantities, whose offsets do that job
    steps: NDArray[np.float64] | None = None  # (counts,)
    offsets: NDArray[np.float64] | None = None  # (counts,)
    entry_bits: int = 1  # Or COUNTER_BITS, for a classifier that learns on the chip: see `online`
    margin: int = 0  # It learns from a sample unless the true class leads by more than this.
    run_limit: int = 0  # The most steps that an unbroken run of one label makes it take; 0 for any number
    run: tuple[int, int] = NO_RUN  # The last label, and its run's steps. A pause or a reset forgets them.

    @property
    def learns(self) -> bool:
        return self.entry_bits > 1

    @property
    def classifier(self) -> bool:
        return self.steps is None

    @property
    def n_outputs(self) -> int:
        """The classes, or the quantities."""
        return max(self.n_counts, 2) if self.classifier else self.n_counts

    @property
    def n_neurons(self) -> int:
        return len(self.sources)

    @property
    def n_tables(self) -> int:
        return len(self.selects)

    @property
    def n_selects(self) -> int:
        return self.selects.shape[1]

    @property
    def n_counts(self) -> int:
        return len(self.count_sizes)

    @property
    def pairs(self) -> Integers:
        """The neurons that have a partner."""
        return np.flatnonzero(self.partners != ALONE)

    @property
    def least_input(self) -> int:
        return -(1 << (self.input_bits - 1)) if self.signed else 0

    @property
    def greatest_input(self) -> int:
        return self.least_input + (1 << self.input_bits) - 1

    def fired(self, inputs: Integers) -> NDArray[np.bool_]:
        """(rows, neurons)"""
        fired, pairs = inputs[:, self.sources] > self.thresholds, self.pairs
        others = inputs[:, self.partners[pairs]] | self.thresholds[pairs]
        fired[:, pairs] = inputs[:, self.sources[pairs]] > others
        return fired

    def addresses(self, inputs: Integers) -> NDArray[np.uint8]:
        """(rows, tables)"""
        fired = np.ascontiguousarray(self.fired(inputs).T).view(np.uint8)
        addresses = np.zeros((self.n_tables, len(inputs)), np.uint8)
        for bit, neurons in enumerate(self.selects.T):
            addresses |= fired[neurons] << bit
        return addresses.T

    def votes(self, inputs: Integers) -> NDArray[np.uint8]:
        """The selected entries, as (rows, tables)."""
        return np.take_along_axis(self.entries, self.addresses(inputs).T, axis=1).T

    def scores(self, inputs: Integers) -> Integers:
        """(rows, counts)"""
        scores = np.empty((len(inputs), self.n_counts), np.int64)
        step = max(16, _CHUNK_CELLS // max(self.n_tables, 8 * self.n_neurons))
        ends = np.cumsum(self.count_sizes[:-1], dtype=np.intp)
        for start in range(0, len(inputs), step):
            counts = np.split(self.votes(inputs[start : start + step]).T, ends)
            scores[start : start + step].T[:] = [votes.sum(axis=0, dtype=np.int32) for votes in counts]
        return scores + self.biases

    def classify(self, inputs: Integers) -> Integers:
        """The class number of each row of inputs."""
        scores = self.scores(inputs)
        return (scores[:, 0] > 0).astype(np.int64) if self.n_counts == 1 else scores.argmax(axis=1)

    def estimate(self, inputs: Integers) -> NDArray[np.float64]:
        """The quantities, as (rows, outputs)."""
        return self.quantities(self.scores(inputs))

    def quantities(self, scores: Integers) -> NDArray[np.float64]:
        """What the scores stand for. The core gives only the scores."""
        assert self.steps is not None
        assert self.offsets is not None
        return self.offsets + self.steps * scores


def bits_looked_at(thresholds: Integers, input_bits: int) -> Integers:
    """How many of an input's top bits decide `input > threshold`. Those under its trailing ones do not."""
    trailing_ones = thresholds & ~(thresholds + 1) & ((1 << (input_bits - 1)) - 1)
    return input_bits - np.bitwise_count(trailing_ones).astype(np.int64)
