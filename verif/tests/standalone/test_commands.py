"""`perceptrix image`, `snapshot` and `readback`, as users run them."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from perceptrix import model_file
from perceptrix.mlp import image
from perceptrix.rtl_files import listed_files
from perceptrix.standalone import eeprom
from perceptrix.standalone.training_run import TrainingRun
from perceptrix_cli.main import main
from perceptrix_verif import Design, simulate
from perceptrix_verif.mlp.driver import compare_networks
from perceptrix_verif.standalone import board

QUICK = ["--hidden", "3", "--epochs", "20", "--learning-rate", "0.25"]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    """Sixty rows, sorted by class, and three to answer."""
    monkeypatch.chdir(tmp_path)
    noise = np.random.default_rng(0).normal(size=(60, 2)).round(2)
    names = ["low", "mid|dle", "top"]
    rows = [f"{10 * (i // 20) + a},{100 + b},{names[i // 20]}" for i, (a, b) in enumerate(noise)]
    Path("log (1).csv").write_text("\n".join(["x,y,kind", *rows]))
    Path("ask.csv").write_text("y,x\n100,20\n100,0\n100,10\n")


def run(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def make_images(capsys, *options, folder="My Designs (v2)"):
    return run(capsys, "image", "log (1).csv", "ask.csv", "-o", folder, *options), Path(folder)


def training_run_in(folder):
    """The training run as the images alone tell it."""
    training, samples = ((folder / f"{name}.bin").read_bytes() for name in ("training", "samples"))
    network = image.read_snapshot(training)
    block = np.frombuffer(training[len(image.snapshot(network)) :], "<u4")
    inputs = network.sizes[0]
    rows = block[5:-1].view(np.float32).reshape(-1, block[3])
    questions = np.frombuffer(samples, "<f4")[5:-1].reshape(-1, inputs)
    return TrainingRun(network, rows[:, :inputs], rows[:, inputs:], int(block[4]), questions)


def test_the_images_teach_the_netlist_what_predict_says(capsys):
    results, folder = make_images(capsys, "--hidden", "3", "--epochs", "25", "--verify")

    training_run = training_run_in(folder)
    assert (results["verified"], results["train_accuracy"]) == (True, 1)
    assert training_run.network.decay > 0
    learned = model_file.load(folder / "model.json").network
    assert learned.value_limit > training_run.network.value_limit == 0  # It is safe to export.
    plain = {"value_limit": 0, "error_limit": 0, "learning_rate": training_run.trained.learning_rate}
    compare_networks(replace(learned, **plain), training_run.trained).check()
    assert training_run.results[:, -1].view(np.uint32).tolist() == [2, 0, 1]
    assert run(capsys, "predict", folder / "model.json", "ask.csv")["answers"] == ["top", "low", "mid|dle"]
    assert (folder / "samples.hex").read_text() == eeprom.intel_hex((folder / "samples.bin").read_bytes())


def test_verify_fails_when_the_netlist_differs(capsys, monkeypatch):
    def differing(*_, **__):
        raise AssertionError("weight 3 differs")

    monkeypatch.setattr(board, "train_from_images", differing)
    assert main(["image", "log (1).csv", "ask.csv", "-o", "out", *QUICK, "--verify"]) == 1
    assert "FAILED on the netlist: weight 3 differs" in capsys.readouterr().out


def test_the_folder_stands_alone_with_the_readmes_instantiation(capsys):
    _, folder = make_images(capsys, *QUICK)
    readme = (folder / "README.md").read_text()
    instance = re.search(r"```vhdl\n(.*?)```", readme, re.DOTALL)[1]
    pins = [
        f"{eeprom}_{pin}" for eeprom in ("training", "samples") for pin in ("cs_n", "sck", "mosi", "miso")
    ]
    Path("top.vhd").write_text(f"""
        library ieee, perceptrix; use ieee.std_logic_1164.all;
        entity top is port (clk, rst : in std_logic; error_code : out std_logic_vector(3 downto 0)); end;
        architecture a of top is
          constant CLOCK_HZ : positive := 3_686_400;
          signal uart_tx, done, {", ".join(pins)} : std_logic := '1';
        begin {instance} end;""")

    async def with_no_eeproms(bench):
        await bench.until(lambda: bench["error_code"], every=50)
        return bench["error_code"]

    design = Design("top", sources=[*listed_files(folder), Path("top.vhd")], library=False)
    assert simulate(design, with_no_eeproms) == eeprom.Fault.BLANK
    assert "| 1 | mid&#124;dle |" in readme


def test_given_settings_are_kept_and_sorted_rows_are_shuffled(capsys):
    first, again, other, as_given = (
        training_run_in(make_images(capsys, *QUICK, *options)[1])
        for options in ([], [], ["--seed", "1"], ["--no-shuffle"])
    )

    assert (first.iterations, first.network.learning_rate, first.network.decay) == (20, 0.25, 0)
    assert first.images == again.images != other.images
    assert as_given.targets.argmax(axis=1).tolist() == [0] * 20 + [1] * 20 + [2] * 20
    assert np.count_nonzero(np.diff(first.targets.argmax(axis=1))) > 20
    rows = [sorted(np.hstack([each.inputs, each.targets]).tolist()) for each in (first, as_given)]
    assert rows[0] == rows[1]


def test_a_regression_is_answered_in_the_tables_units(capsys):
    Path("line.csv").write_text("x,t\n" + "".join(f"{x},{50_000 + x / 4}\n" for x in range(40)))
    Path("ask.csv").write_text("x\n4\n36\n")

    run(
        capsys, "image", "line.csv", "ask.csv", "-o", "out", "--regression", "--hidden", "0", "--epochs", "30"
    )

    assert model_file.load("out/model.json").encoding.target_origin != 0
    assert training_run_in(Path("out")).results.ravel() == pytest.approx([50_001, 50_009], abs=0.05)


def test_a_trained_model_can_be_the_start(capsys):
    run(capsys, "train", "log (1).csv", "-o", "m.json", "--model", "mlp", "--no-held-out", *QUICK)
    trained = model_file.load("m.json").network

    answering = training_run_in(make_images(capsys, "--start", "m.json", "--epochs", "0")[1])
    tuning = training_run_in(
        make_images(capsys, "--start", "m.json", "--epochs", "2", "--learning-rate", "0.5")[1]
    )

    compare_networks(answering.trained, trained).check()
    assert (len(answering.inputs), len(tuning.inputs), tuning.network.learning_rate) == (0, 60, 0.5)
    assert np.array_equal(tuning.network.layers[0], trained.layers[0])


def test_snapshot_and_readback_are_inverse_and_overwrite_no_other_snapshot(capsys):
    _, first = make_images(capsys, *QUICK, folder="first")
    _, second = make_images(capsys, *QUICK, "--seed", "5", "--hidden", "2,2", folder="second")

    for _ in range(2):
        run(capsys, "snapshot", second / "model.json", "-o", "chip.bin")
    run(capsys, "readback", first / "model.json", "chip.bin", "-o", "new.json")

    assert Path("new.json").read_text() == (second / "model.json").read_text()
    assert main(["snapshot", first / "model.json", "-o", "chip.bin"]) == 2
    assert image.read_snapshot(Path("chip.bin").read_bytes()).sizes == (2, 2, 2, 3)


IMAGE = ["image", "log (1).csv", "ask.csv", "-o", "out"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["image", "log (1).csv", "none.csv", "-o", "out"], "none.csv: No such file"),
        (["image", "log (1).csv", "short.csv", "-o", "out", *QUICK], "the model needs 'y'"),
        (["image", "log (1).csv", "ask.csv", "-o", "mine", *QUICK], "training.bin is not from Perceptrix"),
        (["image", "log (1).csv", "ask.csv", "-o", "ip", *QUICK], "holds an exported core"),
        ([*IMAGE, "--model", "cascade"], "only an MLP"),
        ([*IMAGE, "--epochs", "0"], "--start"),
        ([*IMAGE, "--start", "cascade.json"], "--start needs --epochs"),
        ([*IMAGE, "--start", "cascade.json", "--epochs", "1", "--hidden", "4"], "--hidden cannot be given"),
        ([*IMAGE, "--start", "cascade.json", "--epochs", "1"], "got a cascade"),
        ([*IMAGE, "--regression", "--target", "x", "--epochs", "9", "--learning-rate", "50"], "diverges"),
        (["snapshot", "cascade.json", "-o", "out"], "got a cascade"),
        (["readback", "cascade.json", "ask.csv", "-o", "out"], "got a cascade"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(capsys, arguments, message):
    Path("short.csv").write_text("x,z\n1,2\n")
    Path("mine").mkdir()
    Path("mine/training.bin").write_text("mine")
    if {"cascade.json", "ip"} & {*arguments}:
        run(capsys, "train", "log (1).csv", "-o", "cascade.json", "--learner", "cpa", "--no-held-out")
        run(capsys, "export", "cascade.json", "-o", "ip")

    assert main(arguments) == 2

    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not Path("out").exists()
    assert Path("mine/training.bin").read_text() == "mine"


@pytest.mark.parametrize(("option", "rare_rows"), [("--shuffle", 20), ("--no-shuffle", 2)])
def test_a_rare_class_is_repeated_in_the_image(capsys, option, rare_rows):
    rows = [f"{i % 13}.5,{i % 17}.5,common" for i in range(200)] + ["30,1,rare", "31,2,rare"]
    Path("log (1).csv").write_text("\n".join(["x,y,kind", *rows]))
    _, folder = make_images(capsys, *QUICK, option)
    assert training_run_in(folder).targets.sum(axis=0).tolist() == [200, rare_rows]
