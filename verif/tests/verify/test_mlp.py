"""`verify` must pass a good MLP, and fail any that differs from its model."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from perceptrix.export import IpFolder, Options, export
from perceptrix.fp32.activation_kind import Activation
from perceptrix.mlp import export as mlp_export
from perceptrix.mlp.settings import scaling_count, weight_count
from perceptrix.model import Model
from perceptrix.toolchain.ip_design import design_of
from perceptrix_cli.main import main
from perceptrix_verif import Design, simulate
from perceptrix_verif import verify as policy
from perceptrix_verif.mlp.driver import CheckedMlp
from perceptrix_verif.mlp.stimulus import busy_network, random_samples
from perceptrix_verif.verify import verify

SIZES = (2, 2, 1)
PLACES = [(0, neuron, value) for neuron in range(2) for value in range(3)] + [(1, 0, v) for v in range(3)]


@pytest.fixture
def folder(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(policy, "ALLOWANCE", 0.1)
    monkeypatch.setattr(policy, "NETLIST_TOOLS", ["no-verilator"])
    network = busy_network(
        SIZES,
        rng,
        classifier=False,
        hidden_activation=Activation.SIGMOID,
        output_activation=Activation.LINEAR,
    )
    return export(Model.from_network(network), tmp_path / "ip", Options(lanes=2)).path


def flip_sign(folder, place):
    path = folder / "mlp_pkg.vhd"
    text = path.read_text()
    word = list(re.compile(r'(?<=x")\w{8}').finditer(text, text.index("WEIGHTS")))[place]
    path.write_text(f"{text[: word.start()]}{int(word[0], 16) ^ 1 << 31:08X}{text[word.end() :]}")


@pytest.mark.parametrize("place", range(weight_count(SIZES)))
def test_a_flipped_weight_is_found_and_named(folder, capsys, place):
    flip_sign(folder, place)
    assert main(["verify", folder]) == 1
    assert "at power-up: layer {}, neuron {}, value {}".format(*PLACES[place]) in capsys.readouterr().out


def test_a_flipped_scaling_is_found(folder):
    flip_sign(folder, weight_count(SIZES) + scaling_count(SIZES) - 1)
    assert "the scaling of output 0" in verify(folder).first_difference


def test_a_fault_that_shows_only_in_training_is_found(folder):
    path = folder / "rtl" / "mlp" / "px_mlp_lanes.vhd"
    path.write_text(path.read_text().replace("lane <= writing.lane", "lane < writing.lane"))
    found = verify(folder)
    assert not found.passed
    assert found.first_difference.startswith("while training")


def test_a_good_export_passes_and_reports_its_clocks(folder, capsys):
    assert main(["verify", folder, "--json"]) == 0
    results = json.loads(capsys.readouterr().out)
    assert (results["passed"], results["netlist"], results["mismatches"]) == (True, False, 0)
    assert 0 < results["cycles_per_sample"] < results["cycles_per_training_sample"]


def test_ghdl_thins_a_table_and_the_netlist_takes_it_whole(tmp_path, rng, monkeypatch):
    monkeypatch.setattr(policy, "ALLOWANCE", 0.01)
    schedule = {"samples_per_iteration": 7, "position": 3, "iteration": 2, "decay": 2.0**-10}
    network = busy_network((3, 5, 4, 3), rng, classifier=True, **schedule)
    export(Model.from_network(network), tmp_path, Options(name="wide", lanes=3))
    table = rng.normal(size=(500, 3))
    thinned, whole = verify(tmp_path, table, netlist=False), verify(tmp_path, table, netlist=True)
    assert thinned.passed
    assert thinned.rows_left_out == 498
    assert thinned.left_out == ["30 built-in vectors", "reading back the weights"]
    assert whole.passed
    assert whole.stimulus == {"sample vectors": 32, "table rows": 500, "training samples": 532}


def test_the_top_can_be_resized_by_its_generics(tmp_path, rng):
    network = busy_network((3, 4, 2), rng)
    sources = export(Model.from_network(network), tmp_path).sources
    generics = {"LANES": 3, "MAX_INPUTS": 6, "MAX_HIDDEN": 5, "MAX_HIDDEN_LAYERS": 2, "MAX_OUTPUTS": 7}

    async def scenario(bench):
        core = CheckedMlp(bench)
        core.network = network
        await core.run(*random_samples(network.sizes, 2, bench.rng))
        await core.check_network()

    simulate(Design("mlp", generics, sources, library=False), scenario)


def test_the_sample_vectors_are_what_the_core_answers(folder):
    lines = (folder / "vectors.csv").read_text().splitlines()
    assert lines[0] == "input_0,input_1,output_0"
    words = np.array([[int(cell, 16) for cell in line.split(",")] for line in lines[1:6]])

    async def scenario(bench):
        bench.send(words[:, :2])
        await bench.expect(words[:, 2:])

    simulate(design_of(IpFolder.open(folder)), scenario)


@pytest.mark.parametrize(
    "options", [Options(no_learning=True), Options(fixed_rate=True, chip_rate=0.5, fewer_multipliers=True)]
)
def test_a_core_with_less_in_it_passes_with_its_weights_in_many_constants(
    tmp_path, rng, monkeypatch, options
):
    monkeypatch.setattr(policy, "ALLOWANCE", 0.1)
    monkeypatch.setattr(policy, "NETLIST_TOOLS", ["no-verilator"])
    monkeypatch.setattr(mlp_export, "PAGE_WORDS", 3)
    network = busy_network((1, 7, 2), rng, decay=0.5, samples_per_iteration=2, position=2**31 - 1)
    folder = export(Model.from_network(network), tmp_path / "ip", replace(options, lanes=1))

    found = verify(folder.path)

    assert "WEIGHTS_8" in (folder.path / "mlp_pkg.vhd").read_text()
    assert found.passed
    assert bool(found.stimulus["training samples"]) != options.no_learning
