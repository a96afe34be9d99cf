"""What `verify` does to a cascade, the same on GHDL and on the netlist."""

from dataclasses import replace

import numpy as np

from perceptrix.cascade.network import Integers
from perceptrix.cascade.streams import CascadeCore
from perceptrix_verif.bench import Bench
from perceptrix_verif.cascade.driver import CascadeDriver, SumProbe
from perceptrix_verif.scoreboard import check, compare
from perceptrix_verif.stream import AFTER_RESET, Trace, check_reset_under_way, stream


async def observe(
    bench: Bench, core: CascadeCore, fields: Integers, with_sums: bool, disturb: bool = False
) -> tuple[Trace, Integers | None]:
    """Stream the samples, and record the sums. To `disturb` is to try reset, bad packets and new weights."""
    driver = CascadeDriver(bench, core)
    probe = SumProbe(bench, core.network.n_neurons) if with_sums else None
    trace = await stream(bench, driver.send, fields)
    sums = probe.take() if probe else None
    if disturb and not compare(trace.results, core.results(fields)).mismatches:
        await check_reset_under_way(
            bench, core, fields, [np.tile(fields[0], 2), fields[0][:-1]] * core.serial
        )
        if core.reloadable:
            await _turn_neurons_round(driver, fields[: 4 * AFTER_RESET], every=not with_sums)
    return trace, sums


async def _turn_neurons_round(driver: CascadeDriver, fields: Integers, every: bool) -> None:
    """Complement the weights of every neuron or, as the bus is slow on GHDL, of the last one."""
    network = driver.core.network
    weights, biases = network.weights.copy(), network.biases.copy()
    await driver.pause()
    for neuron in range(0 if every else network.n_neurons - 1, network.n_neurons):
        check(
            await driver.read_neuron(neuron), [*weights[neuron], biases[neuron]], f"neuron {neuron}, weight"
        )
        weights[neuron], biases[neuron] = ~weights[neuron], ~biases[neuron]
        await driver.write_neuron(neuron, weights[neuron], biases[neuron])
    await driver.resume()
    await driver.expect(fields, replace(network, weights=weights, biases=biases))
