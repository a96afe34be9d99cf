"""What reset keeps must also survive the clocks before the first reset.

On the netlist each register without an initial value starts at random, by the seed.
"""

from dataclasses import replace

import pytest

from perceptrix.export import Options, export
from perceptrix.mlp.registers import Register
from perceptrix.model import Model
from perceptrix.toolchain.design import Pins
from perceptrix.toolchain.ip_design import design_of
from perceptrix_verif import check, simulate
from perceptrix_verif.cascade.driver import CascadeDriver
from perceptrix_verif.cascade.networks import random_network
from perceptrix_verif.mlp.driver import MlpDriver, compare_networks
from perceptrix_verif.mlp.stimulus import busy_network


@pytest.fixture(params=[40, pytest.param(500, marks=pytest.mark.regress)])
def power_up(request, rng):
    """Runs `scenario(bench)` after each of many power-ups, some with a reset that comes late."""

    def run(folder, scenario):
        async def play(bench):
            await bench.tick(int(bench.rng.choice([0, 1, 5, 60])))
            bench["rst"] = 1
            await bench.tick()
            bench["rst"] = 0
            await scenario(bench)

        design = replace(design_of(folder), pins=Pins(reset="none", sink="none"))
        for seed in rng.integers(1 << 30, size=request.param):
            simulate(design, play, netlist=True, seed=seed)

    return run


def test_an_mlp_keeps_its_network(power_up, tmp_path, rng):
    network = busy_network((2, 2, 2), rng, samples_per_iteration=2, position=1, iteration=2, decay=0.5)

    async def scenario(bench):
        core = MlpDriver(bench)
        assert await bench.read(Register.STATUS) == 0
        compare_networks(await core.read_network(), network).check()
        assert not await core.flags()
        assert not any(await core.counters())
        assert not bench["m_axis_tvalid"]

    power_up(export(Model.from_network(network), tmp_path, Options(lanes=2)), scenario)


def test_a_reloadable_cascade_keeps_its_weights(power_up, tmp_path, rng):
    network = random_network(rng, 2, 2, "largest sum")
    folder = export(Model.from_network(network), tmp_path, Options(reloadable=True))

    async def scenario(bench):
        driver = CascadeDriver(bench, folder.core())
        await driver.pause()
        for neuron, (weights, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
            check(await driver.read_neuron(neuron), [*weights, bias], "weight")

    power_up(folder, scenario)
