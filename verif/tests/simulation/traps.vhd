-- The constructs that GHDL 2.0 writes as wrong Verilog, and that the repairs put right.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

entity traps is
  port (
    a         : in    signed(7 downto 0);
    b         : in    signed(7 downto 0);
    shifted   : out   signed(7 downto 0);
    chosen    : out   signed(7 downto 0);
    wide      : out   std_logic_vector(39 downto 0);
    quotient  : out   signed(7 downto 0);
    magnitude : out   signed(7 downto 0);
    least     : out   signed(7 downto 0)
  );
end entity traps;

architecture rtl of traps is

begin

  shifted   <= shift_right(a, to_integer(unsigned(b(2 downto 0))));
  quotient  <= a / (b or x"01");
  magnitude <= abs a;
  least     <= minimum(a, b);

  with b(1 downto 0) select chosen <=
    b when "00",
    -b when "01",
    a when others;

  with b(1 downto 0) select wide <=
    x"F000000001" when "00",
    x"0000000000" when "01",
    x"8123456789" when others;

end architecture rtl;
