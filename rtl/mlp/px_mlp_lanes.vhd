-- The lanes, side by side: decodes the operations for them, and gathers what they offer.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_fp32_pkg.all;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;

entity px_mlp_lanes is
  generic (
    LIMITS  : limits_t;
    SHAPE   : shape_t;
    WEIGHTS : fp32_array_t
  );
  port (
    clk : in    std_logic;
    rst : in    std_logic;
    ops : in    stages_t;

    x        : in    fp32_t;
    y        : in    fp32_t;
    z        : in    fp32_t;
    sum      : out   fp32_t; -- x * y + z, at STAGE_SUM
    result   : in    fp32_t; -- What a lane is to store, at STAGE_WRITE
    tainted  : in    boolean;
    overflow : out   boolean;

    gathered    : out   fp32_t := FP32_ZERO; -- A word at STAGE_NET, or a sum of the chain
    chain_start : out   boolean;
    chain_valid : out   boolean
  );
end entity px_mlp_lanes;

architecture rtl of px_mlp_lanes is

  subtype lane_number_t is natural range 0 to LIMITS.lanes - 1;

  type links_t is array (natural range <>) of link_t;

  signal control : lane_control_t;

  signal offers       : boolean_vector(lane_number_t);
  signal writes       : boolean_vector(lane_number_t) := (others => false);
  signal overflows    : boolean_vector(lane_number_t);
  signal chain_starts : boolean_vector(lane_number_t);
  signal chain_valids : boolean_vector(lane_number_t);
  signal offered      : fp32_array_t(lane_number_t);
  signal links        : links_t(0 to LIMITS.lanes);
  signal sums         : fp32_array_t(0 to LIMITS.lanes);
  signal updated      : boolean;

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
      control.update     <= reading.kind = update;
      control.load_delta <= reading.kind = load_delta;

      control.add_product <= adding.kind /= blank and adding.kind /= fold and adding.kind /= store_net;
      control.add_fold    <= adding.kind = fold;
      control.add_net     <= adding.kind = store_net;
      control.onto_ring   <= (adding.kind = term and not adding.first)
                             or adding.kind = fold or adding.kind = store_net;
      control.onto_weight <= adding.kind = update;
      control.onto_chain  <= adding.kind /= term and adding.kind /= blank and adding.kind /= fold
                             and adding.kind /= store_net and adding.kind /= update;

      control.write_own  <= writing.kind = store_net or writing.kind = update;
      control.write_word <= writing.word;

      for lane in lane_number_t loop
        offers(lane) <= (reading.kind = activate or reading.kind = fetch) and reading.lane = lane;

        if writing.kind = update then
          writes(lane) <= lane <= writing.lane and not tainted;
        elsif writing.kind = apply_rate or writing.kind = propagate or writing.kind = store then
          writes(lane) <= lane = writing.lane;
        else
          writes(lane) <= writing.kind = store_net;
        end if;
      end loop;
    end if;
  end process decode;

  links(0) <= (ops(0).kind = chain_delta, ops(0).kind = chain_term, ops(0).word, ops(0).lane);
  sums(0)  <= FP32_ZERO;
  sum      <= sums(1);

  each_lane : for number in lane_number_t generate

    lane : entity work.px_mlp_lane
      generic map (
        CONTENTS => lane_contents(LIMITS, SHAPE, WEIGHTS, number),
        NUMBER   => number,
        ALONE    => LIMITS.lanes = 1
      )
      port map (
        clk         => clk,
        rst         => rst,
        control     => control,
        read_word   => ops(0).word,
        x           => x,
        y           => y,
        z           => z,
        offer       => offers(number),
        write       => writes(number),
        write_data  => result,
        overflow    => overflows(number),
        link_in     => links(number),
        link_out    => links(number + 1),
        sum_in      => sums(number),
        sum         => sums(number + 1),
        offered     => offered(number),
        chain_start => chain_starts(number),
        chain_valid => chain_valids(number)
      );

  end generate each_lane;

  gather : process (clk) is
    constant NOBODY : boolean_vector(lane_number_t) := (others => false);
    variable merged : fp32_t;
  begin
    if rising_edge(clk) then
      merged := FP32_ZERO;
      for lane in lane_number_t loop
        merged := merged or offered(lane);
      end loop;

      gathered    <= merged;
      chain_start <= chain_starts /= NOBODY;
      chain_valid <= chain_valids /= NOBODY;
      updated     <= ops(STAGE_WRITE).kind = update;
      overflow    <= updated and overflows /= NOBODY;

      if rst = '1' then
        updated  <= false;
        overflow <= false;
      end if;
    end if;
  end process gather;

end architecture rtl;
