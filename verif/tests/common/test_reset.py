"""Each part's handshakes are quiet in the clock after a reset, which leaves no trace of what came before."""

import pytest

from perceptrix_verif import Design, check_reset

AXI_OUTPUTS = [f"s_axil_{pin}" for pin in ("awready", "wready", "bvalid", "arready", "rvalid")]

PARTS = {
    "px_axi_lite_port": ({"ADDRESS_WIDTH": 6}, dict.fromkeys(["request", "write", *AXI_OUTPUTS], 0)),
    "px_decimal_text": ({}, {"s_ready": 0, "m_valid": 0}),
    "px_eeprom_reader": ({"HALF_PERIOD": 2, "ADDRESS_BITS": 16}, {"m_valid": 0, "cs_n": 1, "sck": 0}),
    "px_fifo": ({"WIDTH": 8, "ADDRESS_WIDTH": 2}, {"s_ready": 1, "m_valid": 0}),
    "px_stream_stage": ({"WIDTH": 8}, {"s_ready": 1, "m_valid": 0}),
    "px_ticker": ({"PERIOD": 3}, {"tick": 0}),
    "px_uart_transmitter": ({"BIT_PERIOD": 3}, {"s_ready": 1, "tx": 1}),
}


@pytest.mark.parametrize("part", PARTS)
def test_reset_erases_the_past(part):
    generics, outputs = PARTS[part]
    check_reset(Design(part, generics), outputs)
