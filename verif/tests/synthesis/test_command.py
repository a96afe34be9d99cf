"""`perceptrix synth` on exported folders."""

import json
import re

import numpy as np
import pytest

from perceptrix.cascade.network import CascadeNetwork
from perceptrix.export import Options, export
from perceptrix.mlp.network import random_network
from perceptrix.model import Model
from perceptrix.toolchain import measurement
from perceptrix.toolchain.advice import advice
from perceptrix.toolchain.families import Family
from perceptrix.toolchain.synthesis import Synthesis, Usage
from perceptrix_cli.main import main


def cascade(directory, neurons, **options):
    rng = np.random.default_rng(0)
    weights, biases = rng.integers(-99, 100, (neurons, 3)), rng.integers(-99, 100, neurons)
    network = CascadeNetwork(8, weights, biases, (neurons,), np.array([[-1], [1]]))
    return export(Model.from_network(network), directory, Options(**options))


def mlp(directory, lanes):
    return export(Model.from_network(random_network((2, 4, 2), 0)), directory, Options(lanes=lanes))


def synth(capsys, folder, *options):
    assert main(["synth", folder.path, "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_cascade_with_its_quantiser_apart(tmp_path, capsys):
    folder = cascade(tmp_path / "My Designs (v2)", 2, architecture="serial", quantiser="Q8.8")
    results = synth(capsys, folder)
    quantiser = results["parts"]["quantiser"]
    assert (results["multipliers"], results["block_rams"], results["fits"]) == (2, 0, True)
    assert min(results["luts"], results["flip_flops"], quantiser["luts"]) > 0
    slower = min(results["fmax_mhz"], quantiser["fmax_mhz"])
    assert results["samples_per_second"] == pytest.approx(slower * 1e6 / 3)

    assert main(["synth", folder.path]) == 0
    text = capsys.readouterr().out
    assert f"{results['luts']} LUTs" in text.partition("quantiser")[0]
    assert f"{quantiser['luts']} LUTs" in text.partition("quantiser")[2]


def test_the_folder_keeps_a_result_for_each_family(tmp_path, capsys):
    folder = cascade(tmp_path, 1)
    intel = synth(capsys, folder, "--family", "intel")
    ice40 = synth(capsys, folder, "--family", "ice40")
    assert folder.result("synth") == {"intel": intel, "ice40": ice40}
    assert (intel["fmax_mhz"], intel["samples_per_second"], intel["fits"]) == (None, None, None)
    assert ice40["samples_per_second"] == pytest.approx(ice40["fmax_mhz"] * 1e6)


def test_a_core_that_does_not_fit_says_why_and_what_to_change(tmp_path, capsys):
    folder = cascade(tmp_path, 9, architecture="serial")
    assert main(["synth", folder.path, "--family", "ice40"]) == 1
    text = capsys.readouterr().out
    assert "DOES NOT FIT: it needs 9 multipliers, and the device has 8" in text
    assert "--architecture parallel" in text
    assert "MHz" not in text


def test_a_cascade_has_no_rate_to_fix(tmp_path, capsys):
    assert main(["synth", cascade(tmp_path, 1).path, "--fixed-rate"]) == 2
    assert "does not apply to a cascade" in capsys.readouterr().err


def test_a_folder_that_is_no_export_is_refused(tmp_path, capsys):
    assert main(["synth", tmp_path]) == 2
    assert "not an IP folder" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("lanes", "usage", "remedy"),
    [
        (64, {"multipliers": Usage(259, 156)}, "--lanes 37"),
        (40, {"multipliers": Usage(163, 156)}, "--fewer-multipliers"),
        (1, {"block RAMs": Usage(300, 208)}, "smaller --hidden"),
        (1, {"logic cells": Usage(5828, 5280)}, "--fixed-rate"),
        (4, {}, "too full"),
    ],
)
def test_advice_for_an_mlp(tmp_path, lanes, usage, remedy):
    core = Synthesis(Family.ECP5, "a device", 0, 0, 0, 0, usage, fits=False)
    assert remedy in "\n".join(advice(mlp(tmp_path, lanes), core, {}, fixed_rate=False))


def test_an_mlp_takes_its_cycles_from_verify(tmp_path, capsys, monkeypatch):
    """Routing an MLP takes minutes, so here its clock is given."""
    routed = Synthesis(Family.ECP5, "a device", 1, 1, 1, 1, fits=True, fmax_mhz=100)
    monkeypatch.setattr(measurement, "synthesise", lambda *_: routed)
    folder = mlp(tmp_path, 1)
    results = synth(capsys, folder)
    verified = folder.result("verify")
    assert results["samples_per_second"] == 1e8 / verified["cycles_per_sample"]
    assert results["training_samples_per_second"] == 1e8 / verified["cycles_per_training_sample"]


@pytest.mark.regress
def test_an_mlp_with_fewer_multipliers_saves_one_in_each_lane(tmp_path, capsys):
    model = Model.from_network(random_network((2, 4, 2), 0))
    folder = export(model, tmp_path / "ip", Options(lanes=2, no_learning=True, fewer_multipliers=True))
    assert synth(capsys, folder, "--seeds", "0")["multipliers"] == 2 * 3 + 3  # The activation takes three.


@pytest.mark.regress
def test_an_mlp_fits_the_ice40_once_the_advice_is_taken(tmp_path, capsys):
    assert main(["synth", mlp(tmp_path, 4).path, "--family", "ice40"]) == 1
    text = capsys.readouterr().out
    assert "--fixed-rate" in text
    folder = mlp(tmp_path, int(re.findall(r"--lanes (\d+)", text)[0]))
    results = synth(capsys, folder, "--family", "ice40", "--fixed-rate")
    cycles = folder.result("verify")["cycles_per_training_sample"]
    assert results["training_samples_per_second"] == pytest.approx(results["fmax_mhz"] * 1e6 / cycles)
