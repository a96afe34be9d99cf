"""A memory that is too large changes no result, so each is held to the least that will do."""

from itertools import pairwise, product
from math import ceil
from pathlib import Path

import numpy as np
import pytest

from perceptrix_verif import Design, simulate
from perceptrix_verif.mlp.driver import core_design
from perceptrix_verif.waves.gtkwave import dumped_signals


def needs(lanes, inputs, hidden, depth, outputs):
    """The most that any network within the limits asks for. Layer k has one place, whatever the depth."""
    networks = [[inputs, *[hidden] * layers, outputs] for layers in range(depth + 1)]
    words = np.zeros(depth + 1, int)
    for sizes in networks:
        for layer, (terms, neurons) in enumerate(pairwise(sizes)):
            words[layer] = max(words[layer], ceil(neurons / lanes) * (terms + 3))
    return {
        "words": words.sum(),
        "nodes": sum(networks[-1]),
        "scalings": sum(networks[-1]) + outputs,
        "last_lane": max(lanes - 1, 1),
        "last_layer": max(depth, 1),
        "neurons": max(networks[-1][1:]),
        "terms": max(networks[-1][:-1]),
    }


def test_memories_and_counters_just_hold_the_largest_network():
    limits = list(product((1, 2, 3), (1, 5), (1, 4, 7), range(4), (1, 6)))
    rows = [needs(*each) for each in limits]

    async def scenario(bench):
        inputs = dict(zip(("lanes", "inputs", "hidden", "depth", "outputs"), np.array(limits).T, strict=True))
        await bench.expect_pipe(inputs, {name: [row[name] for row in rows] for name in rows[0]}, latency=0)

    simulate(Design("layout_top", sources=[Path(__file__).with_name("layout_top.vhd")]), scenario)


@pytest.mark.parametrize(("outputs", "beats"), [(3, 8), (4, 16)])
def test_the_queue_just_holds_two_results(on_core, outputs, beats):
    async def scenario(core, bench):
        return 2 ** (bench.width("results.queue.head") - 1)

    assert on_core(scenario, lanes=1, largest=(1, outputs)) == beats


@pytest.mark.parametrize("lanes", [1, 2])
def test_only_a_single_lane_delays_in_a_memory_rather_than_in_flip_flops(tmp_path, lanes):
    async def scenario(bench):
        await bench.tick(3)

    simulate(core_design((1, 1), lanes=lanes), scenario, waves=tmp_path / "core.fst")
    signals = dumped_signals(tmp_path / "core.fst", "px_mlp_core")
    pointers = [signal for name, signal in signals.items() if "waiting_room.oldest" in name]
    assert [len(pointer.signal) > 1 for pointer in pointers] == [lanes == 1] * lanes
