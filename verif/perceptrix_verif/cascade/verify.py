"""The cascade's side of `verify`: its samples, and the sums inside it."""

from dataclasses import replace

import numpy as np

from perceptrix.cascade.network import CascadeNetwork, Integers
from perceptrix.cascade.streams import CascadeCore
from perceptrix.errors import InputError
from perceptrix.export.folder import RECORD_FILE, IpFolder
from perceptrix.export.readings import step_readings
from perceptrix_verif.cascade.scenario import observe
from perceptrix_verif.cascade.stimulus import boundary_pairs, extremes, random_integers
from perceptrix_verif.exported import Cost, ExportedCore, Simulation
from perceptrix_verif.samples import Samples
from perceptrix_verif.scoreboard import compare
from perceptrix_verif.verification import Verification

# The work of a clock, counted in adders
ADDERS_OF_THE_BENCH = 30
ADDERS_OF_A_MULTIPLIER = 6

MOST_DIRECTED_VALUES = 1 << 21


class Exported(ExportedCore[CascadeCore]):
    def __init__(self, folder: IpFolder) -> None:
        super().__init__(folder)
        core, network = self.core, self.core.network
        if core.stage and [0 <= c.shift <= 64 for c in core.stage.columns] != [True] * network.n_inputs:
            raise InputError(f"{folder.path / RECORD_FILE} is damaged: its quantiser does not fit the model")
        multipliers = network.n_neurons * core.serial + (2 * core.lanes if core.stage else 0)
        adders = 0 if core.serial else sum(core.digits) + network.n_inputs
        adders += ADDERS_OF_THE_BENCH + ADDERS_OF_A_MULTIPLIER * multipliers
        gathering = network.n_neurons**2 / 4  # Each sum that changes rewrites the vector of them all.
        self.on_ghdl = Cost(1, 4e-6 * (adders + gathering) * core.beats)
        self.on_netlist = Cost(4 + 0.006 * adders + 0.05 * network.n_neurons, 1e-8 * adders * core.beats)

    def directed(self, size: int, rng: np.random.Generator) -> dict[str, Integers]:
        """More than `size`, if that is what it takes to give each neuron its corners and boundary."""
        model, core, network = self.model, self.core, self.core.network
        size = min(size, MOST_DIRECTED_VALUES // network.n_inputs + 4)
        shape = (size // 4, network.n_inputs)
        usual = model.core_inputs(model.encoding.random_features(size // 4, int(rng.integers(1 << 31))))
        anywhere = random_integers(network.input_bits, shape, rng)
        pairs = max(size // (4 * network.n_neurons), 1)
        groups = {
            "extremes": extremes(network),
            "boundary vectors": boundary_pairs(network, np.vstack([usual, anywhere]), pairs, rng),
            "random vectors": anywhere,
        }
        if core.stage:
            assert model.quantiser is not None
            quantiser, form = model.quantiser, core.stage.format
            groups = {name: step_readings(quantiser, form, levels + 0.5) for name, levels in groups.items()}
            edges = step_readings(quantiser, form, anywhere)
            groups["quantiser steps"] = np.vstack([edges, np.maximum(edges - 1, core.layout.least_input)])
        if core.field_bits > network.input_bits or core.stage:
            groups["saturating vectors"] = core.wrapped(random_integers(core.field_bits, shape, rng))
        return groups

    def check(self, samples: Samples, simulation: Simulation) -> Verification:
        core, fields, shown = self.core, samples.values, {"inputs": samples.values}
        trace, sums = simulation(observe, core, fields, not simulation.netlist, simulation.seconds > 0)
        classes = core.results(fields)
        score, cause = compare(trace.results, classes, "the class of sample", shown), ""
        if sums is None or (trace.results.lengths != 1).any():
            return samples.verdict(trace, score)
        if len(sums) != len(fields):
            raise AssertionError(f"{len(fields)} samples gave {len(sums)} rows of sums")
        inputs = core.inputs(fields)
        errors = sums - core.network.sums(inputs)
        if errors.any():
            neuron = int(np.argwhere(errors)[0, 1])
            what, got = f"the sum of neuron {neuron} on sample", sums[:, neuron]
            score = compare(got, got - errors[:, neuron], what, shown, trace.results.cycles)
            wrong = errors.any(axis=1) | (trace.results.words != classes[:, 0])
            score = replace(score, mismatches=int(wrong.sum()))
            cause = _cause(core.network, neuron, inputs, errors[:, neuron])
        return samples.verdict(trace, score, cause)


def _cause(network: CascadeNetwork, neuron: int, inputs: Integers, errors: Integers) -> str:
    """The one weight or bias that would explain a neuron's errors on every sample, if there is one."""
    factors = np.column_stack([inputs, np.ones(len(inputs), np.int64)])
    at = np.flatnonzero(errors)[0]
    changes = errors[at] // np.where(factors[at] == 0, 1, factors[at])
    suspects = np.flatnonzero((factors * changes == errors[:, None]).all(axis=0))
    if len(suspects) != 1:
        return ""
    (index,) = suspects
    value = int(np.append(network.weights[neuron], network.biases[neuron])[index])
    name = "its bias" if index == network.n_inputs else f"its weight for input {index}"
    return (
        f"\n  cause    {name} is {value} in the model, but acts as {value + int(changes[index])} in the VHDL"
    )
