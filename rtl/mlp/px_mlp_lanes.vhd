-- The lanes, side by side: decodes the operations for them, and gathers what they offer.
--
-- Many lanes stand in banks. Each bank hands its orders on to the next a clock later, and with them the chain
-- and all that has been gathered so far, so no wire is longer than two banks.
--
--     decode -> bank 0 -> bank 1 -> .. -> bank `skew` -> gathered

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_lanes is
  generic (
    LIMITS : limits_t;
    SHAPE  : shape_t;

    -- The weights, one page after another, in the order of the WEIGHT register. All empty means zeros.
    PAGE_1 : fp32_array_t;
    PAGE_2 : fp32_array_t;
    PAGE_3 : fp32_array_t;
    PAGE_4 : fp32_array_t;
    PAGE_5 : fp32_array_t;
    PAGE_6 : fp32_array_t;
    PAGE_7 : fp32_array_t;
    PAGE_8 : fp32_array_t
  );
  port (
    clk : in    std_logic;
    rst : in    std_logic;
    ops : in    stages_t;

    operands : in    operands_t;
    sum      : out   fp32_t; -- x * y + z, at STAGE_SUM
    result   : in    fp32_t; -- What a lane is to store, at STAGE_WRITE
    tainted  : in    boolean;
    overflow : out   boolean;

    gathered : out   gathered_t := NOTHING_GATHERED
  );
end entity px_mlp_lanes;

