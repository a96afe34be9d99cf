-- The functions that size an MLP core at elaboration, on ports, so that one run can try many limits.

library ieee;
  use ieee.std_logic_1164.all;
  use ieee.numeric_std.all;

library work;
  use work.px_mlp_layout_pkg.all;

entity layout_top is
  port (
    lanes   : in    unsigned(3 downto 0) := x"1";
    inputs  : in    unsigned(3 downto 0) := x"1";
    hidden  : in    unsigned(3 downto 0) := x"1";
    depth   : in    unsigned(3 downto 0) := x"0";
    outputs : in    unsigned(3 downto 0) := x"1";

    words      : out   unsigned(15 downto 0);
    nodes      : out   unsigned(15 downto 0);
    scalings   : out   unsigned(15 downto 0);
    last_lane  : out   unsigned(15 downto 0);
    last_layer : out   unsigned(15 downto 0);
    neurons    : out   unsigned(15 downto 0);
    terms      : out   unsigned(15 downto 0)
  );
end entity layout_top;

architecture bench of layout_top is

  signal limits : limits_t := (1, 1, 1, 0, 1, true, false);

begin

  limits.lanes         <= to_integer(lanes);
  limits.inputs        <= to_integer(inputs);
  limits.hidden        <= to_integer(hidden);
  limits.hidden_layers <= to_integer(depth);
  limits.outputs       <= to_integer(outputs);

  words      <= to_unsigned(lane_words(limits), 16);
  nodes      <= to_unsigned(node_count(limits), 16);
  scalings   <= to_unsigned(scaling_count(limits), 16);
  last_lane  <= to_unsigned(top_lane(limits), 16);
  last_layer <= to_unsigned(top_layer(limits), 16);
  neurons    <= to_unsigned(most_neurons(limits), 16);
  terms      <= to_unsigned(most_inputs(limits), 16);

end architecture bench;
