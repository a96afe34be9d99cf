-- The two neurons of the paper's Table 9, with 16-bit weights: plain, or with its dual and its multiplexer.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_cascade_pkg.all;

entity table9_neuron is
  generic (
    DUAL : boolean
  );
  port (
    clk      : in    std_logic;
    enable   : in    std_logic;
    valid    : in    std_logic;
    position : in    unsigned(1 downto 0);
    x        : in    signed(7 downto 0);
    u        : in    std_logic;
    y        : out   std_logic
  );
end entity table9_neuron;

architecture bench of table9_neuron is

  constant WEIGHTS  : number_vector := numbers((21001, -17654, 9876, -30123));
  constant BIAS     : number        := to_signed(-12345, number'length);
  constant SUM_BITS : positive      := sum_width(WEIGHTS, (0 => BIAS), x'length);

  signal index : natural range 0 to 3;

begin

  index <= to_integer(position);

  kind : if DUAL generate
    signal z      : std_logic_vector(0 downto 0);
    signal z_dual : std_logic_vector(0 downto 0);
  begin

    neuron : entity work.px_dual_neuron
      generic map (
        INPUT_BITS  => x'length,
        WEIGHT_BITS => 16,
        BIAS_BITS   => 16,
        SUM_BITS    => SUM_BITS,
        WEIGHTS     => WEIGHTS,
        BIAS        => BIAS
      )
      port map (
        clk      => clk,
        enable   => enable,
        valid    => valid,
        position => index,
        x        => x,
        z        => z(0),
        z_dual   => z_dual(0)
      );

    multiplexer : entity work.px_mux_chain
      generic map (
        NEURONS => 1
      )
      port map (
        z      => z,
        z_dual => z_dual,
        u_last => u,
        y      => y
      );

  else generate

    neuron : entity work.px_neuron
      generic map (
        INPUT_BITS  => x'length,
        WEIGHT_BITS => 16,
        BIAS_BITS   => 16,
        SUM_BITS    => SUM_BITS,
        WEIGHTS     => WEIGHTS,
        BIAS        => BIAS
      )
      port map (
        clk      => clk,
        enable   => enable,
        valid    => valid,
        position => index,
        x        => x,
        z        => y
      );

  end generate kind;

end architecture bench;
