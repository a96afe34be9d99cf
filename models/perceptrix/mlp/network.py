"""All that an MLP core holds: weights, scalings and settings."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from perceptrix.fp32.activation_kind import Activation

Floats = NDArray[np.float32]


class Loss(IntEnum):
    CROSS_ENTROPY = 0  # Eq. 3 without f'
    SQUARED_ERROR = 1  # Eq. 3 as printed


@dataclass(eq=False)
class MlpNetwork:
    """The state of a core. Training changes `layers`, `learning_rate`, `iteration` and `position`."""

    layers: list[Floats]  # Each is (neurons, inputs + 1), with the bias last.
    # Each scaling is (values, 2): a scale and a shift, applied as value * scale + shift.
    input_scaling: Floats
    target_scaling: Floats
    output_scaling: Floats
    hidden_activation: Activation = Activation.SIGMOID
    output_activation: Activation = Activation.SIGMOID
    classifier: bool = True  # Whether a result ends with the class number
    loss: Loss = Loss.CROSS_ENTROPY
    learning_rate: float = 0.125  # This and `decay` hold binary32 values.
    decay: float = 0.0  # Eq. 9's alpha
    samples_per_iteration: int = 0  # 0 keeps the rate fixed.
    iteration: int = 0  # Iterations finished
    position: int = 0  # Samples learned in the current iteration

    @property
    def sizes(self) -> tuple[int, ...]:
        """Inputs, hidden layers, outputs."""
        return (self.layers[0].shape[1] - 1, *(len(layer) for layer in self.layers))
