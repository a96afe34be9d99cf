-- A plain and a dual neuron of four 8-bit inputs, with generics and ports that a bench can reach.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_cascade_pkg.all;

entity neuron_top is
  generic (
    W0   : integer;
    W1   : integer;
    W2   : integer;
    W3   : integer;
    BIAS : integer
  );
  port (
    clk       : in    std_logic;
    enable    : in    std_logic;
    valid     : in    std_logic;
    position  : in    unsigned(1 downto 0);
    x         : in    signed(7 downto 0);
    sum       : out   signed(17 downto 0);
    z         : out   std_logic;
    plain_sum : out   signed(17 downto 0);
    plain_z   : out   std_logic;
    z_dual    : out   std_logic
  );
end entity neuron_top;

architecture bench of neuron_top is

  constant WEIGHTS : number_vector := numbers((W0, W1, W2, W3));

  signal index : natural range 0 to 3;

begin

  index <= to_integer(position);

  dual : entity work.px_dual_neuron
    generic map (
      INPUT_BITS  => 8,
      WEIGHT_BITS => 8,
      BIAS_BITS   => 8,
      SUM_BITS    => sum'length,
      WEIGHTS     => WEIGHTS,
      BIAS        => to_signed(BIAS, number'length)
    )
    port map (
      clk      => clk,
      enable   => enable,
      valid    => valid,
      position => index,
      x        => x,
      sum      => sum,
      z        => z,
      z_dual   => z_dual
    );

  plain : entity work.px_neuron
    generic map (
      INPUT_BITS  => 8,
      WEIGHT_BITS => 8,
      BIAS_BITS   => 8,
      SUM_BITS    => sum'length,
      WEIGHTS     => WEIGHTS,
      BIAS        => to_signed(BIAS, number'length)
    )
    port map (
      clk      => clk,
      enable   => enable,
      valid    => valid,
      position => index,
      x        => x,
      sum      => plain_sum,
      z        => plain_z
    );

end architecture bench;
