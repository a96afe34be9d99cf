"""Every kind of export in other people's tools: its testbench, its Verilog, and what is for the vendors."""

import json
import re
import subprocess
from functools import cache

import numpy as np
import pyslang
import pytest

from perceptrix import model_file
from perceptrix.export import Options, export
from perceptrix.export.streams import integers
from perceptrix.export.vendors import add_vivado, oversized_constants, quartus_files
from perceptrix.mlp.network import random_network as random_mlp
from perceptrix.model import Model
from perceptrix.toolchain import tools
from perceptrix_cli.main import main
from perceptrix_verif import Design, Pins, simulate
from perceptrix_verif.cascade.networks import random_network as random_cascade
from perceptrix_verif.forest.networks import random_forest
from perceptrix_verif.stream import packets_of, results_of
from perceptrix_verif.verilog_export import portable_verilog

NETWORKS = {
    "cascade": lambda: random_cascade(np.random.default_rng(1), 3, 2),
    "forest": lambda: random_forest(0, "ecp5", [4, 4, 4]),
    "learner": lambda: random_forest(0, "ecp5", [4, 4, 4], entry_bits=4),
    "mlp": lambda: random_mlp((2, 3, 2), 0),
}
EXPORTS = {
    "parallel": ("cascade", {}),
    "reloadable": ("cascade", {"reloadable": True, "quantiser": "Q16.8"}),
    "forest": ("forest", {}),
    "forest in beats": ("forest", {"lanes": 2}),
    "learning forest": ("learner", {}),
    "mlp": ("mlp", {"lanes": 1}),
}


@cache
def model(name):
    return Model.from_network(NETWORKS[name]())


def exported(name, directory):
    network, options = EXPORTS[name]
    return export(model(network), directory / "My IP (v2)", Options("net", **options))


@pytest.fixture(params=EXPORTS)
def folder(request, tmp_path):
    return exported(request.param, tmp_path)


