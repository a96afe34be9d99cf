"""The core's streams."""

import numpy as np
import pytest

from perceptrix.mlp.network import random_network
from perceptrix.mlp.registers import Control, Flag, Register
from perceptrix.mlp.settings import result_packets
from perceptrix_verif import check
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


@pytest.mark.parametrize("sizes", [SIZES, (1, 1)], ids=str)
def test_a_dma_sends_many_samples_in_one_packet_with_no_tuser(on_core, netlist, sizes):
    async def scenario(core, bench):
        await core.load(busy_network(sizes, bench.rng))
        bench.stall(source=0.2, sink=0.5)
        for learn in True, False:
            await bench.write(Register.CONTROL, Control.BATCH | Control.LEARN * learn)
            transfers = [random_samples(sizes, rows, bench.rng) for rows in (3, 1, 2)]
            bench.hold_output(400)
            bench.send([np.hstack(transfer[: 1 + learn]).ravel() for transfer in transfers])
            for transfer in transfers:
                check(await bench.receive(1), [result_packets(core.network, *transfer, learn).ravel()])
        assert not await core.flags()
        await core.check_network()

        bench.send([np.zeros(sizes[0], np.float32)], user=1)  # It ends before its targets.
        await bench.drain()
        assert await core.flags() == Flag.EARLY_LAST

    on_core(scenario, netlist=netlist)
