-- The place behind the WEIGHT register: steps through layers, neurons and inputs.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_weight_cursor is
  generic (
    LIMITS : limits_t
  );
  port (
    clk       : in    std_logic;
    shape     : in    shape_t;
    rewind    : in    boolean;
    advance   : in    boolean;
    ready     : out   boolean;
    exhausted : out   boolean;
    lane      : out   natural range 0 to top_lane(LIMITS);
    word      : out   natural range 0 to lane_words(LIMITS) - 1
  );
end entity px_mlp_weight_cursor;

architecture rtl of px_mlp_weight_cursor is

  type state_t is (finding_layer, finding_neuron, finding_word, in_row, at_end);

  signal state       : state_t;
  signal number      : natural range 0 to top_layer(LIMITS);
  signal layer       : layer_t;
  signal row         : natural range 0 to lane_words(LIMITS) - 1;
  signal inputs_left : natural range 0 to most_inputs(LIMITS);
  signal restart     : boolean;
  signal row_ends    : boolean;
  signal next_neuron : boolean;
  signal last_neuron : boolean;

begin

  ready       <= state = in_row or state = at_end;
  exhausted   <= state = at_end;
  restart     <= state = finding_neuron;
  row_ends    <= advance and inputs_left = 0;
  next_neuron <= row_ends and not last_neuron;

  cursor : entity work.px_mlp_cursor
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk     => clk,
      layer   => layer,
      origin  => layer.first_word,
      restart => restart,
      advance => next_neuron,
      node    => open,
      lane    => lane,
      word    => row,
      last    => last_neuron
    );

  step : process (clk) is
  begin
    if rising_edge(clk) then
      layer <= layer_of(LIMITS, shape, number);

      if state = finding_layer then
        state <= finding_neuron;
      elsif state = finding_neuron or next_neuron then
        state <= finding_word;
      elsif state = finding_word then
        state       <= in_row;
        word        <= row + FIRST_WEIGHT;
        inputs_left <= layer.inputs;
      elsif row_ends and layer.is_last then
        state <= at_end;
      elsif row_ends then
        state  <= finding_layer;
        number <= number + 1;
      elsif advance then
        word        <= word + 1;
        inputs_left <= inputs_left - 1;
      end if;

      if rewind then
        state  <= finding_layer;
        number <= 0;
      end if;
    end if;
  end process step;

end architecture rtl;
