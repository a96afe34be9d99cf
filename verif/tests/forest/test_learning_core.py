"""The VHDL of the forest that learns, against its golden model."""

from dataclasses import replace

import numpy as np
import pytest

from perceptrix.forest.network import NO_RUN
from perceptrix.forest.online import replay
from perceptrix.forest.registers import PAUSED, Register
from perceptrix.forest.stages import LESSON_CLOCKS, Stages
from perceptrix_verif import Response, check, simulate
from perceptrix_verif.forest.driver import load_entries, pause, read_entries
from perceptrix_verif.forest.lessons import lessons
from perceptrix_verif.forest.networks import random_forest
from perceptrix_verif.forest.stimulus import random_rows
from perceptrix_verif.stream import packets_of
from perceptrix_verif.verify import verify

regress = pytest.mark.regress


def learning_forest(family, sizes, **more):
    return random_forest(1, family, sizes, entry_bits=4, **more)


@pytest.mark.parametrize(
    ("network", "options", "netlist"),
    [
        (learning_forest("ecp5", [3, 17, 0, 2, 1], paired=0.3), {"lanes": 2}, False),
        (learning_forest("xilinx", [21, 8, 9, 14, 7, 1], looked_at=6, paired=0.5), {}, True),
        pytest.param(learning_forest("xilinx", [3]), {}, False, marks=regress),
        pytest.param(learning_forest("intel", [7] * 17, signed=True), {"lanes": 3}, True, marks=regress),
        pytest.param(learning_forest("gowin", [70]), {}, True, marks=regress),
    ],
)
def test_verify_teaches_it_at_the_pace_that_the_export_states(exported, tmp_path, network, options, netlist):
    _, core = exported(network, **options)
    found = verify(tmp_path, netlist=netlist)
    assert found.passed, found.first_difference
    assert (found.latency, found.cycles_per_sample) == (core.stages.latency, core.beats)
    assert found.cycles_per_training_sample == core.settings("")["cycles_per_training_sample"]


@pytest.mark.parametrize("family", ["xilinx", "intel", "ecp5"])
@pytest.mark.parametrize("sizes", [[1], [500], [40] * 6, [30] * 64])
def test_no_lesson_is_too_long(family, sizes):
    assert Stages.of(learning_forest(family, sizes)).lesson_clocks <= LESSON_CLOCKS


