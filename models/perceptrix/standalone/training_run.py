"""What the stand-alone system is given to learn, and what the golden model says it will make of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from perceptrix.mlp import backprop, settings
from perceptrix.mlp.network import Floats, MlpNetwork
from perceptrix.standalone import eeprom

_BATCH_CELLS = 1 << 18  # Small tables go to the golden model many iterations at a time.


@dataclass(frozen=True, eq=False)
class TrainingRun:
    """Start from `network`, learn the rows in order `iterations` times over, then answer the `samples`."""

    network: MlpNetwork
    inputs: Floats
    targets: Floats
    iterations: int
    samples: Floats

    @cached_property
    def images(self) -> tuple[bytes, bytes]:
        """The contents of the two EEPROMs."""
        training = eeprom.training_image(self.network, self.inputs, self.targets, self.iterations)
        return training, eeprom.samples_image(self.samples)

    @property
    def trained(self) -> MlpNetwork:
        return self._outcome[0]

    @property
    def diverges(self) -> bool:
        """Whether the system would stop with that fault, and answer nothing."""
        return self._outcome[1]

    @cached_property
    def results(self) -> Floats:
        """The packets on the result stream, a row each."""
        return settings.result_packets(self.trained, self.samples)

    @cached_property
    def _outcome(self) -> tuple[MlpNetwork, bool]:
        network = self.network.copy()
        together = max(1, _BATCH_CELLS // (1 + np.size(self.inputs) + np.size(self.targets)))
        for done in range(0, self.iterations, together):
            repeats = (min(together, self.iterations - done), 1)
            results = backprop.run(network, np.tile(self.inputs, repeats), np.tile(self.targets, repeats))
            if results.overflow or results.rejected:
                return network, True
        return network, False
