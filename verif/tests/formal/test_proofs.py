"""Each proof holds, and each of its properties fails once a bug is planted."""

from dataclasses import replace
from pathlib import Path

import pytest

from perceptrix.rtl_files import compile_order
from perceptrix.toolchain.verilog import to_verilog, top_module
from perceptrix_verif import Design
from perceptrix_verif.formal import Violation, refute

pytestmark = pytest.mark.regress


def proof(top, **generics):
    return Design(top, generics, [Path(__file__).with_name(f"{top}.vhd")])


def queue(width, address_width):
    capacity = 2**address_width + 1
    return proof("stream_proof", WIDTH=width, ADDRESS_WIDTH=address_width, CAPACITY=capacity, LATENCY=2)


PROOFS = {
    **{f"px_mux_chain-{n}": proof("chain_proof", NEURONS=n) for n in (1, 2, 3, 64)},
    "px_mux_chain": proof("chain_proof", NEURONS=17),
    "px_stream_stage": proof("stream_proof", WIDTH=33, ADDRESS_WIDTH=0, CAPACITY=2, LATENCY=1),
    "px_fifo": queue(width=2, address_width=2),
    "px_fifo-wide": queue(width=8, address_width=1),
    "px_axi_lite_port": proof("port_proof", ADDRESS_WIDTH=8),
    "px_forest": proof("forest_proof", BEATS=1, LEARNS=False, LATENCY=6, PATIENCE=2),
    "px_forest_beats": proof("forest_proof", BEATS=3, LEARNS=False, LATENCY=6, PATIENCE=2),
    "px_learning_forest": proof("forest_proof", BEATS=1, LEARNS=True, LATENCY=7, PATIENCE=9),
    "px_forest_teacher": proof("forest_proof", BEATS=1, LEARNS=True, LATENCY=7, PATIENCE=9, RUN_LIMIT=2),
}

# The entity, some of its text, what that is changed to, and the property that must then fail.
BUGS = [
    ("px_mux_chain", "(u and z_dual(j))", "(u and z(j))", "not_the_xor"),
    ("px_mux_chain", "downto 0 loop", "downto 1 loop", "not_the_xor"),
    ("px_stream_stage", "s_valid when s_ready = '1' else m_valid", "s_valid", "keeps_a_beat"),
    ("px_stream_stage", "s_valid when s_ready = '1' else m_valid", "s_valid or m_valid", "invents_a_beat"),
    ("px_stream_stage", "if s_ready = '1' then", "if s_valid = '1' then", "wrong_beat"),
    ("px_stream_stage", "elsif s_valid = '1' then", "elsif false then", "overfills"),
    ("px_stream_stage", "m_valid <= '0';\n        s_ready <= '1';", "m_valid <= '0';", "refuses_when_empty"),
    (
        "px_fifo",
        "m_ready = '1' or m_valid = '0'",
        "m_ready = '1' or m_valid = '0' or stored = '0'",
        "changes_when_stalled",
    ),
    ("px_fifo", "m_ready = '1' or m_valid = '0'", "m_ready = '1'", "keeps_a_beat"),
    ("px_fifo", "if s_valid = '1' and s_ready = '1' then", "if s_valid = '1' then", "wrong_beat"),
    ("px_fifo", "<= tail + 1", "<= tail", "invents_a_beat"),
    ("px_axi_lite_port", "s_axil_arvalid and not start_write", "s_axil_arvalid", "takes_out_of_turn"),
    ("px_axi_lite_port", "request <= and s_axil_wstrb", "request <= '1'", "wrong_request"),
    ("px_axi_lite_port", "address <= s_axil_araddr", "address <= s_axil_awaddr", "wrong_request"),
    ("px_axi_lite_port", " and s_axil_rready = '1'", "", "wrong_valid"),
    ("px_axi_lite_port", "s_axil_rvalid <= not write", "s_axil_rvalid <= '1'", "wrong_valid"),
    ("px_axi_lite_port", "refused or partial", "refused", "wrong_response"),
    ("px_axi_lite_port", "idle          <= '1'", "idle <= write", "ignores_a_request"),
    ("px_axi_lite_port", " and not (s_axil_arvalid and write)", "", "starves_a_channel"),
    ("px_forest", "s_axis_tlast & complete", "s_axis_tlast & '1'", "invents_a_result"),
    ("px_forest", "s_axis_tlast & complete", "s_axis_tlast & (complete and s_axis_tlast)", "keeps_a_result"),
    ("px_forest", "m_ready => m_axis_tready", "m_ready => '1'", "withdraws_a_result"),
    ("px_forest_beats", "(expected(0) and advance)", "expected(0)", "wrong_result"),
    ("px_forest_beats", "last = '1' and expected(BEATS - 1) = '0'", "last = '1'", "wrong_framing_error"),
    ("px_learning_forest", "not (busy or paused", "not (paused", "wrong_result"),
    ("px_learning_forest", "paused <= pause and between", "paused <= between", "blocks_the_input"),
    ("px_learning_forest", "valid(1 to TO_VOTES)", "valid(1 to 1)", "wrong_result"),
    ("px_forest_teacher", "this_label /= last_label", "false", "wrong_result"),
]


@pytest.mark.parametrize("name", PROOFS)
def test_the_proof_holds(name):
    assert refute(PROOFS[name]) is None


@pytest.mark.parametrize(("entity", "old", "new", "broken"), BUGS, ids=[f"{bug[0]}-{bug[3]}" for bug in BUGS])
def test_a_planted_bug_is_found(tmp_path, entity, old, new, broken):
    text = compile_order(entity)[-1].read_text()
    assert text.count(old) == 1
    planted = tmp_path / f"{entity}.vhd"
    planted.write_text(text.replace(old, new))
    design = PROOFS[entity]

    assert refute(replace(design, sources=[planted, *design.sources]), only=broken)


def test_a_failed_proof_names_the_property_and_the_clock():
    too_small = proof("stream_proof", WIDTH=1, ADDRESS_WIDTH=0, CAPACITY=1, LATENCY=1)
    assert refute(too_small) == Violation("overfills", 3)
    assert refute(too_small, only="refuses_when_empty") is None


def test_no_property_is_left_without_a_bug_that_breaks_it():
    designs = [PROOFS[entity] for entity in {bug[0] for bug in BUGS}]
    ports = [port for design in designs for port in top_module(to_verilog(design), design.top)[1]]
    assert {port.name for port in ports if not port.is_input} == {bug[3] for bug in BUGS}
