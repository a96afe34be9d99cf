-- Control unit: goes along the rows of one layer, first fetching each row's delta.
--
-- Backward, it sends the weights down the chain of lanes for the sums of Eq. 4. Otherwise it updates them.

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

  signal state       : state_t := idle;
  signal word        : natural range 0 to lane_words(LIMITS) - 1;
  signal node        : natural range 0 to node_count(LIMITS) - 1;
  signal inputs_left : natural range 0 to most_inputs(LIMITS);
  signal last_neuron : natural range 0 to most_neurons(LIMITS); -- Counted from this row's first
  signal last_lane   : natural range 0 to top_lane(LIMITS);
  signal chain_lane  : natural range 0 to top_lane(LIMITS);
  signal starting    : boolean;
  signal first_row   : boolean;
  signal last_row    : boolean;
  signal short_next  : boolean;
  signal row_ends    : boolean;
  signal timer       : natural range 0 to CHAIN_DELAY + RING * LIMITS.lanes;

begin

  last_lane <= last_neuron when last_neuron < LIMITS.lanes else LIMITS.lanes - 1;
  row_ends  <= state = bias or (state = weights and inputs_left = 1 and backward);
  done      <= row_ends and last_row;
  settled   <= timer = 0;

  issue : process (all) is
  begin
    op       <= NO_OP;
    op.word  <= word;
    op.lane  <= last_lane;
    op.node  <= node;
    op.first <= first_row;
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
      last_row   <= last_neuron < LIMITS.lanes;
      short_next <= last_neuron < 2 * LIMITS.lanes - 1;

      if state = idle then
        state       <= delta when start else idle;
        word        <= layer.first_word;
        last_neuron <= layer.neurons - 1;
        first_row   <= true;
      elsif state = waiting then
        state <= delta when settled else waiting;
      elsif not row_ends then
        state <= bias when state = weights and inputs_left = 1 else weights;
        word  <= word + 1;
      elsif last_row then
        state <= idle;
      else
        state       <= waiting when backward else delta;
        word        <= word + ROW_EXTRAS when backward else word + ROW_EXTRAS - 1;
        last_neuron <= last_neuron - LIMITS.lanes;
        first_row   <= false;
      end if;

      if state = weights then
        node        <= node + 1;
        inputs_left <= inputs_left - 1;
      elsif state /= delta then
        node        <= layer.input_node;
        inputs_left <= layer.inputs;
      end if;

      -- A row adds to the sums of the row before, so it waits for the first of them. A row that fills
      -- fewer lanes would overtake, so it waits for the last.
      starting   <= state = delta and backward;
      chain_lane <= last_lane;
      if starting then
        timer <= CHAIN_DELAY - 2 + RING * chain_lane;
      elsif not settled and not (state = weights and short_next and not last_row) then
        timer <= timer - 1;
      end if;

      if rst = '1' then
        state    <= idle;
        starting <= false;
        timer    <= 0;
      end if;
    end if;
  end process walk;

end architecture rtl;
