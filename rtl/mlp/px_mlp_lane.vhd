-- One lane: a memory of neurons, a multiplier and an adder.
--
-- Forward, the adder's pipeline is a ring that holds the partial sums of two neurons. Backward, a sum needs
-- one weight from every lane, so the lanes form a chain: each adds its product to its neighbour's sum, and
-- runs RING clocks behind it. Either way the order of the additions does not depend on the number of lanes.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_lane is
  generic (
    CONTENTS : fp32_array_t;
    NUMBER   : natural;
    LIMITS   : limits_t
  );
  port (
    clk     : in    std_logic;
    rst     : in    std_logic;
    control : in    lane_control_t;

    read_word : in    index_t; -- At stage 0, unless the chain asks for another

    -- STAGE_OPERANDS
    operands : in    operands_t;
    offer    : in    boolean; -- Put the word that was read on `offered`

    -- STAGE_WRITE
    write      : in    boolean;
    write_data : in    fp32_t; -- Unless the lane writes its own sum

    link_in  : in    link_t;
    link_out : out   link_t;
    sum_in   : in    fp32_t;
    sum      : out   fp32_t;

    -- Its word is the one that was read, or a sum of a chain that ends here; otherwise zero
    offered : out   gathered_t := NOTHING_GATHERED
  );
end entity px_mlp_lane;

architecture rtl of px_mlp_lane is

  -- The head of the chain also computes x * y + z for the scalar unit.
  constant HEAD : boolean := NUMBER = 0;

  constant CHAINED : boolean := chains(LIMITS);

  -- Chain operations by stage: until the next lane takes them over, or until they end here
  signal deltas : boolean_vector(1 to STAGE_SUM) := (others => false);
  signal terms  : boolean_vector(1 to STAGE_SUM) := (others => false);

  signal passes_delta : boolean;
  signal passes_term  : boolean;

  -- Of the row that they belong to. A shorter row never follows so closely that it could change these early.
  signal row_word  : natural range CONTENTS'range;
  signal last_lane : natural range 0 to top_lane(LIMITS);
  signal ends_here : boolean;

  signal link     : link_t;
  signal address  : natural range CONTENTS'range;
  signal word     : fp32_t;
  signal delta    : fp32_t := FP32_ZERO;
  signal factor_a : fp32_t := FP32_ZERO;
  signal factor_b : fp32_t := FP32_ZERO;
  signal product  : fp32_t;
  signal waiting  : fp32_t;
  signal waited   : fp32_t;
  signal to_fold  : fp32_t := FP32_ZERO;
  signal to_net   : fp32_t := FP32_ZERO;
  signal addend_a : fp32_t := FP32_ZERO;
  signal addend_b : fp32_t := FP32_ZERO;
  signal last_sum : fp32_t := FP32_ZERO;
  signal new_word : fp32_t;

begin

  link <= link_in when CHAINED else NO_LINK;
  -- The head's own sum comes back to it as the scalar unit's result.
  new_word <= last_sum when control.write_own and not HEAD else write_data;

  memory : entity work.px_mlp_ram
    generic map (
      CONTENTS => CONTENTS
    )
    port map (
      clk           => clk,
      write         => write,
      write_address => control.write_word,
      write_data    => new_word,
      read_address  => address,
      read_data     => word
    );

  follow_chain : process (clk) is
  begin
    if rising_edge(clk) then
      if HEAD or not (link.delta or link.term) then
        address <= read_word;
      else
        address <= link.word when link.delta else address + 1;
      end if;

      if link.delta then
        row_word  <= link.word;
        last_lane <= link.last_lane;
      end if;
      ends_here <= last_lane = NUMBER;

      deltas <= link.delta & deltas(1 to STAGE_SUM - 1);
      terms  <= link.term & terms(1 to STAGE_SUM - 1);

      deltas(RING) <= deltas(RING - 1) and ends_here;
      terms(RING)  <= terms(RING - 1) and ends_here;
      passes_delta <= deltas(RING - 1) and not ends_here;
      passes_term  <= terms(RING - 1) and not ends_here;

      if rst = '1' then
        deltas       <= (others => false);
        terms        <= (others => false);
        passes_delta <= false;
        passes_term  <= false;
      end if;
    end if;
  end process follow_chain;

  link_out <= (passes_delta, passes_term, row_word, last_lane);

  choose_factors : process (clk) is
    variable scalar : boolean;
  begin
    if rising_edge(clk) then
      scalar := HEAD and control.scalar;

      if LIMITS.learning then
        factor_a <= operands.x when control.update or scalar else word;
        factor_b <= operands.y when scalar else operands.x when control.forward else delta;
      else
        factor_a <= operands.y when scalar else word;
        factor_b <= operands.x;
      end if;

      if control.load_delta or deltas(STAGE_OPERANDS) then
        delta <= word;
      end if;
    end if;
  end process choose_factors;

  multiplier : entity work.px_fp32_mul
    generic map (
      FEWER_MULTIPLIERS => LIMITS.fewer_multipliers
    )
    port map (
      clk    => clk,
      a      => factor_a,
      b      => factor_b,
      result => product
    );

  -- What a product will be added to waits while the multiplier works.
  waiting <= operands.z when HEAD and not control.update else word;

  waiting_room : entity work.px_delay
    generic map (
      WIDTH     => fp32_t'length,
      CLOCKS    => STAGE_PRODUCT - STAGE_OPERANDS,
      IN_MEMORY => short_of_flip_flops(LIMITS)
    )
    port map (
      clk     => clk,
      data    => waiting,
      delayed => waited
    );

  choose_addends : process (clk) is
    -- The sums of the last clocks. A neuron's partial sums are two clocks apart.
    variable earlier : fp32_array_t(1 to PARTIAL_SUMS - 1) := (others => FP32_ZERO);
  begin
    if rising_edge(clk) then
      -- Each is zero unless it is wanted, which costs no logic: it is the flip-flops' reset.
      to_fold <= gate(control.keep_fold, earlier(PARTIAL_SUMS - 1));
      to_net  <= gate(control.keep_net, earlier(PARTIAL_SUMS / 2 - 1));

      addend_a <= gate(control.add_product, product) or to_fold or to_net;
      addend_b <= gate(control.onto_ring, sum)
                  or gate(control.onto_weight or (HEAD and control.onto_chain), waited)
                  or gate(CHAINED and control.onto_chain and not HEAD, sum_in);
      last_sum <= sum;

      earlier := sum & earlier(1 to earlier'high - 1);
    end if;
  end process choose_addends;

  adder : entity work.px_fp32_add
    port map (
      clk    => clk,
      a      => addend_a,
      b      => addend_b,
      result => sum
    );

  report_back : process (clk) is
  begin
    if rising_edge(clk) then
      offered.chain_start <= CHAINED and deltas(STAGE_SUM);
      offered.chain_valid <= CHAINED and terms(STAGE_SUM);
      offered.word        <= gate(offer, word) or gate(CHAINED and terms(STAGE_SUM), sum);
      offered.overflow    <= write and not is_finite(new_word);
    end if;
  end process report_back;

end architecture rtl;