architecture rtl of px_mlp_lanes is

  subtype lane_number_t is natural range 0 to LIMITS.lanes - 1;

  type links_t is array (natural range <>) of link_t;

  constant START_1 : natural := 0;
  constant START_2 : natural := START_1 + PAGE_1'length;
  constant START_3 : natural := START_2 + PAGE_2'length;
  constant START_4 : natural := START_3 + PAGE_3'length;
  constant START_5 : natural := START_4 + PAGE_4'length;
  constant START_6 : natural := START_5 + PAGE_5'length;
  constant START_7 : natural := START_6 + PAGE_6'length;
  constant START_8 : natural := START_7 + PAGE_7'length;
  constant WEIGHTS : natural := START_8 + PAGE_8'length;

  function initial_weight (index : natural) return fp32_t is
  begin
    if index < START_2 then
      return PAGE_1(PAGE_1'left + index - START_1);
    elsif index < START_3 then
      return PAGE_2(PAGE_2'left + index - START_2);
    elsif index < START_4 then
      return PAGE_3(PAGE_3'left + index - START_3);
    elsif index < START_5 then
      return PAGE_4(PAGE_4'left + index - START_4);
    elsif index < START_6 then
      return PAGE_5(PAGE_5'left + index - START_5);
    elsif index < START_7 then
      return PAGE_6(PAGE_6'left + index - START_6);
    elsif index < START_8 then
      return PAGE_7(PAGE_7'left + index - START_7);
    end if;
    return PAGE_8(PAGE_8'left + index - START_8);
  end function initial_weight;

  function contents_of (lane : natural) return fp32_array_t is
    variable words  : fp32_array_t(0 to padded(LIMITS, lane_words(LIMITS)) - 1) := (others => FP32_ZERO);
    variable layer  : layer_t;
    variable source : natural                                                   := 0;
    variable target : natural;
  begin
    if WEIGHTS = 0 then
      return words;
    end if;
    for number in 0 to SHAPE.hidden_layers loop
      layer := layer_of(LIMITS, SHAPE, number);
      for neuron in 0 to layer.neurons - 1 loop
        if neuron mod LIMITS.lanes = lane then
          target := layer.first_word + neuron / LIMITS.lanes * layer.row_length + FIRST_WEIGHT;
          for term in 0 to layer.inputs loop
            words(target + term) := initial_weight(source + term);
          end loop;
        end if;
        source := source + layer.inputs + 1;
      end loop;
    end loop;
    assert source = WEIGHTS
      report "px_mlp_core: INITIAL_WEIGHTS does not match INITIAL_SIZES"
      severity failure;
    return words;
  end function contents_of;

  constant LAST_BANK : natural := skew(LIMITS);

  subtype lane_flags_t is boolean_vector(lane_number_t);

  type orders_t is record
    rst       : std_logic;
    control   : lane_control_t;
    read_word : index_t;
    operands  : operands_t;
    result    : fp32_t;
    offers    : lane_flags_t;
    writes    : lane_flags_t;
  end record orders_t;

  constant NOBODY    : lane_flags_t := (others => false);
  constant NO_ORDERS : orders_t     := ('0', NO_CONTROL, 0, (others => FP32_ZERO), FP32_ZERO, NOBODY, NOBODY);

  type bank_orders_t is array (0 to LAST_BANK) of orders_t;

  type bank_gathered_t is array (0 to LAST_BANK + 1) of gathered_t;

  signal control : lane_control_t;
  signal offers  : lane_flags_t;
  signal writes  : lane_flags_t := NOBODY;
  signal updated : boolean_vector(0 to LAST_BANK + 1);

  signal orders : bank_orders_t;
  signal so_far : bank_gathered_t; -- What the banks before this one have gathered

  -- Into each lane
  signal links : links_t(0 to LIMITS.lanes);
  signal sums  : fp32_array_t(0 to LIMITS.lanes);

begin

  -- Each control is decoded a stage early, since it goes to 32 bits of every lane.
  decode : process (clk) is
    alias reading is ops(STAGE_OPERANDS - 1);
    alias adding  is ops(STAGE_PRODUCT - 1);
    alias writing is ops(STAGE_WRITE - 1);
  begin
    if rising_edge(clk) then
      control.scalar     <= reading.kind /= term and reading.kind /= update and reading.kind /= chain_term;
      control.forward    <= reading.kind = term;
      control.update     <= LIMITS.learning and reading.kind = update;
      control.load_delta <= LIMITS.learning and reading.kind = load_delta;

      control.keep_fold <= ops(STAGE_PRODUCT - 2).kind = fold;
      control.keep_net  <= ops(STAGE_PRODUCT - 2).kind = store_net;

      control.add_product <= adding.kind /= blank and adding.kind /= fold and adding.kind /= store_net
                             and adding.kind /= activate;
      control.onto_ring   <= (adding.kind = term and not adding.first)
                             or adding.kind = fold or adding.kind = store_net;
      control.onto_weight <= LIMITS.learning and adding.kind = update;
      control.onto_chain  <= adding.kind /= term and adding.kind /= blank and adding.kind /= fold
                             and adding.kind /= store_net and adding.kind /= update;

      control.write_own  <= writing.kind = store_net or writing.kind = update;
      control.write_word <= writing.word;

      for lane in lane_number_t loop
        offers(lane) <= reading.offer and reading.lane = lane;

        if LIMITS.learning and writing.kind = update then
          writes(lane) <= lane <= writing.lane and not tainted;
        elsif writing.kind = apply_rate or writing.kind = propagate or writing.kind = store then
          writes(lane) <= lane = writing.lane;
        else
          writes(lane) <= writing.kind = store_net;
        end if;
      end loop;
    end if;
  end process decode;

  orders(0) <= (rst, control, ops(0).word, operands, result, offers, writes);
  links(0)  <= (ops(0).kind = chain_delta, ops(0).kind = chain_term, ops(0).word, ops(0).lane);
  sums(0)   <= FP32_ZERO;
  so_far(0) <= NOTHING_GATHERED;

  each_bank : for bank in 0 to LAST_BANK generate
    constant FIRST : natural := bank * bank_lanes(LIMITS);
    constant LAST  : natural := minimum(FIRST + bank_lanes(LIMITS), LIMITS.lanes) - 1;

    type offers_t is array (FIRST to LAST) of gathered_t;

    signal offered : offers_t;
    signal merged  : gathered_t := NOTHING_GATHERED;
  begin

    each_lane : for number in FIRST to LAST generate
      signal link_out : link_t;
      signal sum_out  : fp32_t;
    begin

      lane : entity work.px_mlp_lane
        generic map (
          CONTENTS => contents_of(number),
          NUMBER   => number,
          LIMITS   => LIMITS
        )
        port map (
          clk        => clk,
          rst        => orders(bank).rst,
          control    => orders(bank).control,
          read_word  => orders(bank).read_word,
          operands   => orders(bank).operands,
          offer      => orders(bank).offers(number),
          write      => orders(bank).writes(number),
          write_data => orders(bank).result,
          link_in    => links(number),
          link_out   => link_out,
          sum_in     => sums(number),
          sum        => sum_out,
          offered    => offered(number)
        );

      head : if number = 0 generate
        sum <= sum_out;
      end generate head;

      onward : if number < LAST or bank = LAST_BANK generate
        links(number + 1) <= link_out;
        sums(number + 1)  <= sum_out;
      else generate
        signal late_orders : orders_t := NO_ORDERS;
        signal late_link   : link_t   := NO_LINK;
        signal late_sum    : fp32_t   := FP32_ZERO;
      begin

        hand_on : process (clk) is
        begin
          if rising_edge(clk) then
            late_orders <= orders(bank);
            late_link   <= link_out;
            late_sum    <= sum_out;
          end if;
        end process hand_on;

        orders(bank + 1)  <= late_orders;
        links(number + 1) <= late_link;
        sums(number + 1)  <= late_sum;

      end generate onward;

    end generate each_lane;

    gather : process (clk) is
      variable all_of : gathered_t;
    begin
      if rising_edge(clk) then
        all_of := so_far(bank);
        for lane in offered'range loop
          all_of.word        := all_of.word or offered(lane).word;
          all_of.chain_start := all_of.chain_start or offered(lane).chain_start;
          all_of.chain_valid := all_of.chain_valid or offered(lane).chain_valid;
          all_of.overflow    := all_of.overflow or offered(lane).overflow;
        end loop;
        merged <= all_of;
      end if;
    end process gather;

    so_far(bank + 1) <= merged;

  end generate each_bank;

  gathered <= so_far(so_far'high);

  -- Only an update overflows: the register port may store what it likes.
  follow_updates : process (clk) is
  begin
    if rising_edge(clk) then
      updated <= (LIMITS.learning and ops(STAGE_WRITE).kind = update) & updated(0 to LAST_BANK);
      if rst = '1' then
        updated <= (others => false);
      end if;
    end if;
  end process follow_updates;

  overflow <= updated(updated'high) and so_far(so_far'high).overflow;

end architecture rtl;
