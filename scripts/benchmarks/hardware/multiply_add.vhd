-- a * b + c, with c due when the product is: the pair that other open floating-point units are measured as.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;

entity multiply_add is
  port (
    clk    : in    std_logic;
    a      : in    fp32_t;
    b      : in    fp32_t;
    c      : in    fp32_t;
    result : out   fp32_t
  );
end entity multiply_add;

architecture rtl of multiply_add is

  signal product : fp32_t;

begin

  multiplier : entity work.px_fp32_mul
    port map (
      clk    => clk,
      a      => a,
      b      => b,
      result => product
    );

  adder : entity work.px_fp32_add
    port map (
      clk    => clk,
      a      => product,
      b      => c,
      result => result
    );

end architecture rtl;
