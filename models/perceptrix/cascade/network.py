"""The golden model of the cascade: what both cores compute, on integers."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

type Integers = NDArray[np.int64]

_CHUNK_CELLS = 1 << 17  # Rows are classified in blocks that stay in the cache.


@dataclass(frozen=True, eq=False)
class CascadeNetwork:
    """Perceptrons, grouped in multiplexer chains, and the rule that turns them into a class.

    With a `code`, each chain gives the XOR of its neurons. Entry (class, chain) is +1 where the class
    expects a 1, -1 where it expects a 0, and 0 where it does not care; the class that the fewest chains
    contradict wins. A two-class network is one chain with the code [[-1], [+1]].

    With no code, neuron k stands alone for class k, and the largest sum wins.

    Either way a tie goes to the lowest class number.
    """

    kind: ClassVar[str] = "cascade"
    classifier: ClassVar[bool] = True
    signed: ClassVar[bool] = True

    input_bits: int  # Every input is a two's complement integer of this width.
    weights: Integers  # (neurons, inputs), chain after chain
    biases: Integers  # (neurons,)
    chain_lengths: tuple[int, ...]
    code: Integers | None  # (classes, chains)

    @property
    def n_inputs(self) -> int:
        return self.weights.shape[1]

    @property
    def n_neurons(self) -> int:
        return len(self.weights)

    @property
    def n_classes(self) -> int:
        return self.n_neurons if self.code is None else len(self.code)

    @property
    def n_outputs(self) -> int:
        return self.n_classes

    @property
    def signed_digits(self) -> Integers:
        """Each neuron's digits that are not zero, in non-adjacent form: the leaves of its tree of adders."""
        sizes = np.abs(self.weights).astype(np.uint64)
        return np.bitwise_count(3 * sizes ^ sizes).sum(axis=1, dtype=np.int64)

    def sums(self, inputs: Integers) -> Integers:
        """w.x + bias, as (rows, neurons)."""
        return inputs @ self.weights.T + self.biases

    def classify(self, inputs: Integers) -> Integers:
        """The class number of each row of quantised inputs."""
        weights, biases = self.weights.astype(self._exact_type), self.biases.astype(self._exact_type)
        classes = np.empty(len(inputs), np.int64)
        step = max(16, _CHUNK_CELLS // max(self.n_inputs, self.n_neurons))
        for start in range(0, len(inputs), step):
            sums = weights @ inputs[start : start + step].astype(self._exact_type).T + biases[:, None]
            if self.code is None:
                classes[start : start + step] = sums.argmax(axis=0)
            else:
                classes[start : start + step] = self._contradictions(self.code, sums > 0).argmin(axis=0)
        return classes

    @cached_property
    def _exact_type(self) -> type[np.number]:
        """The fastest type that holds every partial sum exactly. NumPy has BLAS only for floats."""
        reach = np.abs(self.weights.astype(np.float64)).sum(axis=1) * 2.0 ** (self.input_bits - 1)
        largest = (reach + np.abs(self.biases.astype(np.float64))).max()
        return np.float32 if largest < 2**24 else np.float64 if largest < 2**52 else np.int64

    def _chains(self, fired: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The multiplexers (Eqs. 15 to 21): from (neurons, rows) to (chains, rows)."""
        chains = np.split(fired, np.cumsum(self.chain_lengths[:-1], dtype=np.intp))
        return np.array([np.logical_xor.reduce(chain) for chain in chains])

    def _contradictions(self, code: Integers, fired: NDArray[np.bool_]) -> NDArray[np.float32]:
        """(classes, rows). Silent chains contradict each +1; a chain that fires takes its entry off that."""
        when_silent = (code > 0).sum(axis=1, keepdims=True, dtype=np.float32)
        return when_silent - code.astype(np.float32) @ self._chains(fired).astype(np.float32)
