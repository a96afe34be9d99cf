"""What both cores must do."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from perceptrix.cascade.network import CascadeNetwork
from perceptrix.export import Options, export, render
from perceptrix.model import Model
from perceptrix_verif import check, cover, pack, simulate
from perceptrix_verif.cascade.driver import CascadeDriver, SumProbe
from perceptrix_verif.cascade.networks import CODINGS, random_network
from perceptrix_verif.cascade.stimulus import boundary_pairs, extremes, random_integers
from perceptrix_verif.verify import verify

TWO_CLASSES = np.array([[-1], [1]])
STORED = json.loads(Path(__file__).with_name("stored_vectors.json").read_text())

both_cores = pytest.mark.parametrize("architecture", ["parallel", "serial"])


def run_and_check_sums(design, core, fields, classes, sums):
    async def scenario(bench):
        probe = SumProbe(bench, core.network.n_neurons)
        bench.stall(source=0.3, sink=0.6)
        CascadeDriver(bench, core).send(fields)
        await bench.expect(classes, {"inputs": fields})
        check(probe.take(), sums, "the sums of sample", {"inputs": fields})

    simulate(design, scenario)


@both_cores
@pytest.mark.parametrize("name", STORED)
def test_stored_vectors_pin_the_model_and_the_core(exported, architecture, name):
    case = {key: np.array(value) for key, value in STORED[name].items() if value is not None}
    network = CascadeNetwork(
        int(case["input_bits"]),
        case["weights"],
        case["biases"],
        tuple(case["chain_lengths"].tolist()),
        case.get("code"),
    )
    design, core = exported(network, architecture=architecture)
    check(network.sums(core.inputs(case["fields"])), case["sums"])
    check(network.classify(core.inputs(case["fields"])), case["classes"])
    run_and_check_sums(design, core, case["fields"], case["classes"], case["sums"])


@both_cores
@pytest.mark.parametrize(
    ("coding", "input_bits", "weight_bits"), list(zip(CODINGS, (5, 8, 3, 19), (4, 7, 3, 40), strict=True))
)
def test_sums_and_classes_equal_the_model(exported, rng, architecture, coding, input_bits, weight_bits):
    network = random_network(rng, 5, 3, coding, input_bits, weight_bits)
    design, core = exported(network, architecture=architecture)
    inside = random_integers(input_bits, (40, 5), rng)
    outside = random_integers(core.field_bits, (20, 5), rng)
    fields = np.vstack([extremes(network), boundary_pairs(network, inside, 4, rng), inside, outside])
    inputs = core.inputs(fields)
    sums = network.sums(inputs)
    run_and_check_sums(design, core, fields, network.classify(inputs), sums)

    cover("cascade_sums", fires=sums > 0, rests=sums <= 0)
    if core.field_bits > input_bits:
        cover("cascade_saturation", above=fields > inputs, below=fields < inputs)
    if weight_bits > 32:
        cover("cascade_wide_sums", above=sums >= 2**32, below=sums < -(2**32))


@both_cores
def test_weights_may_come_in_parts(exported, rng, monkeypatch, architecture):
    monkeypatch.setattr("perceptrix.cascade.streams._WEIGHTS_PER_PART", 6)
    network = random_network(rng, 3, 15, "largest sum", 4, 2)
    network.weights[-1] = [1365, -1, 0]  # The last part alone sets the widths and the latency.
    design, core = exported(network, architecture=architecture)
    assert len(core.weight_parts) == 8
    fields = extremes(network)
    run_and_check_sums(design, core, fields, network.classify(fields), network.sums(fields))


def test_no_constant_has_a_million_bits(rng):
    network = random_network(rng, 784, 10, "one against one")
    package = render(Model.from_network(network), Options())["cascade_pkg.vhd"]
    sizes = [text.count(",") + 1 for text in re.findall(r"constant WEIGHTS[^;]*", package)]
    assert sum(sizes) == network.weights.size
    assert 64 * max(sizes) < 1_000_000 < 64 * sum(sizes)


@pytest.mark.parametrize(
    ("architecture", "latency", "interval"),
    # Five signed digits make a tree of three levels.
    [("parallel", 9, 1), ("serial", 8, 3)],
)
def test_timing_back_pressure_and_reset(exported, rng, netlist, architecture, latency, interval):
    network = CascadeNetwork(6, np.array([[7, -3, 1], [0, 2, -1]]), np.array([4, -5]), (2,), TWO_CLASSES)
    design, core = exported(network, architecture=architecture)
    assert (core.latency, core.beats) == (latency, interval)
    samples = rng.integers(-32, 32, (200, 3))
    classes = network.classify(samples)
    a, b = samples[classes == 0][0], samples[classes == 1][0]

    async def scenario(bench):
        driver = CascadeDriver(bench, core)
        driver.send(samples[:20])  # Straight after reset
        results = await bench.expect(classes[:20])
        assert results.cycles[0] - bench.accepted[interval - 1] == latency
        assert set(np.diff(results.cycles)) == {interval}

        await driver.expect(np.array([a, b, a]))

        bench.hold_output(200)
        await driver.expect(samples[20:40])

        for cycles in range(1, 16):  # Reset at each point of a sample's way, with the output free or held
            bench.hold_output(cycles * (cycles % 2))
            driver.send(np.array([b] * 4))
            await bench.tick(cycles)
            await bench.reset()
            assert set(bench.take().words) <= {1}
            await driver.expect(np.array([a, b]))

        for source, sink in [(0.7, 0), (0, 0.9), (0.4, 0.4)]:
            bench.stall(source, sink)
            await driver.expect(samples[40:80])
        await bench.tick(2 * latency)

    simulate(design, scenario, netlist=netlist)


def test_parallel_core_keeps_frames_together(exported, rng):
    network = random_network(rng, 2, 2)
    design, _ = exported(network)
    frames = [rng.integers(-128, 128, (length, 2)) for length in (3, 1, 7, 2)]
    answers = [network.classify(frame) for frame in frames]

    async def scenario(bench):
        bench.stall(0.3, 0.5)
        bench.send([pack(frame, 8) for frame in frames])
        await bench.expect(answers)

    simulate(design, scenario)


SMALLEST = CascadeNetwork(1, np.array([[1]]), np.array([1]), (1,), TWO_CLASSES)
IDLE_NEURONS = CascadeNetwork(3, np.array([[0, 0], [0, 4], [0, 0]]), np.array([1, 0, 0]), (3,), TWO_CLASSES)
WIDEST = CascadeNetwork(2, np.array([[2**60, -(2**60) + 1]]), np.array([-(2**62) + 5]), (1,), TWO_CLASSES)
OPTIONS = {
    "parallel": Options(),
    "serial": Options(architecture="serial"),
    "reloadable": Options(reloadable=True),
}


@pytest.mark.parametrize("options", ["parallel", "reloadable"])
@pytest.mark.parametrize("network", [SMALLEST, IDLE_NEURONS, WIDEST], ids=["smallest", "idle", "widest"])
@pytest.mark.parametrize("netlist", [False, pytest.param(True, marks=pytest.mark.regress)])
def test_odd_sizes(tmp_path, network, options, netlist):
    export(Model.from_network(network), tmp_path, OPTIONS[options])
    found = verify(tmp_path, netlist=netlist)
    assert found.passed, found.first_difference


@pytest.mark.regress
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("coding", CODINGS)
@pytest.mark.parametrize("draw", range(3))
def test_random_topologies(tmp_path, rng, draw, coding, options):
    rng = np.random.default_rng([rng.integers(2**31), draw, CODINGS.index(coding)])
    inputs, size, input_bits, weight_bits = rng.integers([1, 2, 1, 2], [20, 7, 25, 30]).tolist()
    network = random_network(rng, inputs, size, coding, input_bits, weight_bits)
    folder = export(Model.from_network(network), tmp_path, OPTIONS[options])
    found = verify(tmp_path, netlist=draw == 0)
    assert found.passed, found.first_difference
    assert found.latency == folder.settings["latency"]
    assert found.cycles_per_sample == folder.settings["cycles_per_sample"]
