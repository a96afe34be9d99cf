-- The latencies that px_fp32_pkg promises to its users, on ports.

library ieee;
  use ieee.numeric_std.all;

library work;
  use work.px_fp32_pkg.all;

entity latencies_top is
  port (
    add : out   unsigned(15 downto 0);
    mul : out   unsigned(15 downto 0);
    div : out   unsigned(15 downto 0)
  );
end entity latencies_top;

architecture bench of latencies_top is

begin

  add <= to_unsigned(FP32_ADD_LATENCY, 16);
  mul <= to_unsigned(FP32_MUL_LATENCY, 16);
  div <= to_unsigned(FP32_DIV_MAX_CYCLES, 16);

end architecture bench;