def run_testbench(folder):
    """By the commands in the export's README."""
    commands = re.findall(r"^ghdl .*", (folder.path / "README.md").read_text(), re.MULTILINE)
    done = subprocess.run(" && ".join(commands), shell=True, cwd=folder.path, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_testbench_passes_and_fails_on_a_changed_weight(folder):
    status, log = run_testbench(folder)
    assert status == 0, log
    assert int(re.findall(r"PASSED: (\d+) vectors", log)[0]) >= 32

    package = folder.path / "net_pkg.vhd"
    first = r'(constant (WEIGHTS|THRESHOLDS)\w* .*:=(?:\s|\(|numbers|--.*\n)*)(x"\w+"|-?\d+)'
    package.write_text(re.sub(first, changed_number, package.read_text(), count=1))
    status, log = run_testbench(folder)
    assert status != 0
    assert re.search(r"FAILED on line \d+ of \S+\.csv: expected 0x\w+, got 0x\w+", log)
    assert "PASSED" not in log


def changed_number(found):
    """By one step for an integer weight, and by 2**-16 of a binary32. A threshold has to move further."""
    before, name, number = found.groups()
    if number[0] == "x":
        return f'{before}x"{int(number[2:-1], 16) ^ 0x80:08X}"'
    return before + str(int(number) ^ (1 if name == "WEIGHTS" else 32))


@pytest.mark.parametrize(
    ("keep", "message"), [(1, "it has no vectors"), (0, "vectors.csv")], ids=["header only", "no file"]
)
def test_testbench_without_vectors_fails(tmp_path, keep, message):
    folder = exported("parallel", tmp_path)
    vectors = folder.path / "vectors.csv"
    vectors.write_text(vectors.read_text().splitlines(keepends=True)[0]) if keep else vectors.unlink()
    status, log = run_testbench(folder)
    assert status != 0
    assert message in log


@pytest.mark.parametrize("name", ["parallel", pytest.param("large", marks=pytest.mark.regress)])
def test_fusesoc_runs_the_testbench(tmp_path, name):
    large = Model.from_network(
        random_mlp((400, 12, 2), 0)
    )  # Past GHDL's usual limit on a subprogram's objects
    folder = (
        exported(name, tmp_path)
        if name in EXPORTS
        else export(large, tmp_path / "ip", Options("net", lanes=1))
    )
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    command = ["fusesoc", "--config", "fusesoc.conf", "--cores-root", folder.path, "run", "--target", "sim"]
    assert "PASSED" in tools.run([*command, "perceptrix:export:net"], tmp_path)


def slang_errors(*paths):
    compilation = pyslang.ast.Compilation()
    for path in paths:
        compilation.addSyntaxTree(pyslang.syntax.SyntaxTree.fromFile(str(path)))
    errors = [found for found in compilation.getAllDiagnostics() if found.isError()]
    return pyslang.DiagnosticEngine.reportAll(compilation.sourceManager, errors)


def write_for_quartus(folder):
    for name, text in {"net.v": portable_verilog(folder), **quartus_files(folder)}.items():
        folder.store(name, text)
    return ["net.v", "quartus/net_quartus.v"]


def test_verilog_passes_slang_icarus_and_verilator_in_their_default_modes(folder):
    files = write_for_quartus(folder)
    assert not slang_errors(*(folder.path / file for file in files))
    for command in (
        ["iverilog", "-o", "net.vvp"],
        ["iverilog", "-g2012", "-o", "net.vvp"],
        ["verilator", "--lint-only"],
    ):
        assert not tools.run([*command, *files], folder.path, on_line=print)


def test_slang_would_find_a_keyword(tmp_path):
    (tmp_path / "bad.v").write_text("module bad (input class); endmodule")
    assert "error" in slang_errors(tmp_path / "bad.v")


ICARUS_BENCH = """
module bench;
  reg clk = 0, rst = 1, valid = 0, last;
  reg [{sample}:0] data;
  wire [{result}:0] result;
  wire ready, result_valid;
  always #5 clk = !clk;
  always @(posedge clk) if (result_valid && !rst) $display("%0d", result);
  net_quartus dut (.clk(clk), .rst(rst), .s_axis_tdata(data), .s_axis_tvalid(valid), .s_axis_tlast(last),
    .s_axis_tready(ready), .m_axis_tdata(result), .m_axis_tvalid(result_valid), .m_axis_tready(1'b1){ties});
  task send(input [{sample}:0] beat, input ends);
    begin
      {{valid, last, data}} <= {{1'b1, ends, beat}};
      @(posedge clk) while (!ready) @(posedge clk);
    end
  endtask
  initial begin
    @(posedge clk) rst <= 0;
    {sends}
    valid <= 0;
    #20000 $finish;
  end
  initial #1000000 $finish;
endmodule
"""


def test_verilog_answers_under_icarus_with_its_tie_offs(folder):
    """Icarus has four states, so a register that has lost its initial value shows."""
    core = folder.core()
    samples = core.samples(core.model.encoding.random_features(5))
    packets = np.asarray(packets_of(core, samples))
    packets = packets.view(np.uint32) if packets.dtype == np.float32 else packets
    bits = {port.name: port.bits for port in folder.ports}
    bench = ICARUS_BENCH.format(
        sample=bits["s_axis_tdata"] - 1,
        result=bits["m_axis_tdata"] - 1,
        ties="".join(
            f", .{p.name}({p.tie_off})" for p in folder.ports if p.tie_off and p.name != "s_axis_tlast"
        ),
        sends="".join(
            f"send({bits['s_axis_tdata']}'d{int(beat) % (1 << bits['s_axis_tdata'])}, {at == len(row):d});"
            for row in packets.tolist()
            for at, beat in enumerate(row, 1)
        ),
    )
    (folder.path / "bench.v").write_text(bench)
    tools.run(["iverilog", "-o", "net.vvp", "bench.v", *write_for_quartus(folder)], folder.path)
    printed = [
        line for line in tools.run(["vvp", "net.vvp"], folder.path).splitlines() if "$finish" not in line
    ]
    expected = integers(core.results(samples))
    assert printed == [str(word) for word in expected.ravel().tolist()]


def test_vivado_wrapper_is_vhdl_93_with_every_port_in_an_interface(folder):
    wrapper = folder.path / add_vivado(folder)[0]
    top = (folder.path / "net.vhd").read_text()
    stub = (
        "library ieee; use ieee.std_logic_1164.all;\n"
        + re.search(r"entity net is.*?end entity net;", top, re.S)[0]
    )
    (folder.path / "stub.vhd").write_text(stub)
    tools.run(["ghdl", "-a", "--std=93", "stub.vhd", wrapper], folder.path)
    text = wrapper.read_text()
    ports = set(re.findall(r"^    (\w+) +: (?:in|out)", text, re.MULTILINE))
    assert ports - set(re.findall(r"x_interface_info of (\w+)", text)) <= {"framing_error"}
    assert {"aclk", "aresetn", "s_axis_tkeep", "m_axis_tkeep"} <= ports
    assert ({"s_axil_awprot", "s_axil_arprot"} <= ports) == ("s_axil_awaddr" in ports)


@pytest.mark.parametrize("name", ["reloadable", "mlp"])
def test_vivado_wrapper_answers_and_reaches_the_registers(tmp_path, name):
    folder = exported(name, tmp_path)
    core, wrapper = folder.core(), folder.path / add_vivado(folder)[0]
    samples = core.samples(core.model.encoding.random_features(4))
    packets, expected = packets_of(core, samples), results_of(core, samples)

    async def scenario(bench):
        bench.send(packets)
        await bench.expect(expected)
        assert bench["m_axis_tkeep"] in (1, 15)
        assert await bench.read(0) >> 16 == int.from_bytes(b"PX")

    pins = Pins(clock="aclk", reset="aresetn", reset_level=0)
    simulate(Design("net_vivado", sources=[*folder.sources, wrapper], pins=pins, library=False), scenario)


def vendor_calls(script, tmp_path):
    """The vendor's commands that a script calls, each as a list of its words, as plain Tcl runs it."""
    (tmp_path / "record.tcl").write_text(
        """
        set script [lindex $argv 0]; set argv {}; set argc 0
        set quartus(qip_path) [file dirname $script]
        package provide qsys 16.1
        proc unknown args {puts [join $args "\\t"]}
        source $script
        """
    )
    return [line.split("\t") for line in tools.run(["tclsh", tmp_path / "record.tcl", script]).splitlines()]


def test_scripts_are_tcl_and_name_every_file_and_port(folder, tmp_path):
    wrapper, script = add_vivado(folder)
    read = [call for call in vendor_calls(folder.path / script, tmp_path) if call[0] == "read_vhdl"]
    assert [call[-1] for call in read] == [f"{{{path}}}" for path in (*folder.sources, folder.path / wrapper)]
    assert ["-vhdl2008" in call for call in read] == [True] * len(folder.sources) + [False]

    files, quartus = [folder.path / file for file in write_for_quartus(folder)], folder.path / "quartus"
    assert [(quartus / call[-1]).resolve() for call in vendor_calls(quartus / "net.qip", tmp_path)] == files
    calls = vendor_calls(quartus / "net_hw.tcl", tmp_path)
    assert [(quartus / call[4]).resolve() for call in calls if call[0] == "add_fileset_file"] == 2 * files
    ports = {call[2]: (call[4].lower(), int(call[5])) for call in calls if call[0] == "add_interface_port"}
    declared = re.findall(r"(input|output) +(?:\[(\d+):0\] )?(\w+)", files[1].read_text())
    assert ports == {name: (direction, int(high or 0) + 1) for direction, high, name in declared}
    assert ports.get("s_axil_awaddr", ("input", 12)) == ("input", 12)


@pytest.mark.parametrize("vendor", ["vivado", "quartus"])
def test_the_option_writes_the_files_and_the_next_export_removes_them(tmp_path, capsys, vendor):
    model_file.save(model("cascade"), tmp_path / "model.json")
    arguments = ["export", tmp_path / "model.json", "-o", tmp_path / "ip", "--json"]
    assert main([*arguments, "--for", vendor]) == 0
    assert (tmp_path / json.loads(capsys.readouterr().out)[vendor]).is_file()
    if vendor == "quartus":
        assert "//   .s_axis_tlast(1'h1)\n" in (tmp_path / "ip" / "cascade.v").read_text()
    assert main(arguments) == 0
    assert not (tmp_path / "ip" / vendor).exists()


def test_a_constant_past_a_million_bits_is_found(tmp_path):
    folder = exported("parallel", tmp_path)
    assert not oversized_constants(folder)
    words = ", ".join(['x"3F800000"'] * 31_251)
    with folder.sources[-1].open("a") as source:
        source.write(f"  constant HUGE : words_t := (\n  -- 1, 2; 3\n {words});\n")
    assert oversized_constants(folder) == {"HUGE": 1_000_032}


def test_memories_are_in_the_forms_of_the_vendors_guides(folder):
    """Those have a signal, and no process's variable. For a block RAM they read it on the clock's edge."""
    modules, faults = portable_verilog(folder).split("\nmodule net_"), set()
    for path in folder.sources:
        processes = re.findall(r"(\w+) : process\b(.*?)\bbegin\b", path.read_text().lower(), re.DOTALL)
        variables = tuple(
            f"{label}_{name}" for label, text in processes for name in re.findall(r"variable +(\w+)", text)
        )
        for module in modules:
            if re.match(rf"{path.stem}(_\d|_[0-9a-f]{{40}}|\n)", module):
                for name in re.findall(r"reg \[.*\] (\w+)\[.*// memory", module):
                    if name.endswith(variables):
                        faults.add(f"{path.name}: {name} is a variable")
                    if f" = {name}[" in module:
                        faults.add(f"{path.name}: {name} is read with no clock")
    assert not faults


@pytest.mark.parametrize(
    "network",
    [
        lambda: random_mlp((784, 64, 10), 0),
        lambda: random_cascade(np.random.default_rng(0), 784, 40),
        lambda: random_forest(0, "xilinx", [200] * 10, inputs=784, neurons=2000),
    ],
    ids=["mlp", "cascade", "forest"],
)
def test_a_large_export_has_no_constant_past_a_million_bits(tmp_path, network):
    assert not oversized_constants(export(Model.from_network(network()), tmp_path))
