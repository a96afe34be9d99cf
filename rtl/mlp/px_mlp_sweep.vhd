-- Control unit: goes along the rows of one layer, first fetching each row's delta.
--
-- Backward, it sends the weights down the chain of lanes, for the hidden errors (Eq. 4). Otherwise it updates
-- them. `walk` steps through the states, `count_rows` and `count_inputs` keep its place, and `pace_chain`
-- holds a row back until the sums that it adds to are there.
--
--     updating:  delta weights.. bias delta weights.. bias
--     backward:  delta weights.. waiting.. delta weights..

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_sweep is
  generic (
    LIMITS : limits_t
  );
  port (
    clk      : in    std_logic;
    rst      : in    std_logic;
    layer    : in    layer_t;
    backward : in    boolean;
    start    : in    boolean;
    op       : out   op_t;
    done     : out   boolean;
    settled  : out   boolean  -- The chain's sums may be read, in order, from the next clock
  );
end entity px_mlp_sweep;

architecture rtl of px_mlp_sweep is

  type state_t is (idle, delta, weights, bias, waiting);

  -- One neuron of each lane
  type row_t is record
    last_neuron : natural range 0 to most_neurons(LIMITS); -- The layer's, counted from this row's first
    is_first    : boolean;
    is_last     : boolean;                                 -- This and the next follow a clock later.
    short_next  : boolean;                                 -- The next row leaves lanes idle.
  end record row_t;

  -- The weight within a row, and the node that it multiplies
  type place_t is record
    node        : natural range 0 to node_count(LIMITS) - 1;
    inputs_left : natural range 0 to most_inputs(LIMITS);
  end record place_t;

  -- The row that went down the chain last
  type chain_t is record
    starting  : boolean;
    last_lane : natural range 0 to top_lane(LIMITS);
    timer     : natural range 0 to CHAIN_DELAY + skew(LIMITS) + RING * LIMITS.lanes;
  end record chain_t;

  signal state : state_t := idle;
  signal word  : natural range 0 to lane_words(LIMITS) - 1;
  signal row   : row_t;
  signal place : place_t;
  signal chain : chain_t;

  signal last_lane   : natural range 0 to top_lane(LIMITS);
  signal last_weight : boolean;
  signal row_ends    : boolean;

begin

  last_lane   <= row.last_neuron when row.last_neuron < LIMITS.lanes else LIMITS.lanes - 1;
  last_weight <= state = weights and place.inputs_left = 1;
  row_ends    <= state = bias or (last_weight and backward);
  done        <= row_ends and row.is_last;
  settled     <= chain.timer = 0 or not chains(LIMITS);

  issue : process (all) is
  begin
    op       <= NO_OP;
    op.word  <= word;
    op.lane  <= last_lane;
    op.node  <= place.node;
    op.first <= row.is_first;
    op.last  <= done and layer.is_first;
    op.bias  <= state = bias;
    if state = delta then
      op.kind <= chain_delta when backward else load_delta;
    elsif state = weights or state = bias then
      op.kind <= chain_term when backward else update;
    end if;
  end process issue;

  walk : process (clk) is
  begin
    if rising_edge(clk) then
      if state = idle then
        state <= delta when start else idle;
        word  <= layer.first_word;
      elsif state = waiting then
        state <= delta when settled else waiting;
      elsif not row_ends then
        state <= bias when last_weight else weights;
        word  <= word + 1;
      elsif row.is_last then
        state <= idle;
      else
        state <= waiting when backward else delta;
        word  <= word + ROW_EXTRAS when backward else word + ROW_EXTRAS - 1;
      end if;

      if rst = '1' then
        state <= idle;
      end if;
    end if;
  end process walk;

  count_rows : process (clk) is
  begin
    if rising_edge(clk) then
      if state = idle then
        row.last_neuron <= layer.neurons - 1;
        row.is_first    <= true;
      elsif row_ends and not row.is_last then
        row.last_neuron <= row.last_neuron - LIMITS.lanes;
        row.is_first    <= false;
      end if;
      row.is_last    <= row.last_neuron < LIMITS.lanes;
      row.short_next <= row.last_neuron < 2 * LIMITS.lanes - 1;
    end if;
  end process count_rows;

  count_inputs : process (clk) is
  begin
    if rising_edge(clk) then
      if state = weights then
        place <= (place.node + 1, place.inputs_left - 1);
      elsif state /= delta then
        place <= (layer.input_node, layer.inputs);
      end if;
    end if;
  end process count_inputs;

  -- A row adds to the sums of the row before, so it waits for the first of them. A row that fills fewer lanes
  -- would overtake, so it waits for the last: the timer then stands still until that has been issued.
  pace_chain : process (clk) is
  begin
    if rising_edge(clk) then
      chain.starting  <= state = delta and backward;
      chain.last_lane <= last_lane;
      if chain.starting then
        chain.timer <= CHAIN_DELAY + skew(LIMITS) - 2 + RING * chain.last_lane;
      elsif not settled and not (state = weights and row.short_next and not row.is_last) then
        chain.timer <= chain.timer - 1;
      end if;

      if rst = '1' then
        chain.starting <= false;
        chain.timer    <= 0;
      end if;
    end if;
  end process pace_chain;

end architecture rtl;
