-- Control unit: the nets of one layer (Eq. 1), two rows of every lane at a time.
--
-- The two rows take turns, so a term is added every second clock and comes round again PARTIAL_SUMS terms
-- later. After the bias, the four partial sums of a row leave the adder in some rotation of p0 p1 p2 p3;
-- folding them as (p0 + p2) + (p1 + p3) gives the same bits for each.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_forward is
  generic (
    LIMITS : limits_t
  );
  port (
    clk   : in    std_logic;
    rst   : in    std_logic;
    layer : in    layer_t;
    start : in    boolean;
    op    : out   op_t;
    done  : out   boolean
  );
end entity px_mlp_forward;

architecture rtl of px_mlp_forward is

  -- Folding takes two laps of the ring.
  constant LAST_TURN : natural := 2 * PARTIAL_SUMS - 1;

  type state_t is (idle, weights, bias, padding, folding);

  signal state        : state_t := idle;
  signal second       : boolean; -- Whose turn it is
  signal turn         : natural range 0 to LAST_TURN;
  signal first_word   : natural range 0 to lane_words(LIMITS) - 1;
  signal second_word  : natural range 0 to lane_words(LIMITS) - 1;
  signal node         : natural range 0 to node_count(LIMITS) - 1;
  signal inputs_left  : natural range 0 to most_inputs(LIMITS);
  signal neurons_left : natural range 0 to most_neurons(LIMITS);
  signal more_pairs   : boolean;
  signal paired       : boolean; -- An odd row out has no partner.

begin

  assert RING = 2 * PARTIAL_SUMS
    report "px_mlp_forward: the adder's ring must hold the partial sums of two neurons"
    severity failure;

  paired <= neurons_left > LIMITS.lanes;
  done   <= state = folding and turn = LAST_TURN and second and not more_pairs;

  issue : process (all) is
  begin
    op       <= NO_OP;
    op.word  <= second_word when second else first_word;
    op.node  <= node;
    op.first <= turn < PARTIAL_SUMS;
    op.bias  <= state = bias;
    if state = weights or state = bias then
      op.kind <= term;
    elsif state = padding then
      op.kind <= blank;
    elsif state = folding and turn >= PARTIAL_SUMS / 2 and turn < PARTIAL_SUMS then
      op.kind <= fold;
    elsif state = folding and turn = LAST_TURN then
      -- Without a partner, the second turn stores the same net again.
      op.kind <= store_net;
    end if;
  end process issue;

  walk : process (clk) is
  begin
    if rising_edge(clk) then
      second     <= state /= idle and not second;
      more_pairs <= neurons_left > 2 * LIMITS.lanes;

      if state = idle then
        state        <= weights when start else idle;
        turn         <= 0;
        first_word   <= layer.first_word + FIRST_WEIGHT;
        neurons_left <= layer.neurons;
      elsif not second then
        second_word <= first_word + layer.row_length when paired else first_word;
      elsif state /= folding then
        if state /= padding then
          first_word <= first_word + 1;
        end if;
        if turn < PARTIAL_SUMS then
          turn <= turn + 1;
        end if;

        if state = weights then
          state <= bias when inputs_left = 1 else weights;
        elsif turn < PARTIAL_SUMS - 1 then
          state <= padding;
        else
          state <= folding;
          turn  <= 0;
        end if;
      elsif turn /= LAST_TURN then
        turn <= turn + 1;
      elsif more_pairs then
        state        <= weights;
        turn         <= 0;
        first_word   <= second_word + 1 + FIRST_WEIGHT;
        neurons_left <= neurons_left - 2 * LIMITS.lanes;
      else
        state <= idle;
      end if;

      if state /= weights then
        node        <= layer.input_node;
        inputs_left <= layer.inputs;
      elsif second then
        node        <= node + 1;
        inputs_left <= inputs_left - 1;
      end if;

      if rst = '1' then
        state <= idle;
      end if;
    end if;
  end process walk;

end architecture rtl;
