"""The golden model of the cascade: what both cores compute, on integers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class CascadeNetwork:
    """Perceptrons, grouped in multiplexer chains, and the rule that turns them into a class.

    With a `code`, each chain gives the XOR of its neurons. Entry (class, chain) is +1 where the class
    expects a 1, -1 where it expects a 0, and 0 where it does not care; the class that the fewest chains
    contradict wins. The paper's two-class network is one chain with the code [[-1], [+1]].

    With no code, neuron k stands alone for class k, and the largest sum wins.

    Either way a tie goes to the lowest class number.
    """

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

    def sums(self, inputs: Integers) -> Integers:
        """w.x + bias, as (rows, neurons)."""
        return inputs @ self.weights.T + self.biases

    def chain_outputs(self, inputs: Integers) -> NDArray[np.bool_]:
        """Eqs. 15 to 21, as (rows, chains)."""
        starts = np.cumsum((0, *self.chain_lengths[:-1]))
        return np.logical_xor.reduceat(self.sums(inputs) > 0, starts, axis=1)

    def classify(self, inputs: Integers) -> Integers:
        """The class number of each row of quantised inputs."""
        if self.code is None:
            return self.sums(inputs).argmax(axis=1)
        fired = self.chain_outputs(inputs).astype(np.int64)
        contradictions = fired @ (self.code < 0).T + (1 - fired) @ (self.code > 0).T
        return contradictions.argmin(axis=1)
