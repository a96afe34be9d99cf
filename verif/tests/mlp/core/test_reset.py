"""A reset in any cycle leaves the network whole or says otherwise, and leaves nothing else behind."""

import numpy as np
import pytest

from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp.network import random_network, unscaled_network
from perceptrix.mlp.registers import Flag, Register
from perceptrix.mlp.settings import result_packets
from perceptrix_verif import check
from perceptrix_verif.mlp.driver import compare_networks
from perceptrix_verif.mlp.stimulus import busy_network, random_samples

SIZES = (3, 3, 2)


async def reset_after(core, bench, cycles):
    """Resets the core during a training sample. Says whether that left the weights whole, and how."""
    before = core.network.copy()
    inputs, targets = random_samples(before.sizes, 2, bench.rng)
    core.send(inputs[:1], targets[:1])
    await bench.tick(cycles)
    await bench.reset()
    bench.take()

    core.send(inputs[1:])  # Straight after the reset
    result = await bench.receive(1)
    flags = await core.flags()
    core.network = await core.read_network()
    check(result, result_packets(core.network, inputs[1:]))
    assert await bench.read(Register.ANSWERED) == 1
    assert await bench.read(Register.LEARNED) == 0

    if flags:
        assert flags == Flag.INTERRUPTED
        return "interrupted"
    if not compare_networks(core.network, before).mismatches:
        return "untouched"
    result_packets(before, inputs[:1], targets[:1])
    compare_networks(core.network, before).check()  # With no flag, an update is whole.
    return "learned"


@pytest.mark.parametrize("samples_per_iteration", [0, 1])
def test_reset_in_each_cycle_of_a_sample(on_core, samples_per_iteration):
    async def scenario(core, bench):
        fields = {"samples_per_iteration": samples_per_iteration, "decay": 2.0**-12}
        await core.load(random_network(SIZES, bench.rng, **fields))
        return [await reset_after(core, bench, cycles) for cycles in range(520)]

    outcomes = on_core(scenario, netlist=True)
    assert list(dict.fromkeys(outcomes)) == ["untouched", "interrupted", "learned"]


def test_reset_in_mid_sample(on_core):
    async def scenario(core, bench):
        await core.load(random_network((2, 3, 1), bench.rng))
        return {await reset_after(core, bench, cycles) for cycles in (2, *range(20, 300, 31))}

    assert on_core(scenario) == {"untouched", "interrupted", "learned"}


def test_a_second_reset_keeps_the_interrupted_flag_and_clears_the_others(on_core):
    async def scenario(core, bench):
        await core.load(random_network((5, 5), bench.rng))
        bench.send([np.float32([1])])
        await core.run(*random_samples((5, 5), 1, bench.rng))
        await bench.tick(25)
        await bench.write(Register.CONTROL, 1)
        await bench.reset()
        await bench.reset(3)
        assert await core.flags() == Flag.INTERRUPTED
        assert not await core.flags()
        assert await bench.read(Register.CONTROL) == 0
        await bench.reset()
        assert not await core.flags()

    on_core(scenario)


async def look_and_learn(core, bench, network):
    """Just after a reset the core is idle, has counted nothing, and learns. Gives the clocks for that."""
    start = bench.cycle
    bench.take()
    assert await bench.read(Register.STATUS) == 0
    await bench.tick(100)
    assert await bench.read(Register.FLAGS) in (0, Flag.INTERRUPTED)
    assert not any(await core.counters())
    await core.load(network)
    await core.run(*random_samples(network.sizes, 1, bench.rng))
    await core.check_network()
    return bench.cycle - start


@pytest.mark.parametrize("lanes", [10, pytest.param(11, marks=pytest.mark.regress)], ids=["one bank", "four"])
def test_the_next_sample_is_learned_as_by_a_fresh_core(on_core, lanes):
    """An operation that reset left in so long a chain would still be under way during that sample."""

    async def scenario(core, bench):
        linear = {"hidden_activation": Activation.LINEAR, "output_activation": Activation.LINEAR}
        await core.load(busy_network((8, 10, 10), bench.rng, **linear, learning_rate=2.0**-10))
        took = []
        for cycles in range(1000):
            sample = random_samples(core.network.sizes, 1, bench.rng)
            core.send(*sample)
            await bench.tick(cycles)
            await bench.reset()
            bench.take()

            start = bench.cycle
            core.send(*sample)
            result = await bench.receive(1)
            if await core.flags():  # From here on, reset finds the first sample's update begun.
                break
            took.append(bench.cycle - start)
            check(result, result_packets(core.network, *sample))
        return took

    took = on_core(scenario, netlist=True, lanes=lanes, largest=(35, 10, 10))
    check(took, took[:1] * len(took), "the clocks after a reset in cycle")
    assert 300 < len(took) < 400


@pytest.mark.parametrize(
    ("packet", "learn", "cycles"),
    [([1], 1, 5), ([1, 2], 0, 5), ([1e30, 1e30], 1, 200), ([np.nan, 0], 1, 200), ([1, 0], 1, 320)],
    ids=["short", "long", "overflow", "rejected", "end of an iteration"],
)
def test_no_event_that_was_under_way_is_reported(on_three_lanes, packet, learn, cycles):
    network = unscaled_network(
        [np.float32([[0, 0]])],
        output_activation=Activation.LINEAR,
        learning_rate=1.0,
        samples_per_iteration=1,
        decay=0.5,
    )

    async def scenario(core, bench):
        took = set()
        for cycle in range(cycles):
            await core.load(network)
            bench.send([np.float32(packet)], user=learn)
            await bench.tick(cycle)
            await bench.reset()
            took.add(await look_and_learn(core, bench, random_network((1, 1), bench.rng)))
        assert len(took) == 1

    on_three_lanes(scenario)


@pytest.mark.parametrize("channels", [["aw", "w"], ["ar"]], ids=["write", "read"])
def test_an_access_that_was_under_way_holds_no_sample_back(on_three_lanes, channels):
    async def scenario(core, bench):
        def offer(valid):
            for channel in channels:
                bench[f"s_axil_{channel}valid"] = valid

        network = random_network((1, 1), bench.rng)
        for cycles in range(1, 16):
            await core.load(network)
            await bench.write(Register.REWIND, 0)
            bench["s_axil_wdata"] = network.layers[0][0, 0]
            bench["s_axil_awaddr"] = bench["s_axil_araddr"] = Register.WEIGHT
            bench["s_axil_bready"] = bench["s_axil_rready"] = 0
            offer(1)
            await bench.tick(cycles)
            offer(0)
            await bench.reset()
            await core.run(*random_samples((1, 1), 1, bench.rng))
            await core.check_network()

    on_three_lanes(scenario)


@pytest.mark.parametrize(
    ("learn", "last"), [(1, 1), (0, 0), (0, 1), (1, 0)], ids=["short", "long", "whole", "begun"]
)
def test_a_beat_that_comes_with_the_reset_is_forgotten(on_three_lanes, learn, last):
    async def scenario(core, bench):
        network = random_network((1, 1), bench.rng)
        await core.load(network)
        await bench.until(lambda: bench["s_axis_tready"])
        bench.send([np.float32([1])], user=learn, last=last)
        bench["rst"] = 1
        await bench.tick()
        bench["rst"] = 0
        assert not bench.unsent
        await look_and_learn(core, bench, network)

    on_three_lanes(scenario)
