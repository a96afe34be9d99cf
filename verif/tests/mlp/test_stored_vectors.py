"""Bits that must never change, so that a change made to the golden model and to the VHDL alike is seen."""

from pathlib import Path

import numpy as np
import pytest

from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp.backprop import run
from perceptrix.mlp.network import Loss, unscaled_network

# Each line: the hidden activation, the output activation and the loss; then, as binary32, the last row's two
# outputs, the final rate, and the final weights of the first hidden neuron and of the last output.
STORED = [line.split() for line in Path(__file__).with_name("stored_vectors.txt").read_text().splitlines()]


def train(hidden, output, loss):
    """A 5-3-2 network learns four rows; the third has a NaN, and the rate steps after every second."""
    ramp = (np.arange(26, dtype=np.float32) * 7 % 19 - 9) / np.float32(10)
    network = unscaled_network(
        [ramp[:18].reshape(3, 6), ramp[18:].reshape(2, 4)],
        hidden_activation=Activation[hidden],
        output_activation=Activation[output],
        loss=Loss[loss],
        learning_rate=0.375,
        decay=0.5,
        samples_per_iteration=2,
    )
    network.input_scaling[:] = 0.3, -0.1
    network.target_scaling[:] = 0.8, 0.1
    network.output_scaling[:] = 1.25, -0.125
    inputs = [[1, -2, 3, 0.5, 7], [-4, 0.1, 2, 2, -1], [0, np.nan, 0, 0, 0], [3, 3, -5, 1e-3, 2]]
    values = run(network, inputs, [[1, 0], [0, 1], [0, 1], [1, 0]]).values
    return np.array([*values[-1], network.learning_rate, *network.layers[0][0], *network.layers[1][-1]], "f4")


@pytest.mark.parametrize("line", STORED, ids=lambda line: "-".join(line[:3]))
def test_training_gives_the_stored_bits(line):
    assert [f"{word:08X}" for word in train(*line[:3]).view(np.uint32)] == line[3:]


def test_every_activation_and_loss_is_stored():
    assert {line[0] for line in STORED} == set(Activation.__members__)
    assert {line[2] for line in STORED} == set(Loss.__members__)
