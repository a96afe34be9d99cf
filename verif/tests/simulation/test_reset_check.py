"""`check_reset` must find a register that reset forgets, and one that it sets wrongly."""

import pytest

from perceptrix_verif import Design, Mismatch, Pins, check_reset

VHDL = """\
library ieee;
  use ieee.std_logic_1164.all;
entity two_flops is
  port (clk, resetn, d : in std_logic; q : out std_logic);
end entity;
architecture rtl of two_flops is
  signal hidden : std_logic;
begin
  process (clk) is begin
    if rising_edge(clk) then
      hidden <= d;
      q <= hidden;
      if resetn = '0' then {reset} end if;
    end if;
  end process;
end architecture;
"""


def two_flops(folder, reset):
    (source := folder / "two_flops.vhd").write_text(VHDL.format(reset=reset))
    return Design("two_flops", sources=[source], pins=Pins(reset="resetn", reset_level=0))


def test_a_whole_reset_passes_only_with_the_right_value(tmp_path):
    design = two_flops(tmp_path, "hidden <= '0'; q <= '0';")
    check_reset(design, {"q": 0})
    with pytest.raises(Mismatch, match=r"q after the reset in cycle 0, clock 0"):
        check_reset(design, {"q": 1})


def test_a_forgotten_register_shows_when_it_reaches_an_output(tmp_path):
    with pytest.raises(Mismatch, match=r"q after the reset in cycle \d+, clock 1"):
        check_reset(two_flops(tmp_path, "q <= '0';"), {"q": 0})
