-- Serves one register access at a time: checks it, waits for the core if it must, and does it or refuses.
--
-- An access that touches the network is guarded: it happens only between two samples, with the pipeline
-- empty. Work always ends, so the bus is simply held. A packet that is stuck may not, and gets a refusal.

library ieee;
  use ieee.std_logic_1164.all;

library work;
  use work.px_mlp_layout_pkg.all;
  use work.px_mlp_op_pkg.all;
  use work.px_mlp_registers_pkg.all;

entity px_mlp_host is
  generic (
    LIMITS : limits_t
  );
  port (
    clk   : in    std_logic;
    rst   : in    std_logic;
    shape : in    shape_t;

    request  : in    boolean;
    is_write : in    boolean;
    address  : in    natural range 0 to 2 ** (MLP_ADDRESS_WIDTH - 2) - 1;
    allowed  : in    boolean; -- A clock after the request
    commit   : out   boolean; -- Do the write now
    done     : out   boolean;
    refused  : out   boolean;

    reshaped      : in    boolean;
    to_core       : out   host_request_t;
    from_core     : in    host_reply_t;
    at_shift      : out   boolean;
    scaling_write : out   scaling_write_t
  );
end entity px_mlp_host;

architecture rtl of px_mlp_host is

  type state_t is (idle, checking, claiming, acting, fetching, replying);

  signal state      : state_t := idle;
  signal claim      : boolean;
  signal op         : op_t;
  signal is_guarded : boolean;
  signal is_weight  : boolean;
  signal is_scaling : boolean;

  signal rewind        : boolean := true;
  signal next_weight   : boolean;
  signal next_scaling  : boolean;
  signal weight_ready  : boolean;
  signal weights_over  : boolean;
  signal scalings_over : boolean;
  signal past_end      : boolean;
  signal lane          : natural range 0 to top_lane(LIMITS);
  signal word          : natural range 0 to lane_words(LIMITS) - 1;
  signal entry         : natural range 0 to scaling_count(LIMITS) - 1;

begin

  to_core             <= (claim, op);
  commit              <= state = acting and is_write;
  scaling_write.scale <= commit and is_scaling and not at_shift;
  scaling_write.shift <= commit and is_scaling and at_shift;
  done                <= state = replying;

  past_end     <= (is_weight and weights_over) or (is_scaling and scalings_over);
  next_weight  <= done and is_weight and not refused;
  next_scaling <= done and is_scaling and not refused;

  issue : process (all) is
  begin
    op         <= NO_OP;
    op.word    <= word;
    op.lane    <= lane;
    op.scaling <= entry;
    if state = acting and is_weight and is_write then
      op.kind <= store;
    elsif state = acting and (is_weight or is_scaling) and not is_write then
      op.kind  <= fetch;
      op.offer <= true;
    end if;
  end process issue;

  serve : process (clk) is
  begin
    if rising_edge(clk) then
      is_weight  <= address = REG_WEIGHT or address = REG_PAIRED_WEIGHT;
      is_scaling <= address = REG_SCALING or address = REG_PAIRED_SCALING;
      is_guarded <= address >= MLP_FIRST_GUARDED;
      rewind     <= reshaped or (commit and address = REG_REWIND) or rst = '1';

      case state is
        when idle =>
          refused <= false;
          state   <= checking when request else idle;
        when checking =>
          refused <= not allowed;
          claim   <= allowed and is_guarded;
          state   <= replying when not allowed else claiming when is_guarded else acting;
        when claiming =>
          if from_core.granted and weight_ready then
            refused <= past_end;
            state   <= replying when past_end else acting;
          elsif from_core.starved then
            refused <= true;
            state   <= replying;
          end if;
        when acting =>
          state <= fetching when op.kind = fetch else replying;
        when fetching =>
          state <= replying when from_core.fetched else fetching;
        when replying =>
          state <= idle;
          claim <= false;
      end case;

      if rst = '1' then
        state <= idle;
        claim <= false;
      end if;
    end if;
  end process serve;

  weights : entity work.px_mlp_weight_cursor
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk       => clk,
      shape     => shape,
      rewind    => rewind,
      advance   => next_weight,
      ready     => weight_ready,
      exhausted => weights_over,
      lane      => lane,
      word      => word
    );

  scalings : entity work.px_mlp_scaling_cursor
    generic map (
      LIMITS => LIMITS
    )
    port map (
      clk       => clk,
      shape     => shape,
      rewind    => rewind,
      advance   => next_scaling,
      exhausted => scalings_over,
      entry     => entry,
      at_shift  => at_shift
    );

end architecture rtl;
