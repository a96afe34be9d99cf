"""The IP folder as a user meets it."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from perceptrix import model_file
from perceptrix.cascade.network import CascadeNetwork
from perceptrix.cascade.registers import Register
from perceptrix.errors import InputError
from perceptrix.export import IpFolder, Options, export, render
from perceptrix.model import Model
from perceptrix.toolchain import tools
from perceptrix_cli.main import main
from perceptrix_verif import Design, pack, simulate
from perceptrix_verif.cascade.networks import random_network
from perceptrix_verif.verify import verify

XOR = CascadeNetwork(2, np.array([[1, 1], [1, 1]]), np.array([0, -1]), (2,), np.array([[-1], [1]]))
MODEL = Model.from_network(XOR)


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_folder_holds_what_it_needs_and_no_more(tmp_path):
    folder = export(MODEL, tmp_path, Options(name="Gate"))
    files = contents(tmp_path)
    listed = files["files.txt"].decode().split()
    assert sorted(listed) == sorted(
        name for name in files if name.endswith(".vhd") and name != "sim/gate_tb.vhd"
    )
    assert [name for name in listed if not name.startswith("rtl/")] == ["gate_pkg.vhd", "gate.vhd"]
    assert not [name for name in listed if re.search("mlp|fp32|serial", name)]
    assert {"model.json", "README.md", "vectors.csv", "gate.core", "c/gate_encode.c", "encoding.csv"} <= set(
        files
    )
    assert (folder.name, folder.kind) == ("gate", "cascade")
    assert (folder.model().network.weights == XOR.weights).all()
    assert "| `s_axis_tdata` | in | 16 |" in files["README.md"].decode()
    assert str(tmp_path).encode() not in b"".join(files.values())


def test_second_export_leaves_nothing_of_the_first(tmp_path, rng):
    used, fresh = tmp_path / "My Designs (v2)", tmp_path / "fresh"
    export(MODEL, used, Options(name="old", reloadable=True))
    assert verify(used).passed
    (used / "notes.txt").write_text("mine")
    wider = Model.from_network(random_network(rng, 3, 2, input_bits=11))
    export(wider, used)
    export(wider, fresh)
    assert contents(used) == contents(fresh) | {"notes.txt": b"mine"}
    assert verify(used).passed


@pytest.mark.parametrize("file", ["cascade_pkg.vhd", "README.md", "rtl/cascade/px_add_tree.vhd"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_users_file_stops_the_export_before_anything_changes(tmp_path, rng, file, exported_before):
    if exported_before:
        export(MODEL, tmp_path)
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=Path(file).name):
        export(Model.from_network(random_network(rng, 3, 2)), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "name",
    [
        "",
        "2x",
        "a__b",
        "a_",
        "größe",
        "a b",
        "../up",
        "ok\n",
        "x" * 65,
        "Signal",
        "wire",
        "work",
        "px_neuron",
        "net_pkg",
        "clk",
        "std_logic",
        "weights",
        "core",
    ],
)
def test_name_that_would_not_compile_is_refused(name):
    with pytest.raises(InputError, match="the name"):
        render(MODEL, Options(name=name))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--lanes", "4"], "--lanes does not apply to a cascade"),
        (["--reloadable", "--architecture", "parallel"], "needs the serial core"),
        (["--architecture", "wide"], "--architecture"),
        (["--quantiser", "8"], "Q16.16"),
    ],
)
def test_bad_option_gets_one_line_and_writes_nothing(tmp_path, capsys, arguments, message):
    model_file.save(MODEL, tmp_path / "xor.json")
    assert main(["export", tmp_path / "xor.json", "-o", tmp_path / "ip", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "ip").exists()


def test_users_text_stays_text(tmp_path, rng):
    names = ["range", "größe", 'a"b\nend package;', "*/ <script>|`x`", "\u2028\x0b{{ 1 }}", "work.px_none"]
    labels = ["psl assert false;\r\n", "[link](x) **b**"]
    export(Model.from_network(random_network(rng, 6, 1), names=names, labels=labels), tmp_path)
    package = (tmp_path / "cascade_pkg.vhd").read_text("ascii")
    assert [json.loads(text) for text in re.findall(r"^-- \w+ \d: (.*)$", package, re.M)] == names + labels
    assert not re.search(r"<script>|\[link\]|\*\*b", (tmp_path / "README.md").read_text())
    assert verify(tmp_path).passed


def test_two_exports_work_in_one_design(tmp_path, rng):
    networks = {"left": random_network(rng, 2, 2), "right": random_network(rng, 1, 3, "largest sum", 5)}
    left = export(Model.from_network(networks["left"]), tmp_path / "left", Options(name="left"))
    right = export(
        Model.from_network(networks["right"]), tmp_path / "right", Options("right", architecture="serial")
    )
    top = Path(__file__).with_name("two_exports.vhd")
    samples = rng.integers(-128, 128, (40, 2))
    expected = networks["right"].classify(networks["left"].classify(samples)[:, None])

    async def scenario(bench):
        bench.stall(0.2, 0.4)
        bench.send(pack(samples, 8))
        await bench.expect(expected)

    # The library's files are the same in both, and are compiled once.
    once = {path.read_bytes(): path for path in [*left.sources, *right.sources, top]}
    simulate(Design("two_exports", sources=list(once.values()), library=False), scenario)


def test_fusesoc_elaborates_the_core_file(tmp_path):
    export(MODEL, tmp_path / "ip", Options(name="gate", reloadable=True))
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    command = ["fusesoc", "--config", "fusesoc.conf", "--cores-root", "ip", "run", "--target", "elaborate"]
    tools.run([*command, "perceptrix:export:gate"], tmp_path)
    (library,) = (tmp_path / "build").rglob("perceptrix-obj08.cf")
    assert "entity gate " in library.read_text()


def test_result_counts_only_while_the_files_are_the_same(tmp_path):
    folder = export(MODEL, tmp_path / "ip")
    assert folder.result("synth") is None
    folder.store_result("synth", {"luts": 7})
    moved = IpFolder.open(shutil.move(folder.path, tmp_path / "moved"))
    assert moved.result("synth") == {"luts": 7}
    with moved.sources[0].open("a") as source:
        source.write("-- edited\n")
    assert moved.result("synth") is None


def test_manual_has_the_register_map():
    assert Register.table() in (Path(__file__).parents[3] / "docs" / "cascade-core.md").read_text()
