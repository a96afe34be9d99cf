"""An MlpNetwork as the words that a core holds, and back."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp.network import Floats, Loss, MlpNetwork
from perceptrix.mlp.registers import FIELDS, Register

type Words = NDArray[np.uint32]

_FLOATS = {Register.LEARNING_RATE: "learning_rate", Register.DECAY: "decay", Register.ITERATION: "iteration"}
_COUNTS = {Register.SAMPLES_PER_ITERATION: "samples_per_iteration", Register.POSITION: "position"}
_LIMITS = ("value_limit", "error_limit")  # Powers of two, of which the core holds the exponents
SETTING_REGISTERS = (*FIELDS, *_FLOATS, *_COUNTS)


def size_words(sizes: Sequence[int]) -> dict[int, int]:
    """The register writes that give a core these layer sizes."""
    inputs, *hidden, outputs = sizes
    return {
        Register.INPUTS: inputs,
        Register.OUTPUTS: outputs,
        Register.HIDDEN_LAYERS: len(hidden),
        **{Register.HIDDEN_SIZE + 4 * layer: size for layer, size in enumerate(hidden)},
    }


def setting_words(network: MlpNetwork) -> dict[Register, int]:
    """What each of SETTING_REGISTERS holds."""
    values = vars(network) | {
        name: int(np.float32(getattr(network, name)).view(np.uint32)) >> 23 for name in _LIMITS
    }
    return {
        **{at: sum(int(values[field.name]) << field.shift for field in FIELDS[at]) for at in FIELDS},
        **{at: int(np.float32(getattr(network, name)).view(np.uint32)) for at, name in _FLOATS.items()},
        **{at: getattr(network, name) for at, name in _COUNTS.items()},
    }


def weight_words(network: MlpNetwork) -> Words:
    """The sequence that passes through WEIGHT."""
    return np.concatenate(network.layers, axis=None).view(np.uint32)


def scaling_words(network: MlpNetwork) -> Words:
    """The sequence that passes through SCALING."""
    scalings = (network.input_scaling, network.target_scaling, network.output_scaling)
    return np.concatenate(scalings, axis=None).view(np.uint32)


def result_packets(
    network: MlpNetwork, inputs: ArrayLike, targets: ArrayLike | None = None, learn: ArrayLike = True
) -> Floats:
    """What the result stream gives, a row for each sample. Trains `network` as `targets` train the core."""
    from perceptrix.mlp import backprop

    results = backprop.run(network, inputs, targets, np.logical_and(learn, targets is not None))
    classes = results.classes.astype(np.uint32).view(np.float32)
    return np.column_stack([results.values, classes]) if network.classifier else results.values


def weight_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * neurons for inputs, neurons in pairwise(sizes))


def scaling_count(sizes: Sequence[int]) -> int:
    return 2 * (sizes[0] + 2 * sizes[-1])


def network_from_words(
    sizes: Sequence[int], settings: Mapping[Register, int], weights: Words, scalings: Words
) -> MlpNetwork:
    """The network of a core that holds these words."""
    ends = [weight_count(sizes[:depth]) for depth in range(2, len(sizes))]
    layers = np.split(weights.view(np.float32).copy(), ends)
    pairs = scalings.view(np.float32).reshape(-1, 2).copy()
    mode = {f.name: settings[at] >> f.shift & (1 << f.width) - 1 for at in FIELDS for f in FIELDS[at]}
    floats = {name: float(np.uint32(settings[at]).view(np.float32)) for at, name in _FLOATS.items()}
    return MlpNetwork(
        layers=[layer.reshape(neurons, -1) for layer, neurons in zip(layers, sizes[1:], strict=True)],
        input_scaling=pairs[: sizes[0]],
        target_scaling=pairs[sizes[0] : -sizes[-1]],
        output_scaling=pairs[-sizes[-1] :],
        hidden_activation=Activation(mode["hidden_activation"]),
        output_activation=Activation(mode["output_activation"]),
        classifier=bool(mode["classifier"]),
        loss=Loss(mode["loss"]),
        learning_rate=floats["learning_rate"],
        decay=floats["decay"],
        samples_per_iteration=settings[Register.SAMPLES_PER_ITERATION],
        iteration=int(floats["iteration"]),
        position=settings[Register.POSITION],
        value_limit=_power_of_two(mode["value_limit"]),
        error_limit=_power_of_two(mode["error_limit"]),
        class_errors=bool(mode["class_errors"]),
    )


def _power_of_two(exponent: int) -> float:
    """Neither 0 nor infinity limits anything."""
    return 2.0 ** (exponent - 127) if 0 < exponent < 255 else 0.0