@pytest.mark.parametrize("sizes", [[2], [2, 1, 2, 1]], ids=["two classes", "four"])
def test_the_host_pauses_it_in_mid_stream_and_no_lesson_is_lost(exported, rng, sizes):
    """Few entries and many lessons, so that they reach both ends and the lead often equals the margin."""
    network = learning_forest("ecp5", sizes, neurons=5)
    design, core = exported(network, lanes=3 if len(sizes) > 1 else None)
    inputs, labels = lessons(network, random_rows(network, 240, rng), rng)
    labels[5::9] = (1 << network.n_outputs.bit_length()) - 2  # No such class

    async def scenario(bench):
        bench.stall(0.2, 0.6)
        bench.send(packets_of(core, inputs), user=labels + 1)
        classes, learned = [], network
        while len(classes) < len(inputs):
            await bench.tick(rng.integers(60))
            await pause(bench)
            rows = slice(len(classes), len(bench.accepted) // core.beats)
            answers, learned = replay(replace(learned, run=NO_RUN), inputs[rows], labels[rows])
            classes += answers.tolist()
            check(await bench.read_many(Register.ENTRY, 3), learned.entries.flat[:3])
            await bench.write(Register.PAUSE, 0)
        await bench.expect(classes)
        check(await read_entries(bench, network.entries.size), learned.entries.ravel())

    simulate(design, scenario)


def test_entries_stop_at_both_ends_of_their_range(exported):
    network = replace(learning_forest("ecp5", [1, 1]), margin=100, run_limit=0)
    design, core = exported(network)
    row = np.zeros((1, network.n_inputs), int)
    selected = network.addresses(row)[0] + np.array([0, 16])

    async def scenario(bench):
        for label, ends in (0, [15, 0]), (1, [0, 15]):
            bench.send(packets_of(core, row.repeat(18, axis=0)), user=label + 1)
            await bench.receive(18)
            check((await read_entries(bench, 32))[selected], ends)

    simulate(design, scenario)


@pytest.mark.parametrize("limit", [1, 3])
def test_a_run_of_one_label_takes_few_steps_until_another_label_a_pause_or_a_reset(exported, limit):
    network = replace(learning_forest("ecp5", [1, 1, 1]), margin=100, run_limit=limit)
    network.entries[:], network.biases[:] = 0, [0, 50, 0]  # Class 1 is every other's rival.
    design, core = exported(network)
    row = np.zeros((1, network.n_inputs), int)
    selected = network.addresses(row)[0, 0]

    async def scenario(bench):
        async def teach(*users):
            bench.send(packets_of(core, row.repeat(len(users), axis=0)), user=np.array(users))
            await bench.receive(len(users))
            await bench.tick(core.stages.lesson_clocks)

        await teach(1, 1, 0, 1, 1, 0, 1, 3, 1, 1, 1, 1)
        await bench.reset()
        await teach(1, 1, 1, 1)
        check([(await read_entries(bench, 16))[selected]], [3 * limit])
        await teach(1, 1, 1, 1)
        check([(await read_entries(bench, 16))[selected]], [4 * limit])

    simulate(design, scenario)


def test_a_reset_leaves_a_lesson_whole_or_undone(exported):
    network = replace(learning_forest("ecp5", [1, 1]), margin=100)
    network.entries[:] = 8
    design, core = exported(network)
    row = np.zeros((1, network.n_inputs), int)
    _, learned = replay(network, row, np.array([1]))

    async def scenario(bench):
        for clocks in range(core.stages.lesson_clocks + 1):
            bench.send(packets_of(core, row), user=2)
            await bench.drain()
            await bench.tick(clocks)
            await bench.reset()
            bench.take()
            finished = clocks >= core.stages.lesson_clocks - 1
            check(await read_entries(bench, 32), (learned if finished else network).entries.ravel())
            if finished:
                await load_entries(bench, network.entries)

    simulate(design, scenario)


def test_requests_out_of_place_are_refused_and_change_nothing(exported):
    network = learning_forest("ecp5", [2, 1])
    design, _ = exported(network)
    entries = network.entries.ravel()

    async def scenario(bench):
        await bench.read(Register.ENTRY, Response.SLVERR)
        await bench.write(Register.ENTRY, 15 - int(entries[0]), Response.SLVERR)
        await bench.write(Register.ENTRIES, 1, Response.SLVERR)
        await bench.write(0xC, 1, Response.SLVERR)
        await bench.read(0xC, Response.SLVERR)
        check([await bench.read(Register.PAUSE), await bench.read(Register.ENTRIES)], [0, len(entries)])
        await pause(bench)
        await bench.write(Register.ENTRY, [16, 1 << 31], Response.SLVERR)
        check(await bench.read_many(Register.ENTRY, 5), entries[:5])
        check([await bench.read(Register.PAUSE)], [1 | PAUSED])
        check(await bench.read_many(Register.ENTRY, len(entries) - 5), entries[5:])
        await bench.read(Register.ENTRY, Response.SLVERR)
        await bench.write(Register.ENTRY, 3, Response.SLVERR)
        check(await read_entries(bench, len(entries)), entries)
        await pause(bench)
        await bench.read(Register.ENTRY)
        await bench.reset()
        check([await bench.read(Register.PAUSE)], [0])

    simulate(design, scenario)


@regress
def test_soak(exported, rng):
    network = learning_forest("xilinx", [16] * 6, inputs=12, neurons=60)
    design, core = exported(network)
    inputs, labels = lessons(network, random_rows(network, 1_000_000, rng), rng)
    classes, learned = replay(network, inputs, labels)

    async def scenario(bench):
        for rows in np.array_split(np.arange(len(inputs)), 20):
            bench.stall(*bench.rng.choice([0, 0.1, 0.6], 2))
            bench.send(packets_of(core, inputs[rows]), user=labels[rows] + 1)
            await bench.expect(classes[rows])
        check(await read_entries(bench, network.entries.size), learned.entries.ravel())

    simulate(design, scenario, netlist=True)
