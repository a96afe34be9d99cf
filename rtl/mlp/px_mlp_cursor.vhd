-- Control unit: steps through the neurons of a layer, and knows where each one lives.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_cursor is
  generic (
    LIMITS : limits_t
  );
  port (
    clk     : in    std_logic;
    layer   : in    layer_t;
    origin  : in    index_t; -- The word wanted of the first row
    restart : in    boolean;
    advance : in    boolean; -- Not past the last neuron
    node    : out   natural range 0 to node_count(LIMITS) - 1;
    lane    : out   natural range 0 to top_lane(LIMITS);
    word    : out   natural range 0 to lane_words(LIMITS) - 1;
    last    : out   boolean
  );
end entity px_mlp_cursor;

architecture rtl of px_mlp_cursor is

  signal remaining : natural range 0 to most_neurons(LIMITS);

begin

  last <= remaining = 1;

  step : process (clk) is
  begin
    if rising_edge(clk) then
      if restart then
        node      <= layer.neuron_node;
        lane      <= 0;
        word      <= origin;
        remaining <= layer.neurons;
      elsif advance then
        node      <= node + 1;
        remaining <= remaining - 1;
        if lane = LIMITS.lanes - 1 then
          lane <= 0;
          word <= word + layer.row_length;
        else
          lane <= lane + 1;
        end if;
      end if;
    end if;
  end process step;

end architecture rtl;
