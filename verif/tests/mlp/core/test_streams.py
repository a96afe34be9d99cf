"""The core's streams, and reset."""

import numpy as np
import pytest

from perceptrix.mlp.network import random_network
from perceptrix.mlp.registers import Flag, Register
from perceptrix_verif import check
from perceptrix_verif.mlp.driver import compare_networks, expected_results
from perceptrix_verif.mlp.stimulus import busy_network, random_samples

SIZES = (3, 3, 2)


@pytest.mark.parametrize("hold", [200, 1000])
def test_output_held_with_twenty_samples_queued(on_core, hold):
    async def scenario(core, bench):
        await core.load(busy_network((2, 5), bench.rng, classifier=True))
        bench.hold_output(hold)
        await core.run(*random_samples((2, 5), 20, bench.rng), learn=bench.rng.random(20) < 0.3)
        await core.check_network()

    on_core(scenario)


def test_a_stalled_core_takes_exactly_two_samples(on_core):
    async def scenario(core, bench):
        await core.load(busy_network((3, 2), bench.rng))
        inputs, _ = random_samples((3, 2), 4, bench.rng)
        bench.hold_output(600)
        core.send(inputs)
        await bench.tick(590)
        assert bench.unsent == inputs[2:].size
        await core.expect(inputs)

    on_core(scenario)


def test_a_sample_leaves_no_trace_in_the_next(on_core):
    async def scenario(core, bench):
        await core.load(random_network(SIZES, bench.rng))
        (a, b), _ = random_samples(SIZES, 2, bench.rng)
        first, second, third = (await core.run([a, b, a])).rows().tolist()
        assert first == third != second

    on_core(scenario)


def test_a_misplaced_tlast_is_flagged_and_the_next_sample_is_right(on_core, netlist):
    short = [(1, 0), (2, 0), (1, 1), (3, 1), (4, 1)]
    long = [(4, 0), (5, 0), (9, 0), (6, 1), (10, 1)]

    async def scenario(core, bench):
        await core.load(busy_network(SIZES, bench.rng))
        for beats, learn in short + long:
            bench.stall(source=bench.rng.choice([0, 0.5]))
            bench.send([np.full(beats, np.nan, np.float32)], user=learn)
            await core.run(*random_samples(SIZES, 1, bench.rng))
            assert await core.flags() == (Flag.EARLY_LAST if (beats, learn) in short else Flag.LATE_LAST)
        await core.check_network()
        assert await bench.read(Register.ANSWERED) == len(short + long)

    on_core(scenario, netlist=netlist)


def test_only_the_first_beat_says_whether_to_learn(on_core):
    async def scenario(core, bench):
        await core.load(busy_network(SIZES, bench.rng))
        inputs, targets = random_samples(SIZES, 2, bench.rng)
        bench.send([inputs[0], np.hstack([inputs[1], targets[1]])], user=[0, 1, 1, 1, 0, 0, 0, 0])
        await core.expect(inputs, targets, learn=[False, True])
        await core.check_network()

    on_core(scenario)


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
    check(result, expected_results(core.network, inputs[1:]))
    assert await bench.read(Register.ANSWERED) == 1
    assert await bench.read(Register.LEARNED) == 0

    if flags:
        assert flags == Flag.INTERRUPTED
        return "interrupted"
    if not compare_networks(core.network, before).mismatches:
        return "untouched"
    expected_results(before, inputs[:1], targets[:1])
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
