"""The forest's VHDL against its golden model."""

import re
from dataclasses import replace

import numpy as np
import pytest

from perceptrix.forest.network import ALONE
from perceptrix.forest.stages import Stages
from perceptrix_verif import check, pack, simulate
from perceptrix_verif.forest.networks import random_forest
from perceptrix_verif.forest.stimulus import random_rows
from perceptrix_verif.stream import packets_of, results_of
from perceptrix_verif.verify import verify

FORESTS = {
    "links, merges and two rounds": (random_forest(1, "xilinx", [40, 0, 7, 13, 1, 33, 20]), {}),
    "two classes, signed": (random_forest(2, "xilinx", [9], signed=True, input_bits=12), {}),
    "six selects without links": (random_forest(3, "intel", [14, 6, 7, 8], input_bits=4), {}),
    "four selects, three rounds": (random_forest(4, "ecp5", [3, 9, 4, 8, 1, 7, 5, 2, 6], input_bits=16), {}),
    "quantities in beats": (random_forest(5, "ice40", [17, 2], inputs=7, classifier=False), {"lanes": 3}),
    "pairs, within and across beats": (
        random_forest(7, "xilinx", [8, 8, 8], inputs=6, signed=True, looked_at=5, paired=0.7),
        {"lanes": 2},
    ),
    "one table on one bit": (random_forest(6, "ecp5", [1], inputs=1, input_bits=1, classifier=False), {}),
}


@pytest.mark.parametrize("name", FORESTS)
def test_the_core_equals_the_model_at_the_pace_that_the_export_states(exported, tmp_path, name):
    network, options = FORESTS[name]
    _, core = exported(network, **options)
    found = verify(tmp_path, netlist=False)
    assert found.passed, found.first_difference
    assert (found.latency, found.cycles_per_sample, found.left_out) == (core.stages.latency, core.beats, [])


@pytest.mark.parametrize(
    "name",
    [
        name if index == 0 else pytest.param(name, marks=pytest.mark.regress)
        for index, name in enumerate(FORESTS)
    ],
)
def test_so_does_its_netlist(exported, tmp_path, name):
    exported(FORESTS[name][0], **FORESTS[name][1])
    found = verify(tmp_path, netlist=True)
    assert found.passed, found.first_difference
    assert found.netlist


@pytest.mark.parametrize("family", ["xilinx", "intel", "ecp5"])
def test_counts_of_every_size_reach_both_ends_of_their_range(exported, family):
    """Table t votes when the input is above t, so the counts step through all their values."""
    sizes = [*range(1, 17), 20, 25, 31, 32, 33, 45, 64]
    network = random_forest(7, family, sizes, inputs=1, classifier=False)
    places = np.concatenate([np.arange(size) for size in sizes])
    network = replace(
        network,
        sources=np.zeros(64, int),
        thresholds=np.arange(64),
        partners=np.full(64, ALONE),
        selects=np.repeat(places[:, None], network.n_selects, axis=1),
        entries=np.tile(np.arange(1 << network.n_selects, dtype=np.uint8) & 1, (len(places), 1)),
    )
    design, core = exported(network)
    inputs = np.arange(65)[:, None]

    async def scenario(bench):
        bench.send(packets_of(core, inputs))
        await bench.expect(pack(np.minimum(inputs, sizes), 8)[:, None])

    simulate(design, scenario)


@pytest.mark.parametrize("family", ["xilinx", "ecp5"])
def test_a_tie_goes_to_the_lowest_class(exported, rng, family):
    network = random_forest(8, family, [2] * 19, inputs=12, neurons=60)
    network = replace(network, biases=np.full(19, 5))
    design, core = exported(network)
    inputs = random_rows(network, 300, rng)
    scores = network.scores(inputs)
    assert ((scores == scores.max(axis=1, keepdims=True)).sum(axis=1) > 1).mean() > 0.5
    assert Stages.of(network).rounds > 2

    async def scenario(bench):
        bench.send(packets_of(core, inputs))
        await bench.expect([row.index(max(row)) for row in scores.tolist()])

    simulate(design, scenario)


@pytest.mark.parametrize("lanes", [None, 2])
def test_a_packet_of_samples_comes_out_as_a_packet_under_any_stalls(exported, rng, lanes):
    design, core = exported(random_forest(9, "xilinx", [5, 5, 5]), lanes=lanes)
    inputs = random_rows(core.network, 120, rng)

    async def scenario(bench):
        for source, sink in (0, 0.7), (0.7, 0), (0.4, 0.4):
            bench.stall(source, sink)
            bench.send(packets_of(core, inputs).reshape(24, -1))
            await bench.expect(results_of(core, inputs).reshape(24, -1))
        assert not (lanes and bench["framing_error"])

    simulate(design, scenario)


def test_a_packet_cut_at_any_beat_is_dropped_and_flagged_until_reset(exported, rng):
    design, core = exported(random_forest(10, "ecp5", [9], classifier=False), lanes=1)
    inputs = random_rows(core.network, 6, rng)

    async def scenario(bench):
        bench.stall(0.3, 0.5)
        for beats in range(1, core.beats):
            check([bench["framing_error"]], [0])
            bench.send(packets_of(core, inputs)[:1, :beats])
            bench.send(packets_of(core, inputs))
            await bench.expect(results_of(core, inputs))
            check([bench["framing_error"]], [1])
            bench.send(packets_of(core, inputs)[:1, :beats], last=0)
            await bench.drain()
            await bench.reset()

    simulate(design, scenario)


def _edit_package(folder, pattern, change):
    path = folder / "forest_pkg.vhd"
    text, edits = re.subn(pattern, change, path.read_text(), count=1)
    assert edits
    path.write_text(text)


@pytest.mark.parametrize("netlist", [None, True])
def test_verify_names_one_flipped_entry(exported, tmp_path, netlist):
    network = random_forest(11, "xilinx", [30, 30, 30], inputs=40, neurons=80)
    table = next(t for t in range(50, 90) if len({*network.sources[network.selects[t]]}) == 6)
    exported(network)
    _edit_package(tmp_path, rf'(?<= {table} => x")\w+', lambda word: f"{int(word[0], 16) ^ 1 << 37:016X}")
    found, entry = verify(tmp_path, netlist=netlist), network.entries[table, 37]
    assert not found.passed
    assert f"entry 37 of table {table} is {entry} in the model, but {1 - entry} in" in found.first_difference


def test_verify_names_a_threshold_that_is_one_too_high(exported, tmp_path):
    network = random_forest(12, "ecp5", [9, 9, 9], input_bits=16)
    exported(network)
    _edit_package(tmp_path, r"(THRESHOLDS :.*\s+)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 1}")
    found = verify(tmp_path, netlist=False)
    assert not found.passed
    assert (
        f"neuron 0 does not fire just when input 0 is greater than {network.thresholds[0]}"
        in found.first_difference
    )


@pytest.mark.parametrize("mask", [7, 31])
def test_verify_names_a_pair_that_compares_one_bit_more_or_less(exported, tmp_path, mask):
    network = random_forest(13, "xilinx", [9, 9, 9], looked_at=4, paired=1)
    exported(network)
    _edit_package(tmp_path, r"(THRESHOLDS :.*\s+)15", rf"\g<1>{mask}")
    cause = f"neuron 0 does not fire just when input 0 is greater than input {network.partners[0]}"
    assert cause in verify(tmp_path, netlist=False).first_difference
